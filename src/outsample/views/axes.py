"""Principal axes of a matrix, whether it is long or wide."""

import numpy as np

from outsample.arrays import Array


def principal_axes(centred: Array, most: int) -> tuple[Array, Array]:
    """The leading axes, columns × axes, and the variance along each."""
    from scipy.linalg import eigh

    wide = centred.shape[1] > len(centred)
    products = centred @ centred.T if wide else centred.T @ centred
    size = len(products)
    squares, vectors = eigh(products, subset_by_index=(max(size - most, 0), size - 1))
    kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
    squares, vectors = squares[kept], vectors[:, kept]
    axes = centred.T @ vectors / np.sqrt(squares) if wide else vectors
    return np.ascontiguousarray(axes), squares / len(centred)
