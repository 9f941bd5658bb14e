"""Dividing rows by time: into days, weeks, months, quarters or years."""

from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.kinds import Typed
from outsample.data.table import Kind
from outsample.errors import InputError, suggestion
from outsample.numerals import typed

PERIODS = ("day", "week", "month", "quarter", "year")
FEWEST_CHOSEN, MOST_CHOSEN, MOST_ASKED = 3, 24, 400
TYPICAL_ROWS = 100  # that a period should have, unless that would leave too few


def check_period(period: str | None, time: str | None) -> None:
    if period is not None and time is None:
        raise InputError("--period needs a column of dates.", "Add --time COL.")
    if period is not None and period not in PERIODS:
        hint = f"{suggestion(str(period), PERIODS)}Choose {', '.join(PERIODS[:-1])} or year."
        raise InputError(f'"{period}" is not a period.', hint)


def rows_by_period(time: Typed, period: str | None) -> dict[str, Array]:
    """In order. A row with no time is in none."""
    dated = np.flatnonzero(np.isfinite(time.values))
    if not len(dated):
        problem = f'"{time.column.name}" has no date or number in any row.'
        raise InputError(problem, "Give another --time, or leave it out.")
    names, codes = _divided(replace(time, values=time.values[dated]), period)
    return {name: dated[rows] for name, rows in zip(names, rows_by_code(codes), strict=True)}


def _divided(time: Typed, period: str | None) -> tuple[list[str], Array]:
    """The periods' names in order, and each row's position among them."""
    name = time.column.name
    if time.column.kind is not Kind.DATE and period is None:
        return _by_number(time.values)
    if time.column.kind is not Kind.DATE:
        raise InputError(f'"{name}" holds numbers, which have no {period}s.', "Leave out --period.")
    days = np.floor(time.values).astype(np.int64)
    period = period or _suitable(days)
    starts, codes = np.unique(_starts(days, period), return_inverse=True)
    if len(starts) > MOST_ASKED:
        problem = f'"{name}" spans {len(starts):,} {period}s, and the limit is {MOST_ASKED}.'
        raise InputError(problem, "Give a longer --period.")
    return [_name(start, period) for start in starts], codes


def _suitable(days: Array) -> str:
    """The shortest that gives few enough periods of enough rows, or else the last with several."""
    best, count = PERIODS[0], 0
    for period in PERIODS:
        sizes = np.unique(_starts(days, period), return_counts=True)[1]
        if len(sizes) < FEWEST_CHOSEN and count <= MOST_CHOSEN:
            break
        best, count = period, len(sizes)
        if len(sizes) <= MOST_CHOSEN and np.median(sizes) >= TYPICAL_ROWS:
            break
    return best


def _starts(days: Array, period: str) -> Array:
    """The first day of each day's period. Weeks start on Monday."""
    if period in ("day", "week"):
        return np.asarray(days - (period == "week") * ((days + 3) % 7), "datetime64[D]")
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    length = {"month": 1, "quarter": 3, "year": 12}[period]
    return np.asarray((months - months % length).astype("datetime64[M]"))


def _name(start: np.datetime64, period: str) -> str:
    if period in ("quarter", "year"):
        year, month = str(start).rsplit("-", 1)
        return year if period == "year" else f"{year}-Q{int(month) // 3 + 1}"
    return f"week of {start}" if period == "week" else str(start)


def _by_number(values: Array) -> tuple[list[str], Array]:
    """Each number if there are few, such as years, or else spans with about as many rows."""
    ends = np.unique(values)
    if len(ends) > MOST_CHOSEN:
        count = int(np.clip(len(values) // TYPICAL_ROWS, 2, MOST_CHOSEN // 2))
        ends = np.unique(np.quantile(values, np.arange(1, count + 1) / count, method="lower"))
    codes = ends.searchsorted(values)
    spans = ((values[codes == at].min(), end) for at, end in enumerate(ends))
    return [
        typed(a, 12) if a == b else f"{typed(a, 12)} to {typed(b, 12)}" for a, b in spans
    ], codes
