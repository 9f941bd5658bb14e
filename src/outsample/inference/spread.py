"""From the influence of each row to a variance and a critical value."""

import math

from outsample.arrays import Array
from outsample.measures.base import Reading
from outsample.measures.predictions import Predictions

LEVEL = 0.95

# Cross-validated rows train each other's models, which raises the variance by a factor of 1 to 2.
# This stands in where that factor is not measured.
CROSS_VALIDATED = 1.5


def variance(predictions: Predictions, influence: Array | None) -> float:
    """The variance of a figure with these influences. Rows of one unit move together."""
    assert influence is not None
    totals = predictions.by_unit(influence)
    if predictions.units is None:
        return float(totals @ totals)
    units = max(2.0, predictions.effective_units)
    return float(totals @ totals) * units / (units - 1)


def freedom(predictions: Predictions, reading: Reading) -> float:
    """Degrees of freedom behind a variance: 0 if there is none, infinite for the normal curve."""
    if reading.influence is None:
        return 0.0
    if predictions.classes and predictions.units is None and reading.units is None:
        return math.inf  # Wilson's and DeLong's intervals
    units = min(predictions.effective_units, reading.units or math.inf)
    return max(1.0, units - 1) if units > 1 + 1e-9 else 0.0


def critical_value(degrees: float) -> float:
    """How many standard errors a two-sided interval reaches."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + LEVEL) / 2))


def two_sided_p(statistic: float, degrees: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(degrees, -abs(statistic)))
