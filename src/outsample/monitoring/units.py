"""Whether a column's new values are its old ones in another unit."""

import math
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.monitoring.distributions import COARSE_STEP, Distribution

# A population can double, so a small factor counts only if it is that of two units.
FACTORS = {
    1.609344: "miles and kilometres",
    2.204623: "pounds and kilograms",
    2.54: "inches and centimetres",
    3.28084: "feet and metres",
    3.6: "metres a second and kilometres an hour",
    3.785412: "gallons and litres",
    4.184: "calories and joules",
    7: "days and weeks",
    10.76391: "square feet and square metres",
    12: "months and years",
    18.016: "mg/dL and mmol/L of glucose",
    24: "hours and days",
    60: "seconds, minutes and hours",
    365.25: "days and years",
    3600: "seconds and hours",
    **dict.fromkeys([10.0**power for power in range(1, 10)], ""),
}
ANY_FACTOR = 5.0  # from here on, it need be no known one
NEAR = 1.25  # how far the estimated factor may be from a known one
UNKNOWN = 0.03  # how much better an unknown factor must fit than a known one
CHANCE, LOOSELY = 1.0, 0.05  # in Kolmogorov's statistic, and in distance beyond that
OUTSIDE = 0.05  # of the values, beyond the training range
LARGE = 9.0  # a factor that hardly any other rows would show
GROWTH = 0.25  # a distance that mere growth gives a column of widely differing sizes
RELATED = 0.25  # a rank correlation
ROUNDING = 0.02  # of a converted value
EXPLAINED = 3.0  # converting back must shrink the distance so many times


class Conversion(NamedTuple):
    """New values are `factor` times the old, plus `offset`."""

    factor: float
    offset: float = 0.0
    between: str = ""
    is_known: bool = True

    def undo(self, values: Array) -> Array:
        return (values - self.offset) / self.factor


# Each with the range that a temperature in the first unit would lie in.
TEMPERATURES = {
    Conversion(1.8, 32, "Celsius and Fahrenheit"): (-60, 60),
    Conversion(1 / 1.8, -32 / 1.8, "Celsius and Fahrenheit"): (-60, 140),
    Conversion(1, 273.15, "Celsius and kelvins"): (-60, 60),
    Conversion(1, -273.15, "Celsius and kelvins"): (210, 340),
}


def conversion(
    trained: Distribution, ordered: Array, rows: float, followed: bool | None
) -> Conversion | None:
    """The one that brings the sorted, filled values back to the training distribution, if any.

    Other rows of a skewed column can look much like a multiple. But those stay within its range,
    and are `followed` by the columns that go with it.
    """
    shares = trained.shares / trained.filled

    def distance(each: Conversion) -> float:
        return _distance(each.undo(ordered), trained, shares)

    found = [Conversion(1), *_scalings(ordered, trained.edges, shares)]
    for each, (low, high) in TEMPERATURES.items():
        found += [each] * bool(low <= trained.quantiles(0.05) < trained.quantiles(0.95) <= high)
    best = min(found, key=lambda each: distance(each) + UNKNOWN * (not each.is_known))
    chance = CHANCE * math.sqrt(1 / trained.rows + 1 / rows)
    apart, large = distance(Conversion(1)), not 1 / LARGE < best.factor < LARGE
    if distance(best) >= min(apart / EXPLAINED, chance + LOOSELY):
        return None
    if _whole(trained.edges) > _whole(ordered):
        return best
    if not large and (followed or apart < GROWTH * np.mean(ordered != 0)):
        return None
    if trained.share_outside(ordered) >= OUTSIDE:
        return best
    if followed is None:
        return best if large or distance(best) <= chance else None
    return None if followed else best


def is_followed(at: int, correlations: Array | None, moves: Array) -> bool | None:
    """Whether most columns that go with this one have moved along with it, if any does go."""
    if correlations is None or at >= len(correlations):
        return None
    related = np.flatnonzero(np.abs(correlations[at]) >= RELATED)
    related = related[related != at]
    implied = correlations[at, related] * moves[at]
    along = moves[related] * implied > implied**2 / 2
    return bool(along.mean() > 0.5) if len(along) else None


def _whole(values: Array) -> bool:
    return bool(np.mean(values == np.round(values)) > 0.95)


def _scalings(known: Array, edges: Array, shares: Array) -> list[Conversion]:
    """The factors that lie near the ratio of the two sets of quantiles."""
    steps = np.diff(shares, prepend=0)
    levels = shares - np.where(steps > 1.5 * COARSE_STEP, steps / 2, 1e-9)  # mid-way up a spike
    now = known.take((levels * len(known)).astype(int), mode="clip")
    alike = np.sign(now) * np.sign(edges) > 0
    if not alike.any():
        return []
    ratio = float(np.median(now[alike] / edges[alike]))
    found = [
        Conversion(factor, 0, between)
        for size, between in FACTORS.items()
        for factor in (size, 1 / size)
        if 1 / NEAR < factor / ratio < NEAR
    ]
    return found + [Conversion(ratio, is_known=False)] * (not 1 / ANY_FACTOR < ratio < ANY_FACTOR)


def _distance(ordered: Array, trained: Distribution, shares: Array) -> float:
    """Lévy's distance at the edges: Kolmogorov's, but forgiving of rounding."""
    edges = trained.edges
    slack = ROUNDING * np.minimum(np.abs(edges), np.ptp(edges))
    most = ordered.searchsorted(edges + slack, "right") / len(ordered)
    least = ordered.searchsorted(edges - slack, "left") / len(ordered)
    # Few training rows lay between two edges, so any more than that were at the upper one.
    below = np.minimum(shares, np.r_[0, shares[:-1]] + COARSE_STEP)
    return float(max((shares - most).max(), (least - below).max(), 0))
