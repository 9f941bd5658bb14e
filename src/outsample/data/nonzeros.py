"""Work on a sparse block that follows its nonzeros, however many columns it declares."""

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.codes import positions

COLUMNS_PER_NONZERO = 16  # up to this, a pass over every column is quicker than a search


def used_columns(block: Sparse) -> Array:
    """The positions of those that hold anything but zeros."""
    found = block.indices[block.data != 0]
    if block.shape[1] <= COLUMNS_PER_NONZERO * block.nnz:
        return np.flatnonzero(np.bincount(found))
    return np.unique(found).astype(np.int64)


def take_columns(block: Sparse, columns: Array) -> Sparse:
    """A copy of `block[:, columns]`, for rising positions."""
    if block.shape[1] <= COLUMNS_PER_NONZERO * block.nnz:
        return block[:, columns]
    places = positions(block.indices, columns)
    kept = places < len(columns)
    ends = np.r_[0, kept.cumsum()][block.indptr]
    return type(block)((block.data[kept], places[kept], ends), (block.shape[0], len(columns)))


def row_prints(block: Sparse) -> Array:
    """A number for each row, which equal rows share and others all but never do."""
    block = block.sorted_indices()
    mixed = block.indices.astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    rows = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
    return np.bincount(rows, block.data * (mixed / 2.0**64), block.shape[0]).astype(float)
