"""Using binary trees: sending rows down them, and pruning one."""

from itertools import product

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step

PAIRS_AT_ONCE = 2**14  # of a row and a tree; their arrays stay in the cache


@lean
@kernel
def add_votes(
    nodes: Array, entries: Array, roots: Array, first_unordered: int, level_sets: Array,
    strengths: Array, depths: Array, matrix: Array, at: Array, moving: Array, scores: Array,
) -> None:  # fmt: skip
    """Add each tree's answer under each pair of limits to `scores`, limits × rows × outputs.

    Rows descend a level at a time, with no branch to mispredict, and go on from where the limits
    before had stopped them, unless those were looser.
    """
    for root in roots:
        for limit in range(len(strengths)):
            strength, depth = strengths[limit], depths[limit]
            restart = limit == 0 or strength > strengths[limit - 1] or depth < depths[limit - 1]
            count = np.uint64(0)
            for row in range(len(matrix)):
                at[row] = root if restart else at[row]
                node = nodes[at[row]]
                moving[count] = row
                count += np.uint64(
                    (node["child"] != 0) & (node["strength"] >= strength) & (node["depth"] < depth)
                )
            while count:
                before, count = count, np.uint64(0)
                for position in range(before):
                    row = moving[position]
                    node = nodes[at[row]]
                    value = matrix[row, node["column"]]
                    gaps_right = node["missing_right"] != 0
                    right = (value > node["threshold"]) | ((value != value) & gaps_right)
                    if node["column"] >= first_unordered:
                        right = not _holds(level_sets, int(node["threshold"]), value)
                    at[row] = node["child"] + right
                    node = nodes[at[row]]
                    moving[count] = row
                    count += np.uint64(
                        (node["child"] != 0)
                        & (node["strength"] >= strength)
                        & (node["depth"] < depth)
                    )
            for row in range(len(matrix)):
                node = nodes[at[row]]
                for entry in entries[node["first"] : node["first"] + node["entries"]]:
                    scores[limit, row, entry["output"]] += entry["value"]


@step
def _holds(level_sets: Array, place: int, level: float) -> bool:
    """Whether the set at this place has the level."""
    if not 0 <= level < 32.0 * level_sets[place]:
        return False
    return bool(level_sets[place + 1 + (int(level) >> 5)] >> (int(level) & 31) & 1)


def add_votes_in_numpy(
    nodes: Array, entries: Array, roots: Array, first_unordered: int, level_sets: Array,
    strengths: Array, depths: Array, matrix: Array, _at: Array, _moving: Array, scores: Array,
) -> None:  # fmt: skip
    """`add_votes` to the last bit, for when loading numba would take longer than the work."""
    trees = max(PAIRS_AT_ONCE // len(matrix), 1)
    for limit, start in product(range(len(strengths)), range(0, len(roots), trees)):
        at = np.repeat(roots[start : start + trees], len(matrix))
        rows, moving = np.arange(len(at)) % len(matrix), np.arange(len(at))
        while len(moving):
            node = nodes.take(at[moving])
            splits = (node["strength"] >= strengths[limit]) & (node["depth"] < depths[limit])
            going = np.flatnonzero(splits & (node["child"] != 0))
            moving, node = moving[going], node.take(going)
            value = matrix.take(rows[moving] * matrix.shape[1] + node["column"])
            right = (value > node["threshold"]) | (np.isnan(value) & (node["missing_right"] > 0))
            sets = np.flatnonzero(node["column"] >= np.int64(first_unordered))
            right[sets] = ~_hold(level_sets, node["threshold"][sets].astype(np.int64), value[sets])
            at[moving] = node["child"] + right
        sizes = nodes["entries"][at].astype(np.int64)
        offsets = np.repeat(nodes["first"][at] - (np.cumsum(sizes) - sizes), sizes)
        votes = entries.take(offsets + np.arange(len(offsets)))
        cells = np.repeat(rows, sizes) * scores.shape[2] + votes["output"]
        np.add.at(scores[limit].reshape(-1), cells, votes["value"].copy())


def _hold(level_sets: Array, places: Array, levels: Array) -> Array:
    known = (levels >= 0) & (levels < 32.0 * level_sets[places])
    levels = np.where(known, levels, -1).astype(np.int64)
    return np.asarray(known & (level_sets[places + 1 + (levels >> 5)] >> (levels & 31) & 1 > 0))


@lean
@kernel
def weakest_links(
    child: Array, gain: Array, splits: Array, top: Array, below: Array, beside: Array
) -> None:
    """Turn each split's `gain` into the price for a leaf at which pruning removes it.

    From the leaves up, a split absorbs the groups of splits below it that are worth more than its
    own group, since they can only fall with it. The groups below a node wait in a skew heap: `top`
    is its head, and `below` and `beside` are a group's two links. All three start as -1.
    """
    for node in range(len(child) - 1, -1, -1):
        if not child[node]:
            continue
        head = _merged(top[child[node]], top[child[node] + 1], gain, splits, below, beside)
        while head >= 0 and gain[head] * splits[node] > gain[node] * splits[head]:
            gain[node] += gain[head]
            splits[node] += splits[head]
            head = _merged(below[head], beside[head], gain, splits, below, beside)
        top[node], below[node] = node, head
    gain[0] /= splits[0]
    for node in range(len(child)):
        for each in range(child[node], child[node] + 2 * (child[node] > 0)):
            gain[each] = min(gain[each] / splits[each], gain[node])


@step
def _merged(one: int, other: int, gain: Array, splits: Array, below: Array, beside: Array) -> int:
    """The head of two heaps made one, with the most gain for a split on top."""
    head = tail = -1
    while one >= 0 or other >= 0:
        if one < 0 or (other >= 0 and gain[other] * splits[one] > gain[one] * splits[other]):
            one, other = other, one
        if tail < 0:
            head = one
        else:
            below[tail] = one
        if other < 0:
            break
        tail, one = one, beside[one]
        beside[tail] = below[tail]
    return head
