"""Exact distances, and the heaps that keep each query's nearest points.

A query's heap is a row of `lengths` and of `indices`, with its worst neighbour first. A length is
the sum of squared gaps, or of absolute gaps if not `squared`. Every sum runs in column order, so
the same pair has the same length by any route, and a box is never further than a point in it.
"""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, step


@kernel
def offer_pairs(
    pairs: Array,
    tile: Array,
    points: Array,
    queries: Array,
    squared: bool,
    lengths: Array,
    indices: Array,
) -> None:
    """Measure pairs, given as rising positions in a matrix of queries × `points[tile]`."""
    query = 0
    for pair in pairs:
        while pair >= (query + 1) * len(tile):
            query += 1
        point = tile[pair - query * len(tile)]
        length = _length(points, point, queries, query, squared)
        if _before(length, point, lengths[query, 0], indices[query, 0]):
            _replace_worst(lengths, indices, query, lengths.shape[1], length, point)


@kernel
def search_tree(
    points: Array,
    rows: Array,
    low: Array,
    high: Array,
    first_row: Array,
    queries: Array,
    squared: bool,
    lengths: Array,
    indices: Array,
    nodes: Array,
    bounds: Array,
) -> None:
    """Walk a k-d tree, nearer child first. `nodes` and `bounds` are room for the stack."""
    leaves = len(low) // 2
    leaf_size = len(points) // leaves
    for query in range(len(queries)):
        nodes[0], bounds[0], waiting = 1, 0.0, 1
        while waiting:
            waiting -= 1
            node = nodes[waiting]
            # Knowing a node's first row spares a visit to every copy of a much repeated point.
            if not _before(bounds[waiting], first_row[node], lengths[query, 0], indices[query, 0]):
                continue
            if node < leaves:
                near, far = 2 * node, 2 * node + 1
                to_near = _length_to_box(low, high, near, queries, query, squared)
                to_far = _length_to_box(low, high, far, queries, query, squared)
                if _before(to_far, first_row[far], to_near, first_row[near]):
                    near, far, to_near, to_far = far, near, to_far, to_near
                nodes[waiting], bounds[waiting] = far, to_far
                nodes[waiting + 1], bounds[waiting + 1] = near, to_near
                waiting += 2
                continue
            for point in range((node - leaves) * leaf_size, (node - leaves + 1) * leaf_size):
                length, row = _length(points, point, queries, query, squared), rows[point]
                if _before(length, row, lengths[query, 0], indices[query, 0]):
                    _replace_worst(lengths, indices, query, lengths.shape[1], length, row)


@kernel
def sort_heaps(lengths: Array, indices: Array) -> None:
    """Put each heap in order, nearest first."""
    for query in range(len(lengths)):
        for last in range(lengths.shape[1] - 1, 0, -1):
            length, index = lengths[query, last], indices[query, last]
            lengths[query, last], indices[query, last] = lengths[query, 0], indices[query, 0]
            _replace_worst(lengths, indices, query, last, length, index)


@kernel
def manhattan_lengths(queries: Array, columns: Array, lengths: Array) -> None:
    """From each query to each point, where `columns` holds the points transposed."""
    for query in range(len(queries)):
        for point in range(columns.shape[1]):
            lengths[query, point] = 0.0
        for column in range(len(columns)):
            value = queries[query, column]
            for point in range(columns.shape[1]):
                lengths[query, point] += abs(columns[column, point] - value)


@step
def _length(points: Array, point: int, queries: Array, query: int, squared: bool) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        gap = points[point, column] - queries[query, column]
        total += gap * gap if squared else abs(gap)
    return total


@step
def _length_to_box(
    low: Array, high: Array, node: int, queries: Array, query: int, squared: bool
) -> float:
    total = 0.0
    for column in range(low.shape[1]):
        value, least, most = queries[query, column], low[node, column], high[node, column]
        closest = least if value < least else value
        gap = (most if closest > most else closest) - value
        total += gap * gap if squared else abs(gap)
    return total


@step
def _before(length: float, index: int, other_length: float, other_index: int) -> bool:
    return (length < other_length) | ((length == other_length) & (index < other_index))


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
