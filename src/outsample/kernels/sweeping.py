"""Predicting with small trees, a split at a time.

Every row meets every split, which is many times the work of descending. But those loops vectorise,
and wait for no memory, so up to a few hundred splits they are several times as quick.
"""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step


def add_votes_by_sweeping(
    nodes: Array, entries: Array, roots: Array, first_unordered: int, level_sets: Array,
    strengths: Array, depths: Array, matrix: Array, _at: Array, _moving: Array, scores: Array,
) -> None:  # fmt: skip
    """`descending.add_votes` to the last bit."""
    columns, at = matrix.T.copy(), np.empty(len(matrix))
    for strength, depth, sums in zip(strengths.tolist(), depths.tolist(), scores, strict=True):
        sweep(
            nodes, entries, roots, first_unordered, level_sets, strength, depth, columns, at, sums
        )


@lean
@kernel
def sweep(
    nodes: Array, entries: Array, roots: Array, first_unordered: int, level_sets: Array,
    strength: float, depth: int, columns: Array, at: Array, scores: Array,
) -> None:  # fmt: skip
    """Add each tree's answer to `scores`. Each row's node is a float in `at`, as its values are."""
    for root in roots:
        for row in range(len(at)):
            at[row] = root
        place, end = root, root + 1
        while place < end:  # a parent comes before its children
            node, here = nodes[place], float(place)
            place += 1
            if node["child"] == 0 or not node["strength"] >= strength or node["depth"] >= depth:
                continue
            values, threshold, left = (
                columns[node["column"]],
                node["threshold"],
                float(node["child"]),
            )
            if node["column"] >= first_unordered:
                _split_on_levels(at, here, left, values, level_sets[int(threshold) :])
            else:
                _split_on_number(at, here, left, values, threshold, node["missing_right"] != 0)
            end = max(end, node["child"] + 2)
        for row in range(len(at)):
            node = nodes[np.uint64(np.int64(at[row]))]
            entry = np.uint64(node["first"])
            while entry < node["first"] + node["entries"]:
                scores[row, entries[entry]["output"]] += entries[entry]["value"]
                entry += np.uint64(1)


@lean
@step
def _split_on_number(
    at: Array, here: float, left: float, values: Array, threshold: float, gaps_right: bool
) -> None:
    for row in range(len(at)):
        now, value = at[row], values[row]
        child = left + 1 if (value > threshold) | ((value != value) & gaps_right) else left
        at[row] = child if now == here else now


@lean
@step
def _split_on_levels(at: Array, here: float, left: float, values: Array, level_set: Array) -> None:
    """All go right, and then each word of the set calls its levels back."""
    for row in range(len(at)):
        at[row] = left + 1 if at[row] == here else at[row]
    for word in range(level_set[0]):
        bits = np.int64(level_set[1 + word])
        for row in range(len(at)):
            level = values[row] - 32.0 * word
            bit = np.int32(level if (level >= 0) & (level < 32) else 32.0) & 63
            at[row] = left if (bits >> bit & 1 != 0) & (at[row] == left + 1) else at[row]
