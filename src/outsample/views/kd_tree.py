"""A balanced k-d tree, for neighbour searches in few dimensions."""

import math

import numpy as np

from outsample.arrays import Array
from outsample.kernels.neighbours import search_tree

LEAF_SIZE = 24  # at most; leaves hold more than half of this


class KDTree:
    """Node 1 is the root, and node i has children 2i and 2i + 1. All leaves have one size."""

    def __init__(self, points: Array, squared: bool) -> None:
        self.squared = squared
        self.depth = max(math.ceil(math.log2(len(points) / LEAF_SIZE)), 0)
        leaves = 2**self.depth
        # Padding sits at infinity with rows past the end, so it loses to every real point.
        padded = np.pad(points, ((0, -len(points) % leaves), (0, 0)), constant_values=np.inf)
        self.points, self.rows = _halved(padded, self.depth)
        self.low = _over_nodes(np.minimum, self.points, leaves)
        real = np.where(self.rows[:, None] < len(points), self.points, -np.inf)
        self.high = _over_nodes(np.maximum, real, leaves)
        self.first_row = _over_nodes(np.minimum, self.rows, leaves)

    def search(self, queries: Array, lengths: Array, indices: Array) -> None:
        """Fill the queries' heaps."""
        tree = self.points, self.rows, self.low, self.high, self.first_row
        stack = np.empty(self.depth + 2, np.int64), np.empty(self.depth + 2)
        search_tree(*tree, queries, self.squared, lengths, indices, *stack)


def _halved(points: Array, depth: int) -> tuple[Array, Array]:
    """The points and their rows in leaf order. All the nodes of a level are split at once."""
    rows = np.arange(len(points))
    for level in range(depth):
        nodes = points.reshape(2**level, -1, points.shape[1])
        size = nodes.shape[1]
        keys = nodes[np.arange(len(nodes)), :, _widest_columns(nodes)]
        order = np.argpartition(keys, size // 2, axis=1)
        order += np.arange(0, len(points), size)[:, None]
        points, rows = points.take(order.ravel(), axis=0), rows.take(order.ravel())
    return points, rows


def _widest_columns(nodes: Array) -> Array:
    """For each node, the column along which a sample of its points is most spread out."""
    stride = math.isqrt(nodes.shape[1]) // 2
    sample = np.ascontiguousarray(nodes[:, ::stride].swapaxes(0, 1))
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.abs(sample - np.roll(sample, len(sample) // 2, axis=0))
        return np.asarray(gaps.sum(axis=0, where=gaps < np.inf).argmax(axis=1))


def _over_nodes(combine: np.ufunc, values: Array, leaves: int) -> Array:
    """The minimum or maximum of the values under each node."""
    by_leaf = values.reshape(leaves, -1, *values.shape[1:])
    levels = [combine.reduce(np.ascontiguousarray(by_leaf.swapaxes(0, 1)))]
    while len(levels[-1]) > 1:
        levels.append(combine(levels[-1][::2], levels[-1][1::2]))
    return np.concatenate([levels[-1], *reversed(levels)])
