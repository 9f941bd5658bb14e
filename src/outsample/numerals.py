"""The one rule for numbers that people read.

A number is written out in full, with commas, to three significant figures or to the unit. Numbers
that are read together share their decimals. Only a size that would take a row of zeros gets a power
of ten, which they then share too. What is undefined is never shown as a number.
"""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, SupportsFloat

if TYPE_CHECKING:
    from outsample.inference.estimates import Estimate

UNDEFINED = "undefined"
_IN_FULL = range(-12, 11)  # decimals that need no power of ten
_MOST_FIGURES = 7  # however narrow an interval is
_TOO_LONG = 1e20  # to write out, whatever stands beside it


def figure(value: float | None, decimals: int | None = None) -> str:
    """Something measured. To three significant figures, or to the decimals of `decimals_for`.

    >>> figure(0.77123), figure(48213.7), figure(5.14e9), figure(3.2e-12), figure(None)
    ('0.771', '48,214', '5,140,000,000', '3.20×10^-12', 'undefined')
    """
    if value is None or not math.isfinite(value):
        return UNDEFINED
    if decimals is None or (abs(value) >= _TOO_LONG and decimals in _IN_FULL):
        decimals = _decimals(value, 3)
    if decimals in _IN_FULL:
        return f"{value:z,.{max(decimals, 0)}f}"
    power = 2 - decimals
    return f"{Decimal(float(value)).scaleb(-power):z,.2f}×10^{power}"


def decimals_for(together: "Iterable[Estimate | float | None]") -> int:
    """The decimals for a column or a sentence: those that its typical member needs."""
    needed = sorted(each for each in map(_needed, together) if each is not None)
    return needed[len(needed) // 2] if needed else 0


def figures(*together: float | None) -> list[str]:
    """Figures that are read together."""
    decimals = decimals_for(together)
    return [figure(value, decimals) for value in together]


def precise(value: float) -> str:
    """To five significant figures, as other programs print their coefficients.

    >>> precise(0.2664), precise(5.0972e-7), precise(5.0972e-17)
    ('0.26640', '0.00000050972', '5.0972×10^-17')
    """
    if not math.isfinite(value):
        return UNDEFINED
    decimals = _decimals(value, 5)
    return figure(value, decimals) if decimals in _IN_FULL else number(value, 5)


def number(value: float, significant: int = 6, beside: float | None = None) -> str:
    """Something given, such as a cell or a limit: with no trailing zeros, and no comma in a year.

    It has a power of ten only if the size that it stands `beside` would.

    >>> number(1995.0), number(12000.5), number(0.1 + 0.2), number(1234567.0)
    ('1995', '12,000.5', '0.3', '1,234,567')
    """
    if beside is None and 1e-4 <= abs(value) < min(10**significant, 10_000) - 1:  # most cells
        return f"{value:.{significant}g}"
    if not math.isfinite(value):
        return str(value)
    if _decimals(beside or value, 3) not in _IN_FULL:
        mantissa, power = f"{value:.{significant - 1}e}".split("e")
        return f"{_without_zeros(mantissa)}×10^{int(power)}"
    text = f"{value:z{',' * bool(abs(value) >= 10_000)}.{max(_decimals(value, significant), 0)}f}"
    return _without_zeros(text)


def typed(value: float, significant: int = 6) -> str:
    """A `number` that can be pasted into an option or a program.

    >>> typed(12000.5), typed(1e-05), typed(2.5e-30)
    ('12000.5', '0.00001', '2.5e-30')
    """
    return number(value, significant).replace(",", "").replace("×10^", "e")


def signed(text: str) -> str:
    """A number that has been written, with a plus unless it has a minus."""
    return text if text.startswith("-") else f"+{text}"


def value_of(estimate: "Estimate") -> str:
    """The value, to as many decimals as its interval."""
    return figure(estimate.value, decimals_for([estimate]))


def interval(estimate: "Estimate", decimals: int | None = None) -> str:
    """Such as "0.72 to 0.81", or nothing if there is none."""
    if estimate.low is None or estimate.high is None:
        return ""
    decimals = decimals_for([estimate]) if decimals is None else decimals
    return f"{figure(estimate.low, decimals)} to {figure(estimate.high, decimals)}"


def with_interval(estimate: "Estimate") -> str:
    """Such as "0.77 (0.72 to 0.81)"."""
    limits = interval(estimate)
    return value_of(estimate) + (f" ({limits})" if limits else "")


def percent(share: float, fine: bool = False) -> str:
    """With a decimal if it is `fine` or near an end. It is never rounded to all or nothing.

    >>> percent(0.7727), percent(0.9934), percent(0.99999), percent(1)
    ('77%', '99.3%', '>99.9%', '100%')
    """
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    text = figure(100 * share, int(fine or _near_an_end(share)))
    return text if text == UNDEFINED else f"{text}%"


def percents(*shares: float, fine: bool = False) -> list[str]:
    """Shares that are read together: if one needs a decimal, all have it."""
    return [percent(share, fine or any(map(_near_an_end, shares))) for share in shares]


def count(rows: float) -> str:
    """A number of rows, which weights and repeats can make fractional."""
    return figure(rows, 1).removesuffix(".0") if rows >= 1 else number(rows, 2)


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return UNDEFINED
    return "<0.0001" if p < 1e-4 else figure(p, 4 if p < 0.01 else 3)


def duration(seconds: float) -> str:
    """A time that was measured."""
    if seconds < 9.95:
        return f"{seconds:.1f} s" if seconds >= 0.05 else "<0.1 s"
    return roughly(seconds)


def roughly(seconds: float) -> str:
    """A time that is expected."""
    return f"{max(seconds, 1):.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def _needed(each: "Estimate | float | None") -> int | None:
    """Three figures of a number; for an estimate, also enough to tell its limits apart."""
    if each is None or isinstance(each, SupportsFloat):
        return _decimals(float(each), 3) if each and math.isfinite(each) else None
    known = [x for x in (each.value, each.low, each.high) if x is not None and math.isfinite(x)]
    if each.value is None or not any(known):
        return None
    size, width = max(map(abs, known)), max(known) - min(known)
    if len(known) < 3 or not 0 < width < math.inf:
        return _decimals(size, 3)
    wanted = max(_decimals(width, 2), min(3, _decimals(each.value or size, 3)))
    if wanted not in _IN_FULL:  # the power of ten is that of the largest
        wanted = max(wanted, _decimals(size, 3))
    return min(wanted, _decimals(size, _MOST_FIGURES))


def _decimals(value: float, significant: int) -> int:
    """After rounding, so that 9.996 is 10.0."""
    return significant - 1 - int(f"{value:.{significant - 1}e}".split("e")[1]) if value else 0


def _without_zeros(text: str) -> str:
    return text.rstrip("0").removesuffix(".") if "." in text else text


def _near_an_end(share: float) -> bool:
    return 0 < share < 0.01 or 0.99 < share < 1
