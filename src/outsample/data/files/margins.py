"""What surrounds the data in a table made for people: totals, footnotes and empty space."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable
from outsample.data.numbers import has_fractions, looks_numeric, read_numbers
from outsample.data.options import ReadOptions
from outsample.data.table import Column, Kind
from outsample.data.words import counted, quoted
from outsample.errors import InputError
from outsample.finding import Finding

FEWEST_ADDENDS = 5  # fewer may add up to the next row by chance

_TOTALS = re.compile(
    r"((grand|sub)[- ]?)?(totals?|sum|totaal|totale|summe|gesamt|somme|suma|итого|合計|合计|总计)"
    r"( \(.*\))?:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(source|notes?|exported|generated)\b|[*#©`]", re.IGNORECASE)


def without_unnamed_blanks(raw: RawTable, unnamed: Collection[int]) -> RawTable:
    """Without the columns that have neither a name nor a value."""
    if not raw.named:  # positions matter, so only a separator at the end of each line is dropped
        unnamed = [len(raw.columns) - 1] if len(raw) > 1 else []
    blank = {place for place in unnamed if _blank(raw.columns[place]).all()}
    return raw.select([place for place in range(len(raw.columns)) if place not in blank])


def without_margins(raw: RawTable, options: ReadOptions) -> RawTable:
    if not raw.has_margins or not raw.columns:
        return raw
    keep = ~empty_rows(raw)
    findings = []
    if len(repeats := _repeated_headers(raw)):
        keep[repeats] = False
        message = f"Left out {counted(len(repeats), 'row')} that repeat the header."
        findings.append(Finding("repeated_header", message))
    findings += _strike_totals(raw, keep, options, "Left out")
    return raw if keep.all() else raw.take(np.flatnonzero(keep)).noting(*findings)


def with_closing_rows(batches: Sequence[RawTable], options: ReadOptions) -> list[RawTable]:
    """Mark the rows after the end of the data. Any batches but the first hold only empty rows."""
    raw, *later = batches
    if not raw.has_margins or len(raw.columns) < 2 or (empty := empty_rows(raw)).all():
        return list(batches)
    keep = ~empty
    findings = _strike_totals(raw, keep, options, "There is nothing to predict in")
    end = int(np.flatnonzero(keep)[-1]) + 1
    if count := int(empty[end:].sum()) + sum(map(len, later)):
        message = (
            f"There is nothing to predict in {counted(count, 'row')} of empty cells at the end."
        )
        findings.append(Finding("empty_rows", message))
    closed = replace(raw.noting(*findings), closing_rows=len(raw) - end)
    return [closed, *(replace(each, closing_rows=len(each)) for each in later)]


def _strike_totals(raw: RawTable, keep: Array, options: ReadOptions, done: str) -> list[Finding]:
    """Take the closing totals and footnotes out of `keep`. The first row is always data."""
    findings = []
    for row in np.flatnonzero(keep)[1:][:-6:-1] if not options.keep_totals else ():
        if (label := _margin_label(raw, int(row))) is not None:
            why = f"{quoted([label])}, which looks like totals or a footnote"
        elif _sums_the_rest(raw, int(row), keep, options):
            why = "which holds the totals of the rows above it"
        else:
            break
        keep[row] = False
        message = f"{done} row {raw.row_numbers[row]}, {why}. If it is data, use --keep-totals."
        findings.append(Finding("totals_row", message))
    return findings


def empty_rows(raw: RawTable) -> Array:
    empty = np.ones(len(raw), bool)
    for cells in sorted(raw.columns, key=lambda cells: cells.is_text):
        rows = np.flatnonzero(empty)
        if not len(rows):
            break
        empty[rows] = _blank(cells if len(rows) == len(raw) else cells.take(rows))
    return empty


def _blank(cells: Cells) -> Array:
    if not cells.is_text:
        return np.asarray(np.isnan(cells.values))
    return (cells.text().str.strip_chars() == "").fill_null(True).to_numpy()


def _repeated_headers(raw: RawTable) -> Array:
    """Files that were joined end to end bring their headers along."""
    rows = np.arange(len(raw) if len(raw.columns) > 1 else 0)
    if not all(cells.is_text for cells in raw.columns):
        return rows[:0]
    for cells in raw.columns:
        if not len(rows):
            break
        text = cells.text() if len(rows) == len(raw) else cells.text().gather(rows)
        rows = rows[(text == cells.name).fill_null(False).to_numpy()]
    return rows


def _margin_label(raw: RawTable, row: int) -> str | None:
    found = [(cells, cells.values[row]) for cells in raw.columns[:50] if cells.is_text]
    texts = [(cells, cell) for cells, cell in found if cell and cell.strip()]
    for cells, cell in texts:
        if _TOTALS.fullmatch(cell.strip()) and (cells.text() == cell).sum() == 1:
            return str(cell.strip())
    if len(texts) == 1 < len(found) and _FOOTNOTE.match(texts[0][1]):
        return str(texts[0][1])
    return None


def _sums_the_rest(raw: RawTable, row: int, kept: Array, options: ReadOptions) -> bool:
    """Whether each filled cell of the row is its column's sum. One cell usually settles it."""
    addends = 0
    for cells in sorted(raw.columns, key=lambda cells: cells.is_text):
        cell = cells.values[row]
        if cells.is_text and not (cell and cell.strip()):
            continue
        if cells.is_date or (cells.is_text and not looks_numeric(cell.strip())):
            return False
        try:
            style = Column(cells.name, Kind.NUMBER)
            values = read_numbers([cells], [style], options, raw.likely_decimal)[0].values
        except InputError:  # it is raised again if the column is used
            return False
        if np.isnan(values[row]):
            continue
        above = np.nan_to_num(values[:row][kept[:row]])
        rounding = 1e-4 if has_fractions(above) else 0.0
        if abs(above.sum() - values[row]) > rounding * abs(values[row]):
            return False
        if abs(values[row]) > np.abs(above).max(initial=0):
            addends = max(addends, int(np.count_nonzero(above)))
    return addends >= FEWEST_ADDENDS
