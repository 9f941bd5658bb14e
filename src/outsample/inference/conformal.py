"""How far a new row's true value may lie from its prediction."""

import numpy as np

from outsample.arrays import Array
from outsample.inference.spread import LEVEL


def conformal_radius(errors: Array, weights: Array | None = None) -> float | None:
    """The distance from a prediction within which 95% of new rows fall.

    `errors` are out-of-fold, one for each row. The new row counts as one more, whose error may be
    the largest, so too few rows (under 19) give None.
    """
    sizes = np.abs(errors)
    weights = np.ones(len(sizes)) if weights is None else weights / weights[weights > 0].mean()
    order = np.argsort(sizes)
    reached = weights[order].cumsum()
    place = np.searchsorted(reached, LEVEL * (weights.sum() + 1) * (1 - 1e-12))
    return float(sizes[order[place]]) if place < len(sizes) else None
