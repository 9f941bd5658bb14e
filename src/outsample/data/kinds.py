"""Judging each column's kind from its cells alone, never from a target."""

import re
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data import sparse, tags
from outsample.data.cells import Cells, RawTable, listed, spell
from outsample.data.dates import looks_like_date, read_dates
from outsample.data.levels import read_levels
from outsample.data.names import match_column, tidy
from outsample.data.notations import looks_like_quantity
from outsample.data.numbers import (
    Numbers,
    has_fractions,
    has_thousands_points,
    looks_numeric,
    read_numbers,
    shared_unit,
)
from outsample.data.options import ReadOptions
from outsample.data.patterns import unread_pattern
from outsample.data.picture_columns import absent_pictures, are_pictures, read_paths
from outsample.data.quantities import time_notation
from outsample.data.table import Column, Kind, Table
from outsample.data.words import MISSING_LABELS, means_missing, quoted
from outsample.errors import InputError
from outsample.finding import Finding

_LONG_DIGITS = 1e15  # past this a float cannot tell neighbouring whole numbers apart
_MANY_LISTS = 20  # fewer combinations of tags do as well as levels
_NAMES_A_DATE = re.compile(r"date(?![a-z])|^(date|dte|dob$|day$)|datum|fecha", re.IGNORECASE)
_NAMES_A_POSTCODE = re.compile(
    r"(?<![a-z])(zip|post(al)?[ _.]?code|zipcode|plz|fips)(?![a-z])", re.I
)
_NAMES_AN_ID = re.compile(r"(?i:(?<![a-z])(id|no|nr|code))$|[a-z]I[dD]$")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")


@dataclass(frozen=True, eq=False)
class Typed:
    column: Column
    values: Array
    findings: tuple[Finding, ...] = ()


def typed_table(raw: RawTable, options: ReadOptions) -> Table:
    raw = sparse.settled(raw)
    asked = {raw.position(name): Kind(kind) for name, kind in options.kinds.items()}
    embedded = {match_column(name, raw.names) for name in options.embed}
    as_text = {p for p in embedded if p is not None and p not in asked}
    as_text |= {place for place, kind in asked.items() if kind is Kind.IMAGE}
    matrix = None if asked or as_text else clean_matrix(raw, options)
    if matrix is not None:
        same = (matrix == matrix[:1]).all(axis=0) | np.isnan(matrix).all(axis=0)
        kinds = [Kind.CONSTANT if constant else Kind.NUMBER for constant in same.tolist()]
        columns = tuple(map(_plain, raw.names, kinds))
        return table_of(raw, columns, tuple(matrix.T), options, matrix)
    typed = type_columns(raw, asked | dict.fromkeys(as_text, Kind.TEXT), options)
    gap_words = _gap_words(raw, typed, options)
    for place, each in enumerate(typed):
        cells = raw.columns[place]
        each = _or_pictures(each, cells, asked.get(place), raw.directory, options)
        if gap_words.intersection(_labels_for_gaps(each.column, cells)):
            each = _with_gaps(each, cells, asked.get(place), gap_words)
        if place not in asked and cells.declared is None:
            each = _or_postcodes(_or_serial_dates(each, options), options)
            if notes := unread_pattern(each.column):
                each = replace(each, findings=(*each.findings, *notes))
        typed[place] = each
    raw = raw.noting(*(finding for each in typed for finding in each.findings))
    return table_of(raw, tuple(t.column for t in typed), tuple(t.values for t in typed), options)


def _plain(name: str, kind: Kind, unit: str = "", decimal: str = ".") -> Column:
    return Column(name, kind, decimal=decimal, unit=unit, notation="plain")


def _or_pictures(
    typed: Typed, cells: Cells, asked: Kind | None, directory: str, options: ReadOptions
) -> Typed:
    if asked is not Kind.IMAGE:
        kind = typed.column.kind
        if asked or kind in (Kind.NUMBER, Kind.DATE) or (kind is Kind.CONSTANT and len(cells) > 1):
            return typed
        if not are_pictures(sample := _sample(cells, options), directory):
            notes = absent_pictures(cells.name, sample, directory)
            return replace(typed, findings=(*typed.findings, *notes))
    return Typed(_plain(cells.name, Kind.IMAGE), read_paths(cells, directory, options))


def _gap_words(raw: RawTable, typed: list[Typed], options: ReadOptions) -> set[str]:
    """Those of the categories' levels, such as NA, that mark gaps among the table's numbers."""
    pairs = zip(typed, raw.columns, strict=True)
    words = {word for each, cells in pairs for word in _labels_for_gaps(each.column, cells)}
    if not words or options.missing:
        return set()
    found = words.intersection(raw.gap_words)
    for cells in raw.uncut or raw.columns:
        if found == words or not cells.is_text or cells.declared is Kind.CATEGORY:
            continue
        sample = _sample(cells, options)
        if sample and all(_looks_measured(cell) or looks_like_date(cell) for cell in sample):
            found |= cells.holding(words)
    return found


