"""Cells to numbers, in any of the styles that people write them in."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.data import quantities
from outsample.data.cells import Cells, holds_any
from outsample.data.lazy_polars import pl
from outsample.data.options import ReadOptions
from outsample.data.table import Column
from outsample.data.words import means_missing, missing_codes
from outsample.finding import Finding, Tally

_SIGNS = rf"%|(?:{quantities.CURRENCY})(?:\b\.)?"
_LOOKALIKES = {"−": "-", "–": "-", "’": "'"}
_ROUGHLY = re.compile(
    rf"(?:{_SIGNS}|[-+−–(.,\s])*\d[\d.,'’\s]*(?:[eE][-+]?\d+)?(?:{_SIGNS}|[-)\s])*"
)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*( ?(?:[^\W\d_]|°)[^\s\d]{0,11}[23]?)")
_DOLLARS = re.compile(r"[-(]?(?:US)?[$£]-?\d+,\d{3}\)?")  # nobody means $541.00 by $541,000
_CELLS_PER_CALL = 500_000


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers."""

    values: Array
    style: Column
    strays: Mapping[str, int] = field(default_factory=dict)  # neither numbers nor missing
    doubtful: str = ""  # a cell that the other decimal mark would fit as well
    remarks: tuple[Finding, ...] = ()

    def findings(self) -> list[Finding]:
        name = self.style.name
        found = [unreadable(name, self.strays, "number")] if self.strays else []
        if self.doubtful:
            found.append(ambiguous_number(name, self.doubtful, self.style.decimal))
        return [*found, *self.remarks]


def ambiguous_number(name: str, cell: str, decimal: str) -> Finding:
    other = "," if decimal == "." else "."
    message = (
        f'In "{name}", {cell} could have a decimal mark or a thousands separator. '
        f'The decimal mark is read as "{decimal}"; if wrong, use --decimal "{other}".'
    )
    return Finding("ambiguous_number", message, (name,), serious=True)


def unreadable(name: str, strays: Mapping[str, int], kind: str) -> Finding:
    wording = f'"{name}" has {{count}} that cannot be read as a {kind}, taken as missing: '
    return Tally.of_cells(wording + "{examples}.", strays).finding("unreadable_cells", (name,))


def differing_rows(one: Array, other: Array) -> Array:
    """Where two readings both give a value, but not the same one."""
    return np.flatnonzero((one < other) | (one > other))


def has_fractions(values: Array) -> bool:
    return bool(np.any(values > np.floor(values)))


def looks_numeric(cell: str) -> bool:
    """A quick, generous test, for deciding what is worth reading in full."""
    return len(cell) < 400 and _ROUGHLY.fullmatch(cell) is not None


def has_thousands_points(sample: Sequence[str]) -> bool:
    """Whether cells run like 1.200, 850, 12.345. With decimal points, 850 would be 850.000."""
    pointed = [cell for cell in sample if "." in cell]
    return (
        len(pointed) >= 8
        and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in pointed)
        and any(re.fullmatch(r"[1-8]\d\d|9[0-8]\d", cell) for cell in sample)
    )


def shared_unit(sample: Sequence[str]) -> str:
    """The unit, if most cells are a number and a unit, and it is always the same one."""
    units = [found[1] for cell in sample if (found := _WITH_UNIT.fullmatch(cell))]
    distinct = {unit.strip() for unit in units}
    if len(distinct) != 1 or len(units) < 0.8 * len(sample):
        return ""
    return distinct.pop() if len(units[0]) > 1 else ""  # 12A is a seat or a flat


def read_numbers(
    columns: Sequence[Cells],
    styles: Sequence[Column],
    options: ReadOptions,
    likely: str = ".",
    trained: bool = False,
) -> list[Numbers]:
    """Each column as numbers.

    The decimal mark is the option's, else the source's, else the one that the column's cells prove,
    else the one that other columns prove. Failing those it is the style's if that comes from a
    `trained` model, or else the `likely` one.
    """
    columns = [
        cells if cells.codes is None else Cells(cells.name, cells.codes) for cells in columns
    ]
    texts = {
        place: _without_unit(cells.text(), style.unit)
        for place, (cells, style) in enumerate(zip(columns, styles, strict=True))
        if cells.is_text or cells.is_date
    }
    usual = {p: styles[p].decimal if trained or likely == "." else likely for p in texts}
    stated = {p: mark for p in texts if (mark := options.decimal or columns[p].decimal)}
    marked = _read_texts(texts, usual, stated) if texts else {}
    found = []
    for place, (cells, style) in enumerate(zip(columns, styles, strict=True)):
        if place in marked:
            reading, (mark, doubtful, proved) = marked[place]
            # After training, only a departure from the training table is worth a remark.
            expected = mark == usual[place] and likely in (".", mark)
            doubtful = "" if (expected if trained else proved) else doubtful
            style = style if mark == style.decimal else replace(style, decimal=mark)
            numbers = _interpreted(texts[place], reading, style, doubtful, trained, options)
        else:
            numbers = Numbers(np.asarray(cells.values, np.float64), style)
        numbers = _without_missing(numbers, options)
        notes = quantities.unsigned_percents(numbers.style, numbers.values, texts.get(place))
        if trained and style.notation in quantities.TIMES and not cells.in_seconds:
            bare = marked[place][0].values if place in marked else numbers.values
            notes += quantities.bare_among_times(style.name, bare[~np.isnan(numbers.values)])
        if notes:
            numbers = replace(numbers, remarks=(*numbers.remarks, *notes))
        found.append(numbers)
    return found


