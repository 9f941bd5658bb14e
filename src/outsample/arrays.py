"""The array types used in annotations, and the small functions that many layers share."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array; SciPy ships no types


def slices(count: int, size: int) -> Iterator[slice]:
    """So many rows, at most `size` at a time."""
    return (slice(start, start + size) for start in range(0, count, size))


def logistic(log_odds: Array) -> Array:
    """SciPy's `expit`, which is slow to import. This form cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def effective_size(weights: Array) -> float:
    """How many equally weighted rows these are worth (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