def _labels_for_gaps(column: Column, cells: Cells) -> frozenset[str]:
    if cells.declared is Kind.CATEGORY or len(column.levels) > 100_000:
        return frozenset()
    return MISSING_LABELS.intersection(column.levels)


def _with_gaps(typed: Typed, cells: Cells, kind: Kind | None, words: set[str]) -> Typed:
    """The column with these words missing. Among two-letter codes NA may well be a place."""
    levels = typed.column.levels
    if len(levels) > 1 and all(len(level) == 2 and level.isupper() for level in levels):
        message = (
            f'In "{cells.name}", NA is read as a level. If it means missing, use --missing NA.'
        )
        finding = Finding("missing_word", message, (cells.name,))
        return replace(typed, findings=(*typed.findings, finding))
    return _or_constant(_as_words(cells, kind, ReadOptions(missing=tuple(words))))


def _looks_measured(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_quantity(cell)


def clean_matrix(raw: RawTable, options: ReadOptions) -> Array | None:
    """The raw table as one float64 array, if it came as one and no cell needs a second look."""
    if raw.matrix is None or options.missing or np.isinf(raw.matrix).any():
        return None
    return np.asarray(raw.matrix, np.float64)


def table_of(
    raw: RawTable,
    columns: tuple[Column, ...],
    values: tuple[Array, ...],
    options: ReadOptions,
    matrix: Array | None = None,
) -> Table:
    return Table(
        raw.source, columns, values, raw.row_numbers, raw.findings,
        raw.sparse, raw.sparse_names, raw.named, tuple(options.missing), matrix,
    )  # fmt: skip


def type_columns(raw: RawTable, asked: dict[int, Kind], options: ReadOptions) -> list[Typed]:
    known = [asked.get(place, cells.declared) for place, cells in enumerate(raw.columns)]
    samples = [_sample(cells, options) for cells in raw.columns]
    styles = {
        place: style
        for place, cells in enumerate(raw.columns)
        if (style := _number_style(cells, known[place], samples[place]))
    }
    candidates = [raw.columns[place] for place in styles]
    read = read_numbers(candidates, list(styles.values()), options, raw.likely_decimal)
    numbers = dict(zip(styles, read, strict=True))
    typed = []
    for place, cells in enumerate(raw.columns):
        kind, sample = known[place], samples[place]
        if place in numbers:
            found = _as_number(cells, numbers[place], kind, sample, options)
        else:
            found = _as_date(cells, kind, sample, options) or _as_words(cells, kind, options)
        if place in asked:
            _check_readable(found)
        typed.append(_or_constant(found))
    return typed


def type_alone(cells: Cells, kind: Kind | None, raw: RawTable, options: ReadOptions) -> Typed:
    """One column that belongs with the raw table's rows, as this kind or else as it seems."""
    kinds = {0: kind} if kind else {}
    typed = type_columns(replace(raw, columns=(cells,)), kinds, options)[0]
    if all(each.code != "ambiguous_number" for each in typed.findings):
        return typed
    # The other columns may show which mark is the decimal one.
    others = [c for c in raw.columns if c.name != cells.name]
    witnesses = [c for c in others if all(map(looks_numeric, _sample(c, options)))]
    return type_columns(replace(raw, columns=(cells, *witnesses)), kinds, options)[0]


def read_text(cells: Cells, style: Column, options: ReadOptions) -> Array:
    given = cells.values if cells.is_text else cells.text()
    gaps = {*options.missing, *(MISSING_LABELS if style.notation else ())}
    clean = tidy if style.notation else str.strip
    texts = (clean(cell or "") for cell in listed(given))
    filled = ["" if text in gaps else text for text in texts]
    if style.notation == "tags":
        ordered = {text: tags.in_order(text) for text in set(filled)}
        filled = [ordered[text] for text in filled]
    return np.array(filled, object)


def _sample(cells: Cells, options: ReadOptions) -> list[str]:
    if not cells.is_text:
        return []
    sample = cells.sample(30)
    filled = [cell for cell in sample if not means_missing(cell, options.missing)]
    if len(filled) < min(10, len(sample)):  # mostly NA: look at what else there is
        distinct = Cells(cells.name, np.array(cells.spellings()[0], object)).sample()
        return [cell for cell in distinct if not means_missing(cell, options.missing)]
    return filled


def _number_style(cells: Cells, kind: Kind | None, sample: list[str]) -> Column | None:
    """How to try the column as numbers, if that is worth trying."""
    if kind not in (None, Kind.NUMBER) or (kind is None and cells.is_date):
        return None
    if kind is None and cells.python_type == "bool":
        return None
    if cells.in_seconds:
        return Column(cells.name, Kind.NUMBER, notation=time_notation(cells.values))
    if not cells.is_text:
        return _plain(cells.name, Kind.NUMBER)
    numeric = sum(map(looks_numeric, sample)) > 0.3 * len(sample)
    if numeric and not (kind is None and _mostly_dates(sample)):
        return _plain(cells.name, Kind.NUMBER, decimal="," if has_thousands_points(sample) else ".")
    unit, measured = shared_unit(sample), sum(map(_looks_measured, sample))
    if measured == len(sample) and not all(looks_numeric(c.removesuffix(unit)) for c in sample):
        unit = ""  # 45 min, beside 2 h
    if unit or kind or (not numeric and measured > 0.5 * len(sample)):
        return _plain(cells.name, Kind.NUMBER, unit)
    return None


def _mostly_dates(sample: list[str]) -> bool:
    if not any(map(looks_like_date, sample[:5])):
        return False
    return sum(map(looks_like_date, sample)) > 0.6 * len(sample)


def _as_number(
    cells: Cells, numbers: Numbers, kind: Kind | None, sample: list[str], options: ReadOptions
) -> Typed:
    if kind is None and (
        _are_codes(cells, numbers.values, sample)
        or _are_lettered_ids(numbers)
        or _are_listed_choices(numbers)
        or _is_one_label(numbers)
    ):
        return _as_words(cells, None, options)
    if kind is None and not _strays_are_few(numbers):
        words = _as_words(cells, None, options)
        if np.isfinite(numbers.values).sum() < sum(numbers.strays.values()):
            return words
        message = (
            f'"{cells.name}" mixes numbers with words such as {quoted(list(numbers.strays), 3)}, '
            f'so its kind is {words.column.kind}. --kind "{cells.name}" number takes the words as '
            "missing."
        )
        mixed = Finding("numbers_and_words", message, (cells.name,))
        return replace(words, findings=(*words.findings, mixed))
    return Typed(numbers.style, numbers.values, tuple(numbers.findings()))


def _are_lettered_ids(numbers: Numbers) -> bool:
    """136A among numbers that are named as ids, or that count further than ages do."""
    if not numbers.strays or not all(re.fullmatch(r"\d+-?[A-Za-z]", c) for c in numbers.strays):
        return False
    distinct = np.unique(numbers.values[np.isfinite(numbers.values)])
    if not len(distinct) or has_fractions(distinct):
        return False
    counting = distinct[0] <= 1 and len(distinct) > max(120, 0.9 * distinct[-1])
    return bool(counting or _NAMES_AN_ID.search(numbers.style.name))


def _is_one_label(numbers: Numbers) -> bool:
    """1Fam, beside Duplex and Twnhs, is no amount of Fam: a unit follows more than one number."""
    if not (numbers.style.unit and numbers.strays):
        return False
    return len(np.unique(numbers.values[np.isfinite(numbers.values)])) == 1


def _are_listed_choices(numbers: Numbers) -> bool:
    """Beside 1,2,5 and 2,3,4, as a survey writes the boxes ticked, 1,3 has no decimal comma."""
    lists = [cell for cell in numbers.strays if re.fullmatch(r"\d\d?(,\d\d?){2,}", cell)]
    return len(lists) >= 2 and not np.any(np.abs(numbers.values) >= 100)


def _are_codes(cells: Cells, values: Array, sample: list[str]) -> bool:
    """Digits that name something: padded with zeros like 007, or too long to be a quantity."""
    if not cells.is_text:
        return cells.values.dtype.kind in "iu" and bool(np.all(np.abs(values) >= _LONG_DIGITS))
    digits = [cell for cell in sample if cell.isdecimal()]
    if len(digits) <= 0.8 * len(sample):
        return False
    if 2 * sum(len(cell) > 15 for cell in digits) > len(digits):
        return True
    padded = sum(len(cell) > 1 and cell[0] == "0" for cell in digits)
    width = len(digits[0])
    if width > 1 and all(len(cell) == width for cell in digits):
        short = np.flatnonzero(values < 10.0 ** min(width - 1, 20))[:30]
        padded_cells = [cell for cell in cells.take(short).sample() if len(cell) == width]
        return 2 * sum(cell[0] == "0" for cell in padded_cells) > len(short)
    return padded > max(1, 0.1 * len(digits))


def _strays_are_few(numbers: Numbers) -> bool:
    """Whether words among the numbers are slips and remarks, not levels like "3+" or "other"."""
    words = {cell: n for cell, n in numbers.strays.items() if cell not in ("inf", "-inf")}
    if not words:
        return True
    values = numbers.values[np.isfinite(numbers.values)]
    strays = sum(words.values())
    if len(np.unique(values[:100_000])) > 10:
        return strays <= (1 if len(words) <= 10 else 0.1) * len(values)
    return max(words.values()) <= max(2, 0.01 * len(values)) and 3 * strays <= len(values)


def _as_date(
    cells: Cells, kind: Kind | None, sample: list[str], options: ReadOptions
) -> Typed | None:
    if not (kind is Kind.DATE or (kind is None and (cells.is_date or _mostly_dates(sample)))):
        return None
    dates = read_dates(cells, _plain(cells.name, Kind.DATE), options)
    if kind is None and np.isfinite(dates.values).sum() < 3 * dates.strays.total():
        return None
    column = replace(dates.style, timed=has_fractions(dates.values))
    return Typed(column, dates.values, tuple(dates.findings()))


def _or_serial_dates(typed: Typed, options: ReadOptions) -> Typed:
    """A spreadsheet that loses a date's format shows it as days since 1900."""
    name, values = typed.column.name, typed.values
    if not _is_plain_number(typed.column) or not _NAMES_A_DATE.search(name):
        return typed
    if np.any((values < 10_000) | (values > 60_000)):
        return typed
    message = f'"{name}" is read as spreadsheet dates. If it is not, use --kind "{name}" number.'
    dates = _as_date(Cells(name, values), Kind.DATE, [], options)
    assert dates is not None
    return replace(dates, findings=(*typed.findings, Finding("serial_dates", message, (name,))))


def _or_postcodes(typed: Typed, options: ReadOptions) -> Typed:
    """A postcode names a place. If few rows share each, its order is all there is to learn from."""
    name, values = typed.column.name, typed.values
    if not _is_plain_number(typed.column) or not _NAMES_A_POSTCODE.search(name):
        return typed
    known = values[~np.isnan(values)]
    if has_fractions(known) or known.min() < 0 or not 1_000 <= np.median(known) < 1e6:
        return typed
    if 5 * len(np.unique(known)) > len(known):
        message = f'"{name}" is read as a number. If it names places, use --kind "{name}" category.'
    else:
        message = (
            f'"{name}" is read as a category. If it is a quantity, use --kind "{name}" number.'
        )
        places = _as_words(Cells(name, values), Kind.CATEGORY, options)
        typed = replace(places, findings=typed.findings)
    return replace(typed, findings=(*typed.findings, Finding("postcodes", message, (name,))))


def _is_plain_number(column: Column) -> bool:
    return column.kind is Kind.NUMBER and column.notation == "plain"


def _as_words(cells: Cells, kind: Kind | None, options: ReadOptions) -> Typed:
    found = None if kind is Kind.TEXT else read_levels(cells, options)
    listing = False
    if found is not None:
        listing = kind is None and len(found.levels) >= _MANY_LISTS and tags.are_lists(found.levels)
        kind = kind or kind_of_words(found.levels, int((found.codes >= 0).sum()))
    if found is None or kind is None or kind is Kind.TEXT or listing:
        column = Column(cells.name, Kind.TEXT, notation="tags" if listing else "plain")
        return Typed(column, read_text(cells, column, options))
    findings = found.findings if kind is Kind.CATEGORY else ()
    column = Column(cells.name, kind, found.levels, label_codes=_label_codes(cells, found.codes))
    return Typed(column, found.codes, findings)


def _label_codes(cells: Cells, places: Array) -> tuple[str, ...]:
    if cells.codes is None:
        return ()
    distinct, rows = np.unique(places, return_index=True)
    return tuple(map(spell, cells.codes[rows[distinct >= 0]]))


def kind_of_words(levels: tuple[str, ...], rows: int) -> Kind:
    if len(levels) < 10:
        return Kind.CATEGORY
    some = levels[:: max(1, len(levels) // 500)]
    words = np.mean([len(cell.split()) + len(_UNSPACED_SCRIPT.findall(cell)) / 2 for cell in some])
    varied = len(levels) > 0.5 * rows or (len(levels) > 100 and len(levels) > 0.05 * rows)
    if words >= 3.5 and varied:
        return Kind.TEXT
    return Kind.IDENTIFIER if len(levels) >= 0.9 * rows else Kind.CATEGORY


def _check_readable(typed: Typed) -> None:
    column = typed.column
    if typed.findings and typed.values.dtype.kind == "f" and np.isnan(typed.values).all():
        raise InputError(
            f'no cell of "{column.name}" is a {column.kind}.', typed.findings[0].message
        )


def _or_constant(typed: Typed) -> Typed:
    """One value with gaps is not constant: whether a cell is filled may be the information."""
    values = typed.values
    if len(values) > 1 and values[0] != values[-1] and values[0] == values[0]:
        return typed
    if (values == values[:1]).all() or (values.dtype.kind == "f" and np.isnan(values).all()):
        return replace(typed, column=replace(typed.column, kind=Kind.CONSTANT))
    return typed
