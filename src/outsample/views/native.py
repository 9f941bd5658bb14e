"""The view for learners that take gaps and categories as they come."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.data.features import Features
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet


@storable("native_view")
@dataclass(frozen=True)
class Native:
    """Its columns: the numbers, then each category as a position among the training levels."""

    # For each number, what a gap reads as: NaN where training had gaps to learn from.
    fill: Annotated[Array, "float _"]
    levels: Annotated[tuple[Array, ...], "index _"]

    def apply(self, features: Features) -> Array:
        """A float64 matrix. Missing and unseen levels share the position after the last."""
        numbers = np.where(np.isnan(features.numbers), self.fill, features.numbers)
        if not self.levels:
            return numbers
        return np.column_stack([numbers, *map(positions, features.codes.T, self.levels)])


@dataclass(frozen=True)
class Rescaled:
    """The same columns, each divided by a power of two, which changes none of their digits."""

    native: Native
    exponents: Array

    def apply(self, features: Features) -> Array:
        matrix = self.native.apply(features)
        with np.errstate(over="ignore"):
            return np.ldexp(matrix, -self.exponents) if self.exponents.any() else matrix


def rescaled(train: TrainingSet) -> Rescaled:
    """Bring vast and tiny columns to about 1, since LightGBM reads all below 1e-35 as zero."""
    view, numbers = train.shared(native), train.features.numbers
    exponents = np.zeros(numbers.shape[1] + len(view.levels), np.int32)
    largest = np.fmax(np.fmax.reduce(numbers), -np.fmin.reduce(numbers))
    for column in np.flatnonzero((largest > 1e100) | ((largest > 0) & (largest < 1e-10))):
        sizes = np.abs(numbers[:, column])
        exponents[column] = np.frexp(np.quantile(sizes[sizes > 0], 0.5, method="lower"))[1]
    return Rescaled(view, exponents)


def native(train: TrainingSet) -> Native:
    """Learn the view. A gap first met in new rows reads as the training median."""
    numbers = train.features.numbers
    return Native(np.median(numbers, axis=0), train.shared(seen_levels))


def seen_levels(train: TrainingSet) -> tuple[Array, ...]:
    """For each category, the codes found in the training rows, in order."""
    return tuple(np.flatnonzero(np.bincount(codes + 1)[1:]) for codes in train.features.codes.T)
