"""Exact distances, and the heaps that keep each query's nearest points.

A query's heap is a row of `lengths` and of `indices`, with its worst neighbour first. A length is
the sum of squared gaps, or of absolute gaps if not `squared`. Every route sums in the same
order, so a pair has one length, and a box is never further away than a point in it.
"""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import inlined, kernel, reordering, step

RUN = 64  # bounds compared at once
LEAF_SIZE = 32
MANY_COLUMNS = 32  # more than a tree is ever used for
START, END, CHILD, FIRST_ROW = range(4)  # a node's fields; its second child follows the first


@kernel
def offer_within(
    bounds: Array,
    limits: Array,
    tile: Array,
    points: Array,
    queries: Array,
    squared: bool,
    lengths: Array,
    indices: Array,
) -> None:
    """Measure the pairs whose bound is within the query's limit, and strike those bounds out.

    `bounds` is float32, queries × `points[tile]`.
    """
    for query in range(len(queries)):
        limit = limits[query]
        for start in range(0, len(tile), RUN):
            # Comparing a run into the bits of one word vectorises, and most words are zero.
            hits = np.uint64(0)
            for bit in range(min(RUN, len(tile) - start)):
                hits |= np.uint64(bounds[query, np.uint64(start + bit)] <= limit) << np.uint64(bit)
            while hits:
                lowest = hits & -hits
                hits ^= lowest
                place = start + (np.float32(lowest).view(np.int32) >> 23) - 127  # its exponent
                bounds[query, place], point = np.nan, tile[place]
                if squared and points.shape[1] >= MANY_COLUMNS:
                    length = _long_length(points, point, queries, query)
                else:
                    length = _length(points, np.uint64(point), queries, query, squared)
                _offer(lengths, indices, query, length, point)


@kernel
def grow_tree(points: Array, rows: Array, nodes: Array, low: Array, high: Array) -> int:
    """Halve the widest side of each box, reordering `points` and `rows`. Returns the node count."""
    nodes[0, START], nodes[0, END] = 0, len(points)
    node, count = np.int64(0), 1
    while node < count:
        start, end = nodes[node, START], nodes[node, END]
        first = rows[start]
        for point in range(np.uint64(start), np.uint64(end)):
            first = min(first, rows[point])
        nodes[node, FIRST_ROW], nodes[node, CHILD] = first, 0
        widest = _fit_box(points, start, end, low, high, node)
        if end - start > LEAF_SIZE:
            cut = low[node, widest] / 2 + high[node, widest] / 2
            middle = _partition(points, rows, start, end, widest, cut)
            if middle == start:  # copies of one point
                middle = (start + end) // 2
            nodes[count, START], nodes[count, END] = start, middle
            nodes[count + 1, START], nodes[count + 1, END] = middle, end
            nodes[node, CHILD] = count
            count += 2
        node += 1
    return count


@kernel
def search_tree(
    points: Array,
    rows: Array,
    nodes: Array,
    low: Array,
    high: Array,
    queries: Array,
    squared: bool,
    lengths: Array,
    indices: Array,
    stack: Array,
    bounds: Array,
) -> None:
    """Walk a k-d tree, nearer child first. `stack` and `bounds` hold the nodes put off."""
    for query in range(len(queries)):
        stack[0], bounds[0], waiting = 0, 0.0, 1
        while waiting:
            waiting -= 1
            node, bound = np.uint64(stack[waiting]), bounds[waiting]
            # Knowing a node's first row spares a visit to every copy of a much repeated point.
            while _before(bound, nodes[node, FIRST_ROW], lengths[query, 0], indices[query, 0]):
                child = np.uint64(nodes[node, CHILD])
                if not child:
                    for point in range(np.uint64(nodes[node, START]), np.uint64(nodes[node, END])):
                        length = _length(points, np.uint64(point), queries, query, squared)
                        _offer(lengths, indices, query, length, rows[point])
                    break
                other = child + np.uint64(1)
                left = _length_to_box(low, high, child, queries, query, squared)
                right = _length_to_box(low, high, other, queries, query, squared)
                swap = np.uint64(right < left)
                stack[waiting], bounds[waiting] = other - swap, left if swap else right
                node, bound = child + swap, right if swap else left
                waiting += 1


