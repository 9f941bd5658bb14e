"""The view for learners that take gaps and categories as they come."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.data.features import Features
from outsample.storage.values import storable
from outsample.views.rows import Training


@storable("native_view")
@dataclass(frozen=True)
class Native:
    """Its columns: the numbers, then each category as a position among the training levels."""

    fill: Array  # for each number, what a gap reads as: NaN where training had gaps to learn from
    levels: tuple[Array, ...]

    def apply(self, features: Features) -> Array:
        """A float64 matrix. Missing and unseen levels share the position after the last."""
        numbers = np.where(np.isnan(features.numbers), self.fill, features.numbers)
        if not self.levels:
            return numbers
        return np.column_stack([numbers, *map(positions, features.codes.T, self.levels)])


def native(train: Training) -> Native:
    """Learn the view. A gap first met in new rows reads as the training median."""
    numbers = train.features.numbers
    return Native(np.median(numbers, axis=0), train.shared(seen_levels))


def seen_levels(train: Training) -> tuple[Array, ...]:
    """For each category, the codes found in the training rows, in order."""
    return tuple(np.flatnonzero(np.bincount(codes + 1)[1:]) for codes in train.features.codes.T)
