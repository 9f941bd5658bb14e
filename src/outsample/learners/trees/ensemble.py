"""A fitted ensemble of binary trees, whoever grew it, and the one way to predict with it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, slices
from outsample.kernels.descending import add_votes, add_votes_in_numpy
from outsample.kernels.growing import ENTRY, NODE
from outsample.kernels.interpreting import can_put_off_numba
from outsample.kernels.sweeping import add_votes_by_sweeping
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.bins import Ranks
from outsample.views.native import Native
from outsample.views.rows import Rows

ROWS_PER_CALL = 2048  # their scores and features stay in the cache while the trees pass
ANY_DEPTH = 256  # a node's depth stops counting below this
ALL_ORDERED = 2**32


@storable("binary_trees")
@dataclass(frozen=True)
class Trees:
    """Binary trees, one after another. `kernels/growing.py` describes the records.

    A split on a column from `first_unordered` on sends a set of levels left. Its threshold is the
    set's place in `level_sets`: a count of 32-bit words, then those words, with a bit for a level.
    """

    view: Ranks | Native
    nodes: Annotated[Array, "records _"]
    entries: Annotated[Array, "records _"]
    roots: Annotated[Array, "index _ < nodes"]
    outputs: int
    first_unordered: int = ALL_ORDERED
    level_sets: Annotated[Array, "bits _"] = field(default_factory=lambda: np.empty(0, np.uint32))

    def totals(self, test: Rows, counts: Array) -> Array:
        """`sums` of trees that are not cut back."""
        whole = np.full(len(counts), -np.inf), np.full(len(counts), ANY_DEPTH)
        return self.sums(test, counts, *whole)

    def sums(self, test: Rows, counts: Array, strengths: Array, depths: Array) -> Array:
        """For each setting, the summed answers of the first so many trees, cut back to the splits
        of that strength and above that depth. Settings × rows × outputs."""
        matrix = np.ascontiguousarray(test.encoded(self.view))  # stacking may give column order
        require(self._width <= matrix.shape[1], "a tree splits a column that is not there")
        pairs = list(zip((-strengths).tolist(), depths.tolist(), strict=True))
        limits = sorted(set(pairs))  # tightest first
        limit_of = np.array([limits.index(pair) for pair in pairs])
        strengths, depths = np.array([-s for s, _ in limits]), np.array([d for _, d in limits])
        sums = np.empty((len(counts), len(matrix), self.outputs))
        add = self._soonest(len(matrix), len(limits))
        at, moving = np.empty(ROWS_PER_CALL, np.uint32), np.empty((2, ROWS_PER_CALL), np.uint32)
        for block in slices(len(matrix), ROWS_PER_CALL):
            scores = np.zeros((len(limits), len(matrix[block]), self.outputs))
            done = 0
            for count in sorted(set(counts.tolist())):
                add(
                    self.nodes, self.entries, self.roots[done:count], self.first_unordered,
                    self.level_sets, strengths, depths, matrix[block], at, moving, scores,
                )  # fmt: skip
                sums[counts == count, block] = scores[limit_of[counts == count]]
                done = count
        return sums

    def top(self, count: int, strength: float, depth: int, inner_values: bool = False) -> "Trees":
        """Only what `sums` reads under one setting, and the inner nodes' values if asked."""
        nodes = self.nodes[: self.roots[count]] if count < len(self.roots) else self.nodes
        strong = nodes["strength"] >= np.float64(strength)
        splits = (nodes["child"] != 0) & strong & (nodes["depth"] < depth)
        # Strength never rises on the way down, so the parent of a kept split is kept.
        kept = nodes["depth"] == 0
        kept[nodes["child"][splits]] = kept[nodes["child"][splits] + 1] = True
        position = np.cumsum(kept) - 1
        nodes, splits = nodes[kept], splits[kept]
        nodes["child"] = np.where(splits, position[nodes["child"] * splits], 0)
        sizes = np.where(splits & (not inner_values), 0, nodes["entries"]).astype(np.int64)
        first = np.cumsum(sizes) - sizes
        entries = self.entries[np.repeat(nodes["first"] - first, sizes) + np.arange(sizes.sum())]
        nodes["first"], nodes["entries"] = first, sizes
        return replace(self, nodes=nodes, entries=entries, roots=position[self.roots[:count]])

    def check(self) -> None:
        """Raise unless every walk ends, and stays inside the arrays. Kernels check no index."""
        nodes, entries, sets = self.nodes, self.entries, self.level_sets
        require(nodes.dtype == NODE and entries.dtype == ENTRY, "a tree has the wrong records")
        require(sets.dtype == np.uint32, "a tree has the wrong records")
        splits = np.flatnonzero(nodes["child"])
        left = nodes["child"][splits].astype(np.int64)
        require((splits < left) & (left + 1 < len(nodes)), "a tree's branch leads back or out")
        require(np.bincount(np.r_[self.roots, left, left + 1]) <= 1, "two branches share a node")
        ends = nodes["first"].astype(np.int64) + nodes["entries"]
        require(ends <= len(entries), "a tree's leaf has no value")
        require(~np.isnan(nodes["threshold"][splits]), "a split has no threshold")
        require(np.isfinite(entries["value"]), "a tree's leaf has no value")
        require(self.outputs <= 2**16, "a tree has more outputs than a leaf can name")
        require(entries["output"] < self.outputs, "a tree's leaf names no output")
        places = nodes["threshold"][splits[nodes["column"][splits] >= self.first_unordered]]
        require((places >= 0) & (places < len(sets)), "a split has no set of levels")
        require(places + sets[places.astype(np.int64)] < len(sets), "a set of levels is cut short")

    @functools.cached_property
    def _width(self) -> int:
        columns = self.nodes["column"][self.nodes["child"] != 0]
        return int(columns.max()) + 1 if len(columns) else 0

    def _soonest(self, rows: int, limits: int) -> Callable[..., None]:
        levels = (len(self.nodes) // max(len(self.roots), 1)).bit_length() + 1
        seconds = 2e-4 + 1.2e-8 * rows * len(self.roots) * levels + 3e-8 * len(self.nodes)
        if can_put_off_numba(seconds):
            return add_votes_in_numpy
        passes = limits * (len(self.nodes) // 2 + len(self.level_sets))
        sweeping = passes * (2e-8 + 2e-10 * rows) + 2e-9 * rows * self._width
        return (
            add_votes_by_sweeping
            if sweeping < 2.5e-9 * rows * len(self.roots) * levels
            else add_votes
        )
