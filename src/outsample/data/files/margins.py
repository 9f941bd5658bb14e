"""What surrounds the data in a table made for people: totals, footnotes and empty space."""

import re
from collections.abc import Collection

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, Grid
from outsample.data.options import ReadOptions
from outsample.data.words import counted, quoted
from outsample.finding import Finding

_TOTALS = re.compile(
    r"((grand|sub)[- ]?)?(totals?|sum|totaal|totale|summe|gesamt|somme|suma|итого|合計|合计|总计)"
    r"( \(.*\))?:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(source|notes?|exported|generated)\b|[*#©`]", re.IGNORECASE)


def without_unnamed_blanks(grid: Grid, unnamed: Collection[int]) -> Grid:
    """Without the columns that have neither a name nor a value."""
    if not grid.named:  # positions matter, so only a separator at the end of each line is dropped
        unnamed = [len(grid.columns) - 1] if len(grid) > 1 else []
    blank = {place for place in unnamed if _blank(grid.columns[place]).all()}
    return grid.select([place for place in range(len(grid.columns)) if place not in blank])


def without_margins(grid: Grid, options: ReadOptions) -> Grid:
    if not grid.has_margins or not grid.columns:
        return grid
    keep = ~empty_rows(grid)
    findings = []
    if len(repeats := _repeated_headers(grid)):
        keep[repeats] = False
        message = f"Left out {counted(len(repeats), 'row')} that repeat the header."
        findings.append(Finding("repeated_header", message))
    for row in np.flatnonzero(keep)[:-6:-1] if not options.keep_totals else ():
        label = _margin_label(grid, int(row))
        if label is None:
            break
        keep[row] = False
        message = (
            f"Left out row {grid.row_numbers[row]}, {quoted([label])}, which looks like totals or "
            "a footnote. If it is data, use --keep-totals."
        )
        findings.append(Finding("totals_row", message))
    return grid if keep.all() else grid.take(np.flatnonzero(keep)).noting(*findings)


def empty_rows(grid: Grid) -> Array:
    empty = np.ones(len(grid), bool)
    for cells in sorted(grid.columns, key=lambda cells: cells.is_text):
        rows = np.flatnonzero(empty)
        if not len(rows):
            break
        empty[rows] = _blank(cells if len(rows) == len(grid) else cells.take(rows))
    return empty


def _blank(cells: Cells) -> Array:
    if not cells.is_text:
        return np.asarray(np.isnan(cells.values))
    return (cells.text().str.strip_chars() == "").fill_null(True).to_numpy()


def _repeated_headers(grid: Grid) -> Array:
    """Files that were joined end to end bring their headers along."""
    rows = np.arange(len(grid) if len(grid.columns) > 1 else 0)
    if not all(cells.is_text for cells in grid.columns):
        return rows[:0]
    for cells in grid.columns:
        if not len(rows):
            break
        text = cells.text() if len(rows) == len(grid) else cells.text().gather(rows)
        rows = rows[(text == cells.name).fill_null(False).to_numpy()]
    return rows


def _margin_label(grid: Grid, row: int) -> str | None:
    found = [(cells, cells.values[row]) for cells in grid.columns[:50] if cells.is_text]
    texts = [(cells, cell) for cells, cell in found if cell and cell.strip()]
    for cells, cell in texts:
        if _TOTALS.fullmatch(cell.strip()) and (cells.text() == cell).sum() == 1:
            return str(cell.strip())
    if len(texts) == 1 < len(found) and _FOOTNOTE.match(texts[0][1]):
        return str(texts[0][1])
    return None
