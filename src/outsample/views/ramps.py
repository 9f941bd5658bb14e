"""Each number as a run of ramps between its quantiles, so that a network can bend sharply there."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet


@storable("ramps")
@dataclass(frozen=True)
class Ramps:
    """A ramp climbs by 1 from one knot to the next. It averages 0, which is what a gap reads as."""

    columns: tuple[int, ...]
    knots: Annotated[tuple[Array, ...], "finite _"]
    means: Annotated[tuple[Array, ...], "finite _"]

    def apply(self, numbers: Array) -> Array:
        """A float32 matrix with no missing values."""
        blocks = [np.empty((len(numbers), 0), np.float32)]
        for column, knots, means in zip(self.columns, self.knots, self.means, strict=True):
            values = numbers[:, column]
            blocks.append(_climbed(values, knots) - means)
            blocks[-1][np.isnan(values)] = 0.0
        return np.hstack(blocks)


def ramps(train: TrainingSet, most: int) -> Ramps:
    """Learn at most this many for each number. One with only two values needs none."""
    columns, knots, means = [], [], []
    for column, values in enumerate(train.features.numbers.T):
        present = values[~np.isnan(values)]
        if len(found := _knots(present, most)) > 2:
            columns.append(column)
            knots.append(found)
            means.append(_climbed(present, found).mean(axis=0, dtype=float).astype(np.float32))
    return Ramps(tuple(columns), tuple(knots), tuple(means))


def _knots(values: Array, most: int) -> Array:
    """Quantiles in which n equal values count as √n, so that zeros do not use up the knots."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= most + 1:
        return distinct
    ranks = np.sqrt(counts).cumsum()
    return np.unique(distinct[np.searchsorted(ranks, np.linspace(0, ranks[-1], most + 1))])


def _climbed(values: Array, knots: Array) -> Array:
    steps = np.arange(len(knots), dtype=np.float32)
    heights = np.interp(values, knots, steps).astype(np.float32)
    return np.asarray((heights[:, None] - steps[:-1]).clip(0, 1))
