"""Ends of intervals that stay in range, and do not collapse when there are few mistakes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

Limits: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Span:
    """What an interval is built around."""

    value: float
    lowest: float  # the lower limit starts here
    highest: float  # and the upper limit here
    variance: float
    z: float  # how many standard errors to allow
    chosen: bool = False  # the model was chosen on these rows

    @property
    def margin(self) -> float:
        return self.z * math.sqrt(self.variance)

    @property
    def flat(self) -> bool:
        """No row differs from another, rounding aside, so the variance says nothing."""
        return math.sqrt(self.variance) <= 1e-13 * abs(self.value) or self.variance < 1e-300

    def through(self, function: Callable[[float], float], slope: float) -> "Span":
        """The span of a monotone function of the value, whose slope there is given."""
        lowest, highest = sorted((function(self.lowest), function(self.highest)))
        variance = self.variance * slope**2
        return replace(
            self, value=function(self.value), lowest=lowest, highest=highest, variance=variance
        )


def normal_limits(span: Span, least: float = -math.inf, most: float = math.inf) -> Limits:
    return max(least, span.lowest - span.margin), min(most, span.highest + span.margin)


def share_limits(span: Span, rows: float, units: float) -> Limits:
    """Wilson's limits, for the number of independent rows that would give this variance.

    That number is at most `rows`. With no variance to go by, it is the number of `units`.
    """
    spread = span.value * (1 - span.value)
    size = units if span.flat or spread <= 0 else min(rows, spread / span.variance)
    pull = span.z**2 / size

    def lower(share: float) -> float:
        # This form of the smaller root is exactly 0 at a share of 0.
        root = math.sqrt(pull * max(0, share * (1 - share)) + pull**2 / 4)
        return share**2 / (share + pull / 2 + root)

    return lower(span.lowest), 1 - lower(1 - span.highest)


def loss_limits(span: Span, jump: float) -> Limits:
    """Limits for a mean loss, which one bad row that the sample lacks would raise by `jump`."""
    low = span.lowest * math.exp(-span.margin / span.lowest) if span.lowest > 0 else 0.0
    reach = span.z**2 * jump / 2
    return low, span.highest + reach + math.hypot(span.margin, reach)


def score_limits(span: Span, variance_at: Callable[[float], float]) -> Limits:
    """The values in 0..1 that lie within z of their own standard errors of the span."""

    def furthest(start: float, outside: float) -> float:
        inside = start
        for _ in range(40):
            middle = (inside + outside) / 2
            if (middle - start) ** 2 <= span.z**2 * variance_at(middle):
                inside = middle
            else:
                outside = middle
        return inside

    return furthest(span.lowest, 0.0), furthest(span.highest, 1.0)
