"""Cells to days since 1970. A time is the clock time as written: its zone is set aside."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells
from outsample.data.numbers import differing_rows, unreadable
from outsample.data.options import ReadOptions
from outsample.data.words import means_missing
from outsample.finding import Finding

if TYPE_CHECKING:
    import polars as pl

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_PART = rf"([0-9]{{1,4}}|{_MONTH})(?:st|nd|rd|th)?"
_GAP = r"(?:[-/.,年月] ?|\., | )"
_CLOCK = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:\.[0-9]+)?))? ?([ap]m)?"
_ZONE = r" ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[-+][0-9]{2}:?(?:[0-9]{2})?)?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = rf"^(?:{_WEEKDAY})?{_PART}{_GAP}{_PART}(?:{_GAP}{_PART}日?)?(?:(?:t|,? +){_CLOCK}{_ZONE})?$"
# Stricter than _DATE, so that versions (1.2.10) and ranges (10-12) are not taken for dates.
_CLEARLY = re.compile(
    rf"\d{{4}}([-/.])\d\d?\1\d|\d\d?([-/])\d\d?\2\d\d|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|(?:19|20)\d\d[-/](?:0\d|1[012])$|\d\d/(?:19|20)\d\d$|\d{{4}}年"
    rf"|.*(?:{_MONTH})(?:.*\d{{4}}|[- /]\d\d?[- /]\d\d)|\d\d?[- /](?:{_MONTH})[- /]\d\d"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(\.\d+)?)?")
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_DAY = np.timedelta64(1, "D")
_SPREADSHEET_1970 = 25_569


@dataclass(frozen=True, eq=False)
class Dates:
    """A column read as dates."""

    values: Array
    order: str = ""  # empty if no cell depends on it
    strays: Counter[str] = field(default_factory=Counter)
    doubtful: str = ""  # a cell that another order would fit as well

    def findings(self, name: str) -> list[Finding]:
        found = [unreadable(name, self.strays, "date")] if self.strays else []
        if self.doubtful:
            other = "mdy" if self.order == "dmy" else "dmy"
            message = (
                f'In "{name}", {self.doubtful} could have the day or the month first. It is read '
                f"{_ORDER_WORDS[self.order]}; if that is wrong, use --date-order {other}."
            )
            found.append(Finding("ambiguous_date", message, (name,), serious=True))
        return found


def looks_like_date(cell: str) -> bool:
    cell = cell.lower()
    return len(cell) < 60 and bool(_CLEARLY.match(cell) and re.match(_DATE, cell))


def read_dates(cells: Cells, options: ReadOptions, usual: str = "") -> Dates:
    """The order of day and month is the option's, else what the cells prove, else `usual`."""
    moments = cells.values if cells.is_date else _iso_moments(cells, options)
    if moments is not None:
        return Dates((moments.astype("datetime64[us]") - np.datetime64(0, "us")) / _DAY)
    if not cells.is_text:
        return Dates(_from_numbers(cells.values.astype(np.float64)))
    import polars as pl

    spellings, codes = cells.spellings()
    text = pl.Series(spellings, dtype=pl.String).str.strip_chars()
    days, order, doubtful = _parse(text, options.date_order or cells.date_order, usual)
    days[text.is_in(list(options.missing)).to_numpy()] = np.nan
    counts = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
    failed = {spellings[at].strip(): int(counts[at]) for at in np.flatnonzero(np.isnan(days))}
    strays = {cell: n for cell, n in failed.items() if not means_missing(cell, options.missing)}
    return Dates(np.append(days, np.nan)[codes], order, Counter(strays), doubtful)


def _iso_moments(cells: Cells, options: ReadOptions) -> Array | None:
    """The column as datetime64, if all of it is in the one form that programs write."""
    if not cells.is_text or options.missing:
        return None
    text = cells.text()
    first = next((cell for cell in text.head(100).to_list() if cell), "")
    if not (found := _ISO.fullmatch(first)):
        return None
    form = "%Y-%m-%d" + (f"{found[1]}%H:%M:%S" if found[1] else "") + ("%.f" if found[2] else "")
    moments = text.str.to_datetime(form, strict=False, time_unit="us", cache=False)
    if moments.null_count() > text.null_count():
        return None
    array = moments.to_numpy()
    return None if np.any(array < np.datetime64("1000")) else array  # 01-02-03 is not year 1


