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
        # With the rows last, each pass runs along thousands of cells and not a few ramps.
        climbed = np.empty((sum(map(len, self.means)), len(numbers)), np.float32)
        start = 0
        for column, knots, means in zip(self.columns, self.knots, self.means, strict=True):
            values, own = numbers[:, column], climbed[start : start + len(means)]
            np.subtract(_climbed(values, knots), means[:, None], out=own)
            own[:, np.isnan(values)] = 0.0
            start += len(means)
        return climbed.T


def ramps(train: TrainingSet, most: int) -> Ramps:
    """Learn at most this many for each number. One with only two values needs none."""
    columns, knots, means = [], [], []
    for column, values in enumerate(train.features.numbers.T):
        present = values[~np.isnan(values)]
        if len(found := _knots(present, most)) > 2:
            columns.append(column)
            knots.append(found)
            means.append(_climbed(present, found).mean(axis=1, dtype=float).astype(np.float32))
    return Ramps(tuple(columns), tuple(knots), tuple(means))


def _knots(values: Array, most: int) -> Array:
    """Quantiles in which n equal values count as √n, so that zeros do not use up the knots."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= most + 1:
        return distinct
    ranks = np.sqrt(counts).cumsum()
    return np.unique(distinct[np.searchsorted(ranks, np.linspace(0, ranks[-1], most + 1))])


def _climbed(values: Array, knots: Array) -> Array:
    """Ramps × rows."""
    steps = np.arange(len(knots), dtype=np.float32)
    heights = np.interp(values, knots, steps).astype(np.float32) - steps[:-1, None]
    return np.asarray(heights.clip(0, 1, out=heights))
