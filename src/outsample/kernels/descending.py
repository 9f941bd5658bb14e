"""Using the trees of `growing.py`: sending rows down them, and pruning one."""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step


@lean
@kernel
def add_votes(
    nodes: Array, entries: Array, roots: Array, strengths: Array, depths: Array, matrix: Array,
    at: Array, moving: Array, scores: Array,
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
                    right = (value > node["threshold"]) | ((value != value) & node["missing_right"])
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
