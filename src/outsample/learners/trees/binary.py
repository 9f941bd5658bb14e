"""What CART, forests and AdaBoost share: growing binary trees, and predicting with their tops."""

from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.kernels.descending import add_votes
from outsample.kernels.growing import (
    DEEPEST,
    ENTRY,
    NODE,
    Growth,
    grow_trees,
    space_for,
)
from outsample.kernels.interpreting import soonest
from outsample.learners.settings import Parameter
from outsample.storage.values import storable
from outsample.views.bins import Ranks, binned, ranks, single_tree_bins
from outsample.views.rows import Rows, Training

CELLS_PER_CALL = 10**7  # rows × columns tried, which keeps a kernel call under a second
ROWS_PER_CALL = 2048  # their scores and features stay in the cache while the trees pass
FIRST_ROOM = 2**21  # nodes

MAX_DEPTH = Parameter("the most splits on the way to a leaf", None, 1, whole=True, words=(None,))
MIN_SAMPLES_SPLIT = Parameter(
    "the fewest rows that may be split", 2, 2, 1e9, whole=True, larger_is_simpler=True
)
MIN_SAMPLES_LEAF = Parameter(
    "the fewest rows in a leaf", 1, 1, 1e9, whole=True, larger_is_simpler=True
)


@storable("binary_trees")
@dataclass(frozen=True)
class Trees:
    """Binary trees, one after another. `kernels/growing.py` describes the records."""

    ranks: Ranks
    nodes: Array
    entries: Array
    roots: Array
    outputs: int

    def sums(self, test: Rows, counts: Array, strengths: Array, depths: Array) -> Array:
        """For each setting, the summed answers of the first so many trees, cut back to the splits
        of that strength and above that depth. Settings × rows × outputs."""
        matrix = test.encoded(self.ranks)
        pairs = list(zip((-strengths).tolist(), depths.tolist(), strict=True))
        limits = sorted(set(pairs))  # tightest first
        limit_of = np.array([limits.index(pair) for pair in pairs])
        strengths, depths = np.array([-s for s, _ in limits]), np.array([d for _, d in limits])
        sums = np.empty((len(counts), len(matrix), self.outputs))
        levels = (len(self.nodes) // len(self.roots)).bit_length() + 3
        add = soonest(add_votes, 6e-6 * len(matrix) * len(self.roots) * levels)
        at, moving = np.empty((2, ROWS_PER_CALL + 1), np.uint32)
        for start in range(0, len(matrix), ROWS_PER_CALL):
            block = slice(start, start + ROWS_PER_CALL)
            scores = np.zeros((len(limits), len(matrix[block]), self.outputs))
            done = 0
            for count in sorted(set(counts.tolist())):
                add(
                    self.nodes, self.entries, self.roots[done:count], strengths, depths,
                    matrix[block], at, moving, scores,
                )  # fmt: skip
                sums[counts == count, block] = scores[limit_of[counts == count]]
                done = count
        return sums

    def top(self, count: int, strength: float, depth: int, inner_values: bool = False) -> "Trees":
        """Only what `sums` reads under one setting, and the inner nodes' values if asked."""
        nodes = self.nodes[: self.roots[count]] if count < len(self.roots) else self.nodes
        splits = (
            (nodes["child"] != 0)
            & (nodes["strength"] >= np.float64(strength))
            & (nodes["depth"] < depth)
        )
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


def grow(train: Training, bins: int, count: int, growth: Growth) -> Trees:
    """Grow `count` trees, or fewer where boosting ends early."""
    table = train.shared(binned, bins)
    space = space_for(table)
    rows = min(growth.draws or len(train), len(train))
    room = min(count * min(2 * rows, 2 ** (growth.depth + 1)), FIRST_ROOM) + len(space.mean)
    nodes, entries = np.empty(room, NODE), np.empty(room * min(len(space.mean), 4), ENTRY)
    roots, progress = np.empty(count, np.int64), space.progress[0]
    work = CELLS_PER_CALL // (1 + train.classes // 20)
    while not grow_trees(table, growth, space, nodes, entries, roots, work):
        train.checkpoint()
        nodes = _with_room(nodes, progress["nodes"], len(space.mean))
        entries = _with_room(entries, progress["entries"], len(space.mean))
    nodes, entries = nodes[: progress["nodes"]], entries[: progress["entries"]]
    return Trees(
        train.shared(ranks), nodes, entries, roots[: progress["trees"]], train.classes or 1
    )


def tree_seconds(rows: int, columns: int, classes: int, depth: int, bins: int) -> float:
    """Roughly what one tree takes: at each level, filling histograms and scanning them."""
    levels = range(min(depth, rows.bit_length()))
    scanned = sum(min(rows, bins << level) for level in levels)
    return 2e-9 * len(levels) * rows * (columns + 3) + (3e-9 + 5e-10 * classes) * columns * scanned


def single_tree_remark(rows: int) -> str | None:
    """What the plan says where a single tree cannot try every threshold."""
    bins = single_tree_bins(rows)
    return f"splits a column in at most {bins - 1:,} places" if bins < rows else None


def column_count(train: Training) -> int:
    """Numbers and categories."""
    return int(train.features.numbers.shape[1] + train.features.codes.shape[1])


def depth_limit(max_depth: int | None) -> int:
    """The setting as a number of levels."""
    return min(max_depth or DEEPEST, DEEPEST)


def _with_room(records: Array, used: int, wanted: int) -> Array:
    if used + wanted <= len(records):
        return records
    larger = np.empty(2 * len(records), records.dtype)  # costs no memory until it is written
    larger[:used] = records[:used]
    return larger
