"""Numbers as people read them. What is undefined is never shown as a number."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from outsample.inference.estimates import Estimate

UNDEFINED = "undefined"


def figure(value: float | None, decimals: int | None = None) -> str:
    """To three significant figures, unless told how many decimals.

    >>> figure(0.77123), figure(48213.7), figure(2.5e12), figure(None)
    ('0.771', '48,214', '2.50e+12', 'undefined')
    """
    if value is None or not math.isfinite(value):
        return UNDEFINED
    decimals = _places(value, 3) if decimals is None else decimals
    if abs(value) >= 1e9 or (decimals > 7 and value):
        return f"{value:.{min(max(decimals - _places(value, 1), 2), 12)}e}"
    return f"{value:z,.{min(max(decimals, 0), 7)}f}"


def precise(value: float) -> str:
    """To five significant figures, as other programs print their coefficients."""
    return figure(value, _places(value, 5) if math.isfinite(value) else None)


def decimals_for(estimates: Iterable["Estimate"]) -> int:
    """One number of decimals for them all, which tells the ends of a typical interval apart."""
    needed = sorted(
        max(_places(max(abs(e.value), abs(e.high or 0)), 3), 0)
        if e.low is None or e.high is None
        else max(_places(e.high - e.low, 2), min(3, _places(e.value, 3)))
        for e in estimates
        if e.value is not None
    )
    return needed[len(needed) // 2] if needed else 0


def interval(estimate: "Estimate", decimals: int | None = None) -> str:
    """Such as "0.72 to 0.81", or nothing if there is none."""
    if estimate.low is None or estimate.high is None:
        return ""
    decimals = decimals_for([estimate]) if decimals is None else decimals
    return f"{figure(estimate.low, decimals)} to {figure(estimate.high, decimals)}"


def value_of(estimate: "Estimate") -> str:
    """The value, to as many decimals as its interval."""
    return figure(estimate.value, decimals_for([estimate]))


def with_interval(estimate: "Estimate") -> str:
    """Such as "0.77 (0.72 to 0.81)"."""
    limits = interval(estimate)
    return value_of(estimate) + (f" ({limits})" if limits else "")


def percent(share: float, fine: bool = False) -> str:
    """With a decimal if it is `fine` or near an end. It is never rounded to all or nothing.

    >>> percent(0.7727), percent(0.9934), percent(0.99999), percent(1)
    ('77%', '99.3%', '>99.9%', '100%')
    """
    if (0.01 <= share <= 0.99 and not fine) or not 0 < share < 1:
        return f"{share:z.0%}"
    return ">99.9%" if share > 0.999 else "<0.1%" if share < 0.001 else f"{share:.1%}"


def count(rows: float) -> str:
    """A number of rows, which weights and repeats can make fractional."""
    return f"{rows:,.1f}".removesuffix(".0") if rows >= 1 else f"{rows:.2g}"


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return UNDEFINED
    return "<0.0001" if p < 1e-4 else f"{p:.4f}" if p < 0.01 else f"{p:.3f}"


def duration(seconds: float) -> str:
    """A time that was measured."""
    if seconds < 9.95:
        return f"{seconds:.1f} s" if seconds >= 0.05 else "<0.1 s"
    return roughly(seconds)


def roughly(seconds: float) -> str:
    """A time that is expected."""
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def _places(value: float, significant: int) -> int:
    return significant - 1 - math.floor(math.log10(abs(value))) if value else 0