@kernel
def sort_heaps(lengths: Array, indices: Array) -> None:
    """Put each heap in order, nearest first."""
    for query in range(len(lengths)):
        for last in range(lengths.shape[1] - 1, 0, -1):
            length, index = lengths[query, last], indices[query, last]
            lengths[query, last], indices[query, last] = lengths[query, 0], indices[query, 0]
            _replace_worst(lengths, indices, query, last, length, index)


@kernel
def manhattan_lengths(queries: Array, columns: Array, sums: Array, rounded: Array) -> None:
    """From each query to each point, as float32. `columns` holds the points transposed."""
    for query in range(len(queries)):
        for column in range(len(columns)):
            value = queries[query, column]
            for point in range(len(sums)):
                sums[point] += abs(columns[column, point] - value)
        for point in range(len(sums)):
            rounded[query, point], sums[point] = sums[point], 0.0


@inlined
@step
def _fit_box(points: Array, start: int, end: int, low: Array, high: Array, node: np.int64) -> int:
    widest = 0
    for column in range(points.shape[1]):
        least = most = points[start, column]
        for point in range(np.uint64(start), np.uint64(end)):
            value = points[point, column]
            least, most = value if value < least else least, value if value > most else most
        low[node, column], high[node, column] = least, most
        if most - least > high[node, widest] - low[node, widest]:
            widest = column
    return widest


@inlined
@step
def _partition(
    points: Array, rows: Array, start: int, end: int, along: int, cut: float
) -> np.int64:
    middle = np.uint64(start)
    for point in range(np.uint64(start), np.uint64(end)):
        below = points[point, along] < cut
        # Swapping every point is quicker than a branch that is a coin toss.
        rows[point], rows[middle] = rows[middle], rows[point]
        for column in range(points.shape[1]):
            value = points[point, column]
            points[point, column], points[middle, column] = points[middle, column], value
        middle += np.uint64(below)
    return np.int64(middle)


@inlined
@step
def _length(points: Array, point: np.uint64, queries: Array, query: int, squared: bool) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        gap = points[point, column] - queries[query, column]
        total += gap * gap if squared else abs(gap)
    return total


@reordering
@step
def _long_length(points: Array, point: int, queries: Array, query: int) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        gap = points[point, column] - queries[query, column]
        total += gap * gap
    return total


@inlined
@step
def _length_to_box(
    low: Array, high: Array, node: np.uint64, queries: Array, query: int, squared: bool
) -> float:
    total = 0.0
    for column in range(low.shape[1]):
        value, least, most = queries[query, column], low[node, column], high[node, column]
        closest = least if value < least else value
        gap = (most if closest > most else closest) - value
        total += gap * gap if squared else abs(gap)
    return total


@inlined
@step
def _before(length: float, index: int, other_length: float, other_index: int) -> bool:
    return (length < other_length) | ((length == other_length) & (index < other_index))


@inlined
@step
def _offer(lengths: Array, indices: Array, query: int, length: float, index: int) -> None:
    if length < lengths[query, 0] or (length == lengths[query, 0] and index < indices[query, 0]):
        _replace_worst(lengths, indices, query, lengths.shape[1], length, index)


@inlined
@step
def _replace_worst(
    lengths: Array, indices: Array, query: int, size: int, length: float, index: int
) -> None:
    # Unsigned positions spare numba's test for negative indices.
    one = np.uint64(1)
    hole, child, end = np.uint64(0), one, np.uint64(size)
    while child < end:
        other = child + np.uint64(child + one < end)
        child += np.uint64(
            _before(
                lengths[query, child],
                indices[query, child],
                lengths[query, other],
                indices[query, other],
            )
        )
        if not _before(length, index, lengths[query, child], indices[query, child]):
            break
        lengths[query, hole], indices[query, hole] = lengths[query, child], indices[query, child]
        hole, child = child, child + child + one
    lengths[query, hole], indices[query, hole] = length, index
