"""Using binary trees: sending rows down them, and pruning one."""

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
    before had stopped them, unless those were looser. `moving` holds those rows and their nodes.
    """
    for root in roots:
        for limit in range(len(strengths)):
            strength, depth = strengths[limit], depths[limit]
            restart = limit == 0 or strength > strengths[limit - 1] or depth < depths[limit - 1]
            for row in range(len(matrix)):
                moving[0, row], moving[1, row] = row, root if restart else at[row]
            count = np.uint64(len(matrix))
            while count:
                for position in range(count):
                    row, here = moving[0, position], moving[1, position]
                    at[row], node = here, nodes[here]
                    value = matrix[row, node["column"]]
                    gaps_right = node["missing_right"] != 0
                    right = (value > node["threshold"]) | ((value != value) & gaps_right)
                    if node["column"] >= first_unordered:
                        right = not _holds(level_sets, int(node["threshold"]), value)
                    splits = (
                        (node["child"] != 0)
                        & (node["strength"] >= strength)
                        & (node["depth"] < depth)
                    )
                    moving[1, position] = np.uint32(splits) * (node["child"] + right)
                count = _still_moving(moving, count)
            for row in range(len(matrix)):
                node = nodes[at[row]]
                for entry in entries[node["first"] : node["first"] + node["entries"]]:
                    scores[limit, row, entry["output"]] += entry["value"]


@lean
@step
def _still_moving(moving: Array, before: np.uint64) -> np.uint64:
    """Drop the rows that have stopped. In a loop of its own, it holds up no reading of a node."""
    count = np.uint64(0)
    for position in range(before):
        row, here = moving[0, position], moving[1, position]
        moving[0, count], moving[1, count] = row, here
        count += np.uint64(here != 0)
    return count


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
    rows, width = matrix.shape
    # A gap fails every "at most", so a split that sends gaps left reads a copy that has none.
    cells = np.hstack([np.where(np.isnan(matrix), -np.inf, matrix), matrix]).ravel()
    on_levels = nodes["column"] >= np.int64(first_unordered)
    columns = nodes["column"] + width * ((nodes["missing_right"] != 0) | on_levels)
    thresholds, rights = nodes["threshold"].copy(), nodes["child"].astype(np.int64) + 1
    firsts, sizes = nodes["first"].astype(np.int64), nodes["entries"].astype(np.int64)
    values, outputs = entries["value"].copy(), entries["output"].astype(np.int64)
    trees = max(PAIRS_AT_ONCE // rows, 1)
    for strength, depth, sums in zip(strengths, depths, scores, strict=True):
        splits = (rights > 1) & (nodes["strength"] >= strength) & (nodes["depth"] < depth)
        for start in range(0, len(roots), trees):
            at = np.repeat(roots[start : start + trees], rows)
            row = np.tile(np.arange(rows), len(at) // rows)
            moving, offsets = np.flatnonzero(splits.take(at)), row * 2 * width
            node = at.take(moving)
            while len(moving):
                value = cells.take(offsets.take(moving) + columns.take(node))
                threshold = thresholds.take(node)
                left = value <= threshold
                if len(level_sets) and len(sets := on_levels.take(node).nonzero()[0]):
                    left[sets] = _hold(level_sets, threshold.take(sets), value.take(sets))
                at[moving] = node = rights.take(node) - left
                going = splits.take(node).nonzero()[0]
                moving, node = moving.take(going), node.take(going)
            size, vote = sizes.take(at), firsts.take(at)
            if (size != 1).any():
                vote = np.repeat(vote - (np.cumsum(size) - size), size) + np.arange(size.sum())
                row = np.repeat(row, size)
            np.add.at(sums.reshape(-1), row * sums.shape[1] + outputs.take(vote), values.take(vote))


def _hold(level_sets: Array, places: Array, levels: Array) -> Array:
    places = places.astype(np.int64)
    known = (levels >= 0) & (levels < 32.0 * level_sets.take(places))
    levels = np.where(known, levels, -1).astype(np.int64)
    words = level_sets.take(places + 1 + (levels >> 5))
    return np.asarray(known & (words >> (levels & 31) & 1 > 0))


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