def _parse(text: "pl.Series", asked: str | None, usual: str) -> tuple[Array, str, str]:
    import polars as pl

    groups = text.str.to_lowercase().str.extract_groups(_DATE).struct.unnest()
    parts = groups.select(pl.all().replace("", None).cast(pl.Float64, strict=False)).to_numpy().T
    names = np.array([_month_numbers(groups.to_series(place)) for place in range(3)])
    counts = _from_numbers(text.cast(pl.Float64, strict=False).to_numpy())
    seconds = _seconds_of_day(parts[3:6], groups.to_series(6))
    readings = {
        order: np.where(
            np.isnan(counts), (_days(parts[:3], names, order) * 86_400 + seconds) / 86_400, counts
        )
        for order in ([asked] if asked else _ORDER_WORDS)
    }
    order, doubtful = (asked, "") if asked else _choose_order(readings, text, usual)
    return readings[order or "dmy"], order, doubtful


def _choose_order(readings: dict[str, Array], text: "pl.Series", usual: str) -> tuple[str, str]:
    read = {order: np.isfinite(days).sum() for order, days in readings.items()}
    fitting = [order for order in readings if read[order] == max(read.values())]
    if all(np.array_equal(days, readings["dmy"], equal_nan=True) for days in readings.values()):
        return "", ""
    if usual in fitting:
        return usual, ""
    differ = differing_rows(readings["dmy"], readings["mdy"])
    example = text[int(differ[0])] if len(differ) else ""
    if "dmy" not in fitting or "mdy" not in fitting:
        return fitting[0], example if usual else ""  # a departure from training is worth a remark
    if not example or "." in example[:3]:
        return "dmy", ""  # nobody writes month.day.year
    # The first of every month, read the wrong way, is twelve days in January and then a long gap.
    gaps = {o: np.diff(np.unique(readings[o][np.isfinite(readings[o])])) for o in ("mdy", "dmy")}
    return min(gaps, key=lambda order: gaps[order].max(initial=0)), example


def _month_numbers(part: "pl.Series") -> Array:
    numbers = part.str.head(3).replace_strict(_MONTHS, range(1, 13), default=0)
    return numbers.fill_null(0).to_numpy()


def _days(parts: Array, month_names: Array, order: str) -> Array:
    """A four-digit year or a month's name settles a cell's order; `order` settles the rest."""
    first, second, third = np.where(month_names > 0, month_names, parts)
    no_day = np.isnan(third)
    unnamed = ~month_names.any(axis=0)
    year_first = (first > 99) | (unnamed & (third < 100) & (order == "ymd"))
    month_first = (month_names[0] > 0) | no_day | (unnamed & (order == "mdy"))
    year = np.where(year_first, first, np.where(no_day, second, third))
    month = np.where(month_first & ~year_first, first, second)
    day = np.where(no_day, 1, np.where(year_first, third, np.where(month_first, second, first)))
    valid = (month >= 1) & (month <= 12) & (day >= 1) & ((year > 999) | (year < 100) & ~no_day)
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    return _calendar(year, month, day, valid)


def _calendar(year: Array, month: Array, day: Array, valid: Array) -> Array:
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
    start, end = (m.astype("datetime64[D]").astype(np.float64) for m in (months, months + 1))
    return np.where(valid & (start + day <= end), start + day - 1, np.nan)


def _seconds_of_day(clock: Array, half: "pl.Series") -> Array:
    hour, minute, second = np.nan_to_num(clock)
    twelve_hour = hour % 12 + 12 * (half == "pm").fill_null(False).to_numpy()
    hour = np.where(half.is_null().to_numpy(), hour, twelve_hour)
    valid = (hour <= 24) & (minute < 60) & (second < 61)
    return np.where(valid, hour * 3_600 + minute * 60 + second, np.nan)


def _from_numbers(values: Array) -> Array:
    """Numbers known to be dates. Their size tells which of the usual codings they have."""
    values = np.where((values > 0) & (values < 1e13), values, np.nan)
    month, day = values // 100 % 100, values % 100
    packed = (values > 1e7) & (values < 3e7) & (month >= 1) & (month <= 12) & (day >= 1)
    is_year = (values >= 1_000) & (values < 2_500) & (values % 1 == 0)
    codings = [
        (is_year, _calendar(values, np.ones(1), np.ones(1), is_year)),
        (values < 1e5, values - _SPREADSHEET_1970),
        (values < 1e8, _calendar(values // 10_000, month, day, packed)),  # 20240131
        (values < 1e11, values / 86_400),
    ]
    return np.select(
        [fits for fits, _ in codings], [days for _, days in codings], values / 86_400_000
    )
