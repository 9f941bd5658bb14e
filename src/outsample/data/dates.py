"""Cells to days since 1970. Times that have a zone are moved to the training table's zone."""

import datetime
import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, spell
from outsample.data.codes import counts_by_code
from outsample.data.date_parts import DATE, MONTH, RUN_TOGETHER, Written, days_from_counts
from outsample.data.lazy_polars import pl
from outsample.data.numbers import differing_rows, unreadable
from outsample.data.options import ReadOptions
from outsample.data.table import LAST_YEAR, Column
from outsample.data.words import means_missing
from outsample.finding import Finding, Tally
from outsample.numerals import number, signed

# Stricter than DATE, so that versions (1.2.10) and ranges (10-12) are not taken for dates.
_CLEARLY = re.compile(
    rf"\d{{4}}([-/.])\d\d?\1\d|\d\d?([-/])\d\d?\2\d\d|\d\d?\. ?\d\d?\. ?\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|(?:19|20)\d\d[-/](?:0\d|1[012])$|\d\d/(?:19|20)\d\d$|\d{{4}}(?:年|[- ](?:{MONTH})$)"
    rf"|.*(?:{MONTH})(?:.*\d{{4}}|[- /]\d\d?[- /]\d\d)|\d\d?[- /](?:{MONTH})[- /]\d\d"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(\.\d+)?)?")
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_DAY = np.timedelta64(1, "D")
_BIRTH = re.compile(r"birth|born|geburt|naissance|nacimiento|(?<![a-z])dob(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Dates:
    """A column read as dates."""

    values: Array
    style: Column  # its `date_order` is empty if no cell depends on it
    strays: Counter[str] = field(default_factory=Counter)
    remarks: tuple[Finding, ...] = ()

    def findings(self) -> list[Finding]:
        found = [unreadable(self.style.name, self.strays, "date")] if self.strays else []
        return [*found, *self.remarks]

    def noting(self, finding: Finding) -> "Dates":
        return replace(self, remarks=(*self.remarks, finding))


def ambiguous_date(name: str, cell: str, order: str) -> Finding:
    message = (
        f'In "{name}", {cell} could have the day or the month first. It is read '
        f"{_ORDER_WORDS[order]}; if that is wrong, use --date-order "
        f"{'mdy' if order == 'dmy' else 'dmy'}."
    )
    return Finding("ambiguous_date", message, (name,), serious=True)


def names_a_birth(name: str) -> bool:
    return _BIRTH.search(name) is not None


def looks_like_date(cell: str) -> bool:
    cell = re.sub(RUN_TOGETHER, r"\1-\2-\3 ", cell.lower()).strip()
    return len(cell) < 60 and bool(_CLEARLY.match(cell) and re.match(DATE, cell))


def read_dates(cells: Cells, style: Column, options: ReadOptions, trained: bool = False) -> Dates:
    """The column as dates, with its style filled in unless that comes from a `trained` model.

    The order of day and month is the option's, else the source's, else what the cells prove, else
    the style's.
    """
    moments = cells.values if cells.is_date else _iso_moments(cells, options)
    if moments is not None:
        days = (moments.astype("datetime64[us]") - np.datetime64(0, "us")) / _DAY
        dates, offsets = Dates(days, style), cells.utc_offsets
    elif cells.is_text:
        dates, offsets = _from_text(cells, style, options, trained)
    else:
        dates, offsets = _from_counts(cells.values.astype(np.float64), style, options), None
    dates = dates if offsets is None else _in_one_zone(dates, offsets, trained)
    if trained:
        return _noting_no_zone(dates, offsets)
    return replace(dates, style=replace(dates.style, last_year=_last_year(dates.values)))


def orders_shown(cells: Cells, options: ReadOptions) -> tuple[set[str], str]:
    """The orders that read the most of this text, and a cell that depends on the order."""
    if _iso_moments(cells, options) is not None:
        return set(_ORDER_WORDS), ""
    written = Written.of(cells.text().drop_nulls().unique(maintain_order=True))
    readings = {order: written.days(order, LAST_YEAR) for order in _ORDER_WORDS}
    fitting = set(_fitting(readings))
    if fitting == {"dmy", "ymd"} and not written.short_years[np.isfinite(readings["ymd"])].any():
        fitting = {"dmy"}
    differ = [
        row for o in ("mdy", "ymd") for row in differing_rows(readings["dmy"], readings[o])[:1]
    ]
    return fitting, written.text[int(differ[0])] if differ else ""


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


def _from_text(
    cells: Cells, style: Column, options: ReadOptions, trained: bool
) -> tuple[Dates, Array]:
    spellings, codes = cells.spellings()
    written = Written.of(pl.Series(spellings, dtype=pl.String))
    counts = counts_by_code(codes, len(spellings))

    def cells_in(chosen: Array) -> Counter[str]:
        found = Counter[str]()
        for at in np.flatnonzero(chosen):
            if not means_missing(spellings[at], options.missing):
                found[spellings[at].strip()] += int(counts[at])
        return found

    remarks, last_year = [], style.last_year
    if not (order := options.date_order or cells.date_order):
        readings = {order: written.days(order, last_year) for order in _ORDER_WORDS}
        order, doubtful = _choose_order(readings, written.text, style.date_order)
        remarks += [ambiguous_date(style.name, doubtful, order)] if doubtful else []
    days = written.days(order or "dmy", last_year)
    if not trained and len(years := _years(days[written.short_years & np.isfinite(days)])):
        last_year, notes = _century(years, style.name)
        days, remarks = written.days(order or "dmy", last_year), remarks + notes
    if order in ("dmy", "mdy") and not options.date_order and np.isnan(days).any():
        other = "mdy" if order == "dmy" else "dmy"
        swapped = written.days(other, last_year)
        if against := cells_in(np.isnan(days) & np.isfinite(swapped)):
            days = np.where(np.isnan(days), swapped, days)
            wording = (
                f'"{style.name}" mixes two orders. It is read {_ORDER_WORDS[order]}, but for '
                f"{{count}} that can only be {_ORDER_WORDS[other]}: {{examples}}. Others may have "
                "their day and month swapped, so write them all one way."
            )
            remarks += [
                Tally.of_cells(wording, against).finding("mixed_dates", (style.name,), True)
            ]
    numbers = written.text.cast(pl.Float64, strict=False).to_numpy()
    counted = _from_counts(numbers, style, options)
    days = np.where(np.isnan(numbers), days, counted.values)
    days[written.text.is_in(list(options.missing)).to_numpy()] = np.nan
    style = replace(counted.style, date_order=order)
    dates = Dates(np.append(days, np.nan)[codes], style, cells_in(np.isnan(days)), tuple(remarks))
    return dates, np.append(written.offsets, np.nan)[codes]


def _in_one_zone(dates: Dates, offsets: Array, trained: bool) -> Dates:
    """Moved to the training table's commonest offset. A time with no zone is taken to be in it."""
    zoned = np.isfinite(offsets + dates.values)
    if not zoned.any():
        return dates
    if not trained:
        distinct, counts = np.unique(offsets[zoned], return_counts=True)
        dates = replace(
            dates, style=replace(dates.style, utc_offset=float(distinct[counts.argmax()]))
        )
    if dates.style.utc_offset is None:
        wording = (
            f'"{dates.style.name}" has a time zone in {{count}}, but the study knows of none '
            "from training. Clock times are read as written: give them in the training zone."
        )
        tally = Tally(wording, int(zoned.sum()), "cell")
        return dates.noting(tally.finding("time_zone", (dates.style.name,)))
    shift = np.where(zoned, dates.style.utc_offset - offsets, 0)
    moved = (np.round(dates.values * 86_400, 5) + shift) / 86_400
    return replace(dates, values=np.where(shift == 0, dates.values, moved))


def _noting_no_zone(dates: Dates, offsets: Array | None) -> Dates:
    """An offset does not say when the clocks change, so local times may be an hour out."""
    name, usual = dates.style.name, dates.style.utc_offset
    bare = np.isfinite(dates.values) & (True if offsets is None else np.isnan(offsets))
    if usual is None or not dates.style.timed or not bare.any():
        return dates
    wording = (
        f'"{name}" has no time zone in {{count}}, unlike in training. They are taken to be at '
        f"UTC{signed(number(usual / 3_600))} all year. If they are not, add their offsets."
    )
    return dates.noting(Tally(wording, int(bare.sum()), "cell").finding("time_zone", (name,)))


def _years(days: Array) -> Array:
    return np.floor(days).astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + 1970


def _last_year(days: Array) -> int:
    """The end of the century that has these dates in its middle."""
    ends = np.array([np.fmin.reduce(days, initial=np.nan), np.fmax.reduce(days, initial=np.nan)])
    if np.isnan(ends).any():
        return LAST_YEAR
    first, last = _years(ends).tolist()
    return int((first + last) // 2 + 50 if last - first < 100 else min(last, LAST_YEAR))


def _century(years: Array, name: str) -> tuple[int, list[Finding]]:
    """The latest year that two digits mean, given the years as read from 1969 to 2068.

    It is 2068, or this year for births, unless that would part a run of years.
    """
    years, today, births = np.unique(years), datetime.date.today().year, names_a_birth(name)
    last = today if births else LAST_YEAR
    run = np.sort(last - (last - years) % 100)
    gaps = np.diff(run, append=run[0] + 100)
    # Ages may fill a century, and a gap among the few oldest is no end of the run.
    if gaps[-1] < min(10, gaps.max()) and (not births or gaps.max() >= 25):
        last = int(run[gaps.argmax()])
    read = last - (last - years) % 100
    if np.array_equal(read, years) and years[-1] <= today + 10:
        return last, []
    message = (
        f'In "{name}", the two-digit years are read as {read.min()} to {read.max()}. If that is '
        "wrong, write them with four digits."
    )
    return last, [Finding("two_digit_years", message, (name,))]


def _fitting(readings: dict[str, Array]) -> list[str]:
    read = {order: np.isfinite(days).sum() for order, days in readings.items()}
    return [order for order in readings if read[order] == max(read.values())]


def _choose_order(readings: dict[str, Array], text: "pl.Series", usual: str) -> tuple[str, str]:
    fitting = _fitting(readings)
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
    # A gap of years, such as the one between 2068 and 1969, is there in either order.
    return min(gaps, key=lambda o: gaps[o].max(initial=0, where=gaps[o] <= 366)), example


def _from_counts(numbers: Array, style: Column, options: ReadOptions) -> Dates:
    days, unit = days_from_counts(numbers, style.notation)
    style = replace(style, notation=unit or style.notation)
    failed = Counter(map(spell, numbers[np.isnan(days) & ~np.isnan(numbers)]))
    strays = {cell: n for cell, n in failed.items() if cell not in options.missing}
    return Dates(days, style, Counter(strays))
