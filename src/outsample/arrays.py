"""The array types used in annotations, and the formulas that many layers share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array; SciPy ships no types


def logistic(log_odds: Array) -> Array:
    """SciPy's `expit`, which is slow to import. This form cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def effective_size(weights: Array) -> float:
    """How many equally weighted rows these are worth (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
