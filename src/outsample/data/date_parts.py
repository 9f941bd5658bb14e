"""The ways that a date is written, and the days since 1970 that each stands for."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.lazy_polars import pl

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_PART = rf"([0-9]{{1,4}}|{MONTH})(?:st|nd|rd|th)?"
_GAP = r"(?:[-/.,年月] ?|\., | )"
_CLOCK = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:\.[0-9]+)?))? ?([ap]m)?"
_ZONE = r" ?(?:(z|utc|gmt)|[a-z]{1,3}t)? ?(?:([-+])([0-9]{1,2}):?([0-9]{2})?)?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
DATE = rf"^(?:{_WEEKDAY})?{_PART}{_GAP}{_PART}(?:{_GAP}{_PART}日?)?(?:(?:t|,? +){_CLOCK}{_ZONE})?$"
RUN_TOGETHER = rf"^([0-9]{{1,2}})({MONTH})([0-9]{{4}}|[0-9]{{2}})(?:[: ]|$)"  # as in SAS and Stata
_SPREADSHEET_1970 = 25_569
_UNIX_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}  # in a second


@dataclass(frozen=True, eq=False)
class Written:
    """The distinct cells of a column, taken apart."""

    text: "pl.Series"
    parts: Array  # 3 × cells: the numbers as they come
    month_names: Array  # likewise, with 0 where there is no name
    seconds: Array
    offsets: Array

    @classmethod
    def of(cls, text: "pl.Series") -> "Written":
        text = text.str.strip_chars()
        parted = text.str.to_lowercase().str.replace(RUN_TOGETHER, "${1}-${2}-${3} ")
        groups = parted.str.strip_chars_end().str.extract_groups(DATE).struct.unnest()
        cast = pl.all().replace("", None).cast(pl.Float64, strict=False)
        parts = groups.select(cast).to_numpy().T
        names = np.array([_month_numbers(groups.to_series(place)) for place in range(3)])
        utc, west = groups.to_series(7).is_not_null(), groups.to_series(8).eq_missing("-")
        ahead = np.where(west, -60, 60) * (parts[9] * 60 + np.nan_to_num(parts[10]))
        offsets = np.where(np.isnan(ahead) & utc.to_numpy(), 0, ahead)
        return cls(
            text, parts[:3], names, _seconds_of_day(parts[3:6], groups.to_series(6)), offsets
        )

    def days(self, order: str, last_year: int) -> Array:
        whole = _days(self.parts, self.month_names, order, last_year)
        return np.asarray((whole * 86_400 + self.seconds) / 86_400)

    @property
    def short_years(self) -> Array:
        """Which cells have a year of two digits."""
        return np.asarray(~(self.parts > 99).any(axis=0))


def _month_numbers(part: "pl.Series") -> Array:
    numbers = part.str.head(3).replace_strict(_MONTHS, range(1, 13), default=0)
    return numbers.fill_null(0).to_numpy()


def _days(parts: Array, month_names: Array, order: str, last_year: int) -> Array:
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
    year = np.where(year < 100, last_year - (last_year - year) % 100, year)
    return _calendar(year, month, day, valid)


def _calendar(year: Array, month: Array, day: Array, valid: Array) -> Array:
    months = np.where(valid, (year.clip(0, 9999) - 1970) * 12 + month - 1, 0).astype(
        "datetime64[M]"
    )
    start, end = (m.astype("datetime64[D]").astype(np.float64) for m in (months, months + 1))
    return np.where(valid & (start + day <= end), start + day - 1, np.nan)


def _seconds_of_day(clock: Array, half: "pl.Series") -> Array:
    hour, minute, second = np.nan_to_num(clock)
    twelve_hour = hour % 12 + 12 * (half == "pm").fill_null(False).to_numpy()
    hour = np.where(half.is_null().to_numpy(), hour, twelve_hour)
    valid = (hour <= 24) & (minute < 60) & (second < 61)
    return np.where(valid, hour * 3_600 + minute * 60 + second, np.nan)


def days_from_counts(numbers: Array, usual_unit: str) -> tuple[Array, str]:
    """Unix times and their unit, or else years, spreadsheet days and 20240131."""
    values = np.where(np.isfinite(numbers) & (numbers != 0), numbers, np.nan)
    month, day = values // 100 % 100, values % 100
    packed = (values > 1e7) & (values < 3e7) & (month >= 1) & (month <= 12) & (day >= 1)
    if unit := _unix_unit(values, packed, usual_unit):
        seconds = values / _UNIX_UNITS[unit]
        days = np.where(np.abs(seconds) < 1e11, seconds / 86_400, np.nan)
    else:
        is_year = (values >= 1_000) & (values < 2_500) & (values % 1 == 0)
        codings = [
            (is_year, _calendar(values, np.ones(1), np.ones(1), is_year)),
            ((values > 0) & (values < 1e5), values - _SPREADSHEET_1970),
            (packed, _calendar(values // 10_000, month, day, packed)),
        ]
        days = np.select([fits for fits, _ in codings], [days for _, days in codings], np.nan)
    return days, unit


def _unix_unit(values: Array, packed: Array, usual: str) -> str:
    """One unit for the whole column, by the size of its larger values, if they are Unix times."""
    sizes = np.abs(values[~np.isnan(values)])
    if not len(sizes):
        return ""
    size = np.quantile(sizes, 0.9, method="lower")
    if usual in _UNIX_UNITS and 5e6 < size / _UNIX_UNITS[usual] < 1e11:
        return usual
    if size < 1e6 or np.count_nonzero(packed | (np.abs(values) < 1e5)) > 0.5 * len(sizes):
        return ""
    return next((unit for unit, many in _UNIX_UNITS.items() if size / many < 2e10), "ns")
