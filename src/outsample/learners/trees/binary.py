"""What CART, forests and AdaBoost share: growing binary trees."""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.growing import DEEPEST, ENTRY, NODE, Growth, grow_trees, scratch_for
from outsample.learners.settings import Parameter
from outsample.learners.trees.ensemble import Trees
from outsample.views.bins import binned, ranks, single_tree_bins
from outsample.views.rows import TrainingSet

CELLS_PER_CALL = 10**7  # rows × columns tried, which keeps a kernel call under a second
FIRST_ROOM = 2**21  # nodes

MAX_DEPTH = Parameter("the most splits on the way to a leaf", None, 1, whole=True, words=(None,))
MIN_SAMPLES_SPLIT = Parameter(
    "the fewest rows that may be split", 2, 2, 1e9, whole=True, larger_is_simpler=True
)
MIN_SAMPLES_LEAF = Parameter(
    "the fewest rows in a leaf", 1, 1, 1e9, whole=True, larger_is_simpler=True
)


def grow(train: TrainingSet, bins: int, count: int, growth: Growth) -> Trees:
    """Grow `count` trees, or fewer where boosting ends early."""
    table = train.shared(binned, bins)
    space = scratch_for(table)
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


def column_count(train: TrainingSet) -> int:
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
