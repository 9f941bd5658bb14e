"""Which items are in which baskets, and perhaps when they were put there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from outsample.arrays import Array, Sparse
from outsample.finding import Finding
from outsample.sampling.resampling import Split


@dataclass(frozen=True, eq=False)
class Clicks:
    """The first time that each basket took each of its items, by basket and then by time."""

    baskets: Array
    items: Array
    times: Array

    @classmethod
    def of(cls, baskets: Array, items: Array, times: Array) -> "Clicks":
        order = np.lexsort((items, times, baskets))
        pairs = baskets[order].astype(np.int64) * (int(items.max(initial=0)) + 1) + items[order]
        return cls(baskets, items, times).take(order[np.sort(np.unique(pairs, True)[1])])

    def take(self, rows: Array) -> "Clicks":
        return Clicks(self.baskets[rows], self.items[rows], self.times[rows])

    @cached_property
    def basket_starts(self) -> Array:
        """For each click, where its basket's clicks start."""
        return np.searchsorted(self.baskets, self.baskets)

    @cached_property
    def moment_starts(self) -> Array:
        """For each click, where those of its basket and time start. Such clicks have no order."""
        new = np.diff(self.baskets, prepend=-1) != 0
        new[1:] |= self.times[1:] != self.times[:-1]
        return np.maximum.accumulate(np.where(new, np.arange(len(new)), 0))

    @property
    def are_ordered(self) -> bool:
        """False if nearly every basket has one time for all its items, as an order has a date."""
        later = np.count_nonzero(self.moment_starts > self.basket_starts)
        return bool(later > 0.1 * np.count_nonzero(np.diff(self.baskets) == 0))

    def beginnings(self, baskets: int) -> Array:
        """The time of each basket's first click. An empty one comes last."""
        began = np.full(baskets, self.times.max())
        np.minimum.at(began, self.baskets, self.times)
        return began

    def between(self, starts: Array, ends: Array, items: int) -> Sparse:
        """A row for the items of each stretch of clicks."""
        sizes = ends - starts
        places = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        rows = np.repeat(np.arange(len(sizes)), sizes)
        return incidence(rows, self.items[places], (len(sizes), items))

    def latest(self, shape: tuple[int, int]) -> Sparse:
        """The items of each basket's last moment."""
        last = np.searchsorted(self.baskets, self.baskets, "right") - 1
        kept = self.times == self.times[last]
        return incidence(self.baskets[kept], self.items[kept], shape)

    def steps(self, items: int) -> Sparse:
        """How often each item was followed by each other one, at its basket's next moment."""
        starts = np.unique(self.moment_starts)
        moments = self.between(starts, np.r_[starts[1:], len(self.items)], items).astype(np.int32)
        later = np.flatnonzero(starts > self.basket_starts[starts])
        return sparse.csr_array(moments[later - 1].T @ moments[later])


@dataclass(frozen=True, eq=False)
class Contents:
    source: str
    matrix: Sparse  # baskets × items, true where a basket has an item
    items: tuple[str, ...]
    names: Array  # of the baskets
    clicks: Clicks | None = None
    latest: Sparse | None = None  # with clicks, the part of `matrix` that each basket took last
    findings: tuple[Finding, ...] = ()


def incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    """True at these cells, which may repeat."""
    cells = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), bool), cells), shape=shape)


def ruled_out(known: Sparse, columns: Sparse) -> Sparse:
    """What each basket has already, and the other levels of those items' category `columns`."""
    return known + known @ columns @ columns.T if columns.nnz else known


def halves_of(matrix: Sparse, clicks: Clicks | None, seed: int) -> Split:
    """Half of the baskets at random, or with clicks those that began first, and the others."""
    order = np.random.default_rng(seed).permutation(matrix.shape[0])
    if clicks is not None:
        order = order[np.argsort(clicks.beginnings(len(order))[order], kind="stable")]
    middle = (len(order) + 1) // 2
    return Split(np.sort(order[:middle]), np.sort(order[middle:]))
