"""The view for curves: each cell becomes its place among a few knots, or among the levels."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.data.features import Features
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard

EVEN_SHARE = 0.25  # of a knot's place comes from the column's range, and the rest from its ranks


@storable("curve_axis")
@dataclass(frozen=True)
class Axis:
    """One feature as an axis of a table. Its last cell is for gaps and for other levels."""

    column: int  # among the numbers, or among the categories
    points: Annotated[Array, "finite _"]  # rising knots, or the codes of levels
    category: bool = False

    @property
    def size(self) -> int:
        return len(self.points) + 1

    def apply(self, features: Features) -> tuple[Array, Array]:
        """The cells that each row reads, and their shares: both parts × rows.

        A number lies between two knots, and beyond the last it counts as that knot.
        """
        if self.category:
            cells = positions(features.codes[:, self.column], self.points)
            return cells[None].astype(np.uint16), np.ones((1, len(cells)))
        count = len(self.points)
        places = np.interp(features.numbers[:, self.column], self.points, np.arange(float(count)))
        places[np.isnan(features.numbers[:, self.column])] = count
        cells, shares = np.empty((2, len(places)), np.uint16), np.empty((2, len(places)))
        cells[0] = places
        np.subtract(places, cells[0], out=shares[1])
        np.subtract(1, shares[1], out=shares[0])
        np.add(cells[0], shares[1] > 0, out=cells[1])
        return cells, shares

    def check(self) -> None:
        require(self.column >= 0 and 0 < len(self.points) < 2**8, "an axis has no place")
        require(self.points[1:] > self.points[:-1], "an axis is out of order")


def axes(train: TrainingSet, knots: int) -> tuple[Axis, ...]:
    """An axis for each feature that has any value, the numbers first."""
    numbers = [
        Axis(column, _knots(values, counts, knots))
        for column, (values, counts) in enumerate(train.shared(_distinct))
        if len(values)
    ]
    levels = enumerate(train.shared(standard).levels)
    return (*numbers, *(Axis(column, np.sort(kept), True) for column, kept in levels if len(kept)))


def _distinct(train: TrainingSet) -> list[tuple[Array, Array]]:
    """Each number's values, and the place of each from 0 to 1."""
    ordered = np.sort(train.features.numbers.T, axis=1)
    found = []
    for cells, known in zip(ordered, np.count_nonzero(ordered == ordered, axis=1), strict=True):
        ends = np.flatnonzero(cells[1:known] != cells[: max(known - 1, 0)])
        values = np.append(cells[ends], cells[known - 1 : known])
        if len(values) < 2:
            found.append((values, values))
            continue
        # A value that many rows share, such as 0, must not use up the knots.
        ranks = np.sqrt(np.diff(ends, prepend=-1, append=known - 1)).cumsum()
        spans = values / 2 - values[0] / 2
        ranks = (ranks - ranks[0]) * ((1 - EVEN_SHARE) / (ranks[-1] - ranks[0]))
        found.append((values, ranks + spans * (EVEN_SHARE / spans[-1])))
    return found


def _knots(values: Array, places: Array, most: int) -> Array:
    """So many of the values, evenly placed."""
    if len(values) <= most:
        return values
    wanted = np.arange(most) * (1 - 1e-9) / (most - 1)
    return np.asarray(values[np.unique(places.searchsorted(wanted))])