def marks_shown(cells: Cells, style: Column) -> tuple[set[str], str]:
    """The decimal marks that this text allows, and a cell that depends on the mark."""
    text = _without_unit(cells.text(), style.unit)
    if not holds_any(text, ".,"):
        return {".", ","}, ""
    text = text.filter(text.str.contains_any([".", ","]))
    for part in (text.gather_every(1 + len(text) // 2_000), text):
        points, commas = (_parse_columns({0: part}, mark) for mark in ".,")
        mark, doubtful, proved = _choose_marks({0: part}, points, commas, {0: ""})[0]
        if proved:
            break
    return {mark} if proved else {".", ","}, doubtful


def _interpreted(
    text: "pl.Series",
    reading: "_Parsed",
    style: Column,
    doubtful: str,
    trained: bool,
    options: ReadOptions,
) -> Numbers:
    """The reading with its signs applied, and with the cells that are in another notation."""
    if reading.plain and not len(reading.failed):
        return Numbers(reading.values, style, {}, doubtful)
    failed = text.gather(reading.failed)
    gaps = [cell for cell in failed.unique().to_list() if means_missing(cell, options.missing)]
    unread = reading.failed[~failed.is_in(gaps).to_numpy()]
    column = quantities.Quantities(style, trained, text, reading.values, unread)
    column = quantities.with_durations(quantities.with_spelled_numbers(column))
    column = quantities.with_magnitudes(column, lambda bare: _parse_either(bare, style.decimal))
    if not reading.plain or column.style.notation == "magnitude":
        column = quantities.in_one_currency(quantities.with_percents(column))
    strays = Counter(cell.strip() for cell in text.gather(column.unread).to_list())
    return Numbers(column.values, column.style, strays, doubtful, column.findings)


def _parse_either(text: "pl.Series", decimal: str) -> Array:
    values, others = (_parse(text, mark)[0] for mark in (decimal, ".,".replace(decimal, "")))
    return np.where(np.isnan(values), others, values)


def _without_unit(text: "pl.Series", unit: str) -> "pl.Series":
    return text.str.strip_chars().str.strip_suffix(unit) if unit else text


def _without_missing(numbers: Numbers, options: ReadOptions) -> Numbers:
    """Blank out codes such as -999 that the user named, and infinities, which no learner takes."""
    unusable = np.isinf(numbers.values)
    if not options.missing and not np.count_nonzero(unusable):
        return numbers
    strays = Counter(numbers.strays) + Counter(map(str, numbers.values[unusable]))
    for code in missing_codes(options.missing):
        unusable |= numbers.values == code
    return replace(numbers, values=np.where(unusable, np.nan, numbers.values), strays=strays)


def _read_texts(
    texts: dict[int, "pl.Series"], usual: dict[int, str], stated: dict[int, str]
) -> dict[int, tuple["_Parsed", tuple[str, str, bool]]]:
    """Each column's reading under its decimal mark, and what `_choose_marks` says of that."""
    found: dict[int, tuple[_Parsed, tuple[str, str, bool]]] = {}
    for mark in set(stated.values()):
        readings = _parse_columns({p: texts[p] for p in stated if stated[p] == mark}, mark)
        found |= {place: (reading, (mark, "", True)) for place, reading in readings.items()}
    texts = {place: text for place, text in texts.items() if place not in stated}
    points = _parse_columns(texts, ".")
    found |= {place: (reading, (".", "", True)) for place, reading in points.items()}
    if contested := _contested(texts, points, usual):
        commas = _parse_columns(contested, ",")
        for place, choice in _choose_marks(texts, points, commas, usual).items():
            found[place] = (points if choice[0] == "." else commas)[place], choice
    return found


@dataclass(frozen=True, eq=False)
class _Parsed:
    values: Array
    failed: Array  # the rows that hold something other than a number
    plain: bool  # no number needed tidying, and no cell has a comma


def _contested(
    texts: dict[int, "pl.Series"], points: dict[int, _Parsed], usual: dict[int, str]
) -> dict[int, "pl.Series"]:
    """The columns to read with a decimal comma too: all, if there is any sign of one."""
    odd = {p: t for p, t in texts.items() if not (points[p].plain or _has_cents(t, points[p]))}
    commas = (looks_numeric(c) and "," in c for p in odd for c in _failures(texts[p], points[p]))
    millions = (_are_millions(_failures(texts[p], r)) for p, r in points.items() if len(r.failed))
    return texts if "," in usual.values() or any(commas) or any(millions) else odd


def _has_cents(text: "pl.Series", reading: _Parsed) -> bool:
    """Whether the column is all like $1,234.50, which saves reading it with a decimal comma."""
    return not len(reading.failed) and text.head(30).str.contains(r"\.\d\d?\D*$").sum() > 15


def _are_millions(failures: list[str]) -> bool:
    """Whether the cells that a decimal point cannot read are all like 2.635.469."""
    cells = [cell for cell in failures if not means_missing(cell)]
    return bool(cells) and all(re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3}){2,}", c) for c in cells)


def _failures(text: "pl.Series", reading: _Parsed) -> list[str]:
    return [cell.strip() for cell in text.gather(reading.failed[:1000]).to_list()]


def _choose_marks(
    texts: dict[int, "pl.Series"],
    points: dict[int, _Parsed],
    commas: dict[int, _Parsed],
    usual: dict[int, str],
) -> dict[int, tuple[str, str, bool]]:
    """Each contested column's mark, a cell that depends on it, and whether the mark is proved."""
    differing, proved = {}, {}
    for place, comma in commas.items():
        differing[place] = differing_rows(points[place].values, comma.values)
        # A mark is proved by reading more cells than the other does, beyond the odd slip.
        lead = len(points[place].failed) - len(comma.failed)
        if 30 * abs(lead) > len(differing[place]):
            proved[place] = "," if lead > 0 else "."
    witnesses = set(proved.values())
    if any(has_fractions(points[place].values) for place in points.keys() - commas.keys()):
        witnesses.add(".")
    agreed = min(witnesses) if len(witnesses) == 1 else None
    marks = {}
    for place, rows in differing.items():
        mark = proved.get(place, agreed)
        example = texts[place][int(rows[0])].strip() if len(rows) else ""
        if mark is None and usual[place] == "." and _DOLLARS.fullmatch(example):
            mark = "."
        marks[place] = mark or usual[place], example, mark is not None
    return marks


def _parse_columns(texts: dict[int, "pl.Series"], decimal: str) -> dict[int, _Parsed]:
    """Short columns are read end to end in one call, which is what makes wide tables quick."""
    places, readings = list(texts), {}
    rows = len(texts[places[0]]) if places else 0
    step = max(1, _CELLS_PER_CALL // max(rows, 1))
    for start in range(0, len(places), step):
        batch = places[start : start + step]
        joined = pl.concat([texts[place] for place in batch], rechunk=len(batch) > 1)
        values, failed, odd = (part.reshape(len(batch), rows) for part in _parse(joined, decimal))
        for at, place in enumerate(batch):
            readings[place] = _Parsed(values[at], np.flatnonzero(failed[at]), not odd[at].any())
    return readings


def _parse(text: "pl.Series", decimal: str) -> tuple[Array, Array, Array]:
    """The values, which cells are not numbers, and which are not plain (see `_Parsed`)."""
    quick = text if decimal == "." else text.str.replace_many([",", "."], [".", "x"])
    cast = quick.cast(pl.Float64, strict=False)
    values = cast.to_numpy(writable=True)
    failed, odd = np.zeros((2, len(text)), bool)
    if cast.null_count() > text.null_count():
        rest = np.flatnonzero((cast.is_null() & text.is_not_null()).to_numpy())
        cells = text.gather(rest)
        values[rest] = _parse_decorated(cells, decimal)
        failed[rest] = np.isnan(values[rest])
        odd[rest] = ~failed[rest] | cells.str.contains(",", literal=True).to_numpy()
    return values, failed, odd


def _parse_decorated(text: "pl.Series", decimal: str) -> Array:
    """Numbers with padding, currency or percent signs, thousands separators or accounting signs."""
    point, group = (r"\.", r"[,'\s]") if decimal == "." else (",", r"[.'\s]")
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    bare = (
        pl.first()
        .str.normalize("NFKC")
        .str.replace_many(list(_LOOKALIKES), list(_LOOKALIKES.values()))
        .str.replace_all(rf"\s*(?:{_SIGNS})\s*", "")
        .str.strip_chars()
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
    )
    valid = pl.first().str.contains(rf"^[-+]?(?:{whole})(?:{point}\d*)?(?:[eE][-+]?\d+)?$")
    plain = pl.first().str.replace_all(group, "").str.replace(",", ".", literal=True)
    numbers = pl.when(valid).then(plain.cast(pl.Float64, strict=False))
    return text.to_frame().select(bare).select(numbers).to_series().to_numpy()
