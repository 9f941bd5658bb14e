"""What CART, the forests and AdaBoost share: growing binary trees, and predicting with their tops."""

from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.kernels.descending import add_votes
from outsample.kernels.growing import (
    BOOSTED_ENOUGH,
    DEEPEST,
    ENTRY,
    NODE,
    OUT_OF_ROOM,
    Growth,
    grow_trees,
    space_for,
)
from outsample.learners.settings import Parameter
from outsample.storable import storable
from outsample.views.bins import Ranks, binned, ranks
from outsample.views.rows import Rows, Training

CELLS_PER_CALL = 2e7  # rows × columns tried, which keeps a kernel call under a second
ROWS_PER_CALL = 2048  # their scores and features stay in the cache while the trees pass
FIRST_ROOM = 2**21  # nodes

MAX_DEPTH = Parameter("the most splits on the way to a leaf", None, 1, whole=True, words=(None,))
MIN_SAMPLES_SPLIT = Parameter(
    "the fewest rows that may be split", 2, 2, whole=True, larger_is_simpler=True
)
MIN_SAMPLES_LEAF = Parameter("the fewest rows in a leaf", 1, 1, whole=True, larger_is_simpler=True)


@storable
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
        at, moving = np.empty((2, ROWS_PER_CALL + 1), np.uint32)
        for start in range(0, len(matrix), ROWS_PER_CALL):
            block = slice(start, start + ROWS_PER_CALL)
            scores = np.zeros((len(limits), len(matrix[block]), self.outputs))
            done = 0
            for count in sorted(set(counts.tolist())):
                add_votes(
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
    starts = np.zeros((count + 1, 2), np.int64)
    batch = max(int(CELLS_PER_CALL / (len(train) + rows * growth.columns)), 1)
    done = 0
    while done < count:
        train.checkpoint()
        last = min(done + batch, count)
        done, outcome = grow_trees(table, growth, space, nodes, entries, starts, done, last)
        if outcome == BOOSTED_ENOUGH:
            break
        if outcome == OUT_OF_ROOM:
            nodes, entries = _doubled(nodes, starts[done, 0]), _doubled(entries, starts[done, 1])
    nodes, entries = nodes[: starts[done, 0]], entries[: starts[done, 1]]
    return Trees(train.shared(ranks), nodes, entries, starts[:done, 0].copy(), train.classes or 1)


def column_count(train: Training) -> int:
    """Numbers and categories."""
    return int(train.features.numbers.shape[1] + train.features.codes.shape[1])


def depth_limit(max_depth: int | None) -> int:
    """The setting as a number of levels."""
    return min(max_depth or DEEPEST, DEEPEST)


def _doubled(records: Array, used: int) -> Array:
    larger = np.empty(2 * len(records), records.dtype)  # costs no memory until it is written
    larger[:used] = records[:used]
    return larger
