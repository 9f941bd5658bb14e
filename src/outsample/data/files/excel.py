"""Workbooks: .xlsx, .xlsb, .xls and .ods."""

import datetime
import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

import numpy as np
import polars as pl

from outsample.data.cells import Cells, RawTable, counted_from_one, spell
from outsample.data.files.blocks import DAMAGED
from outsample.data.files.far_cells import without_far_cells
from outsample.data.files.layout import HEAD_ROWS, find_layout
from outsample.data.files.margins import empty_rows, without_unnamed_blanks
from outsample.data.names import match_column
from outsample.data.numbers import has_fractions
from outsample.data.options import ReadOptions
from outsample.data.words import counted, quoted
from outsample.errors import InputError, listing, suggestion
from outsample.finding import Finding

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_ROWS_MERGED = rb'number-rows-spanned="(?!1")'  # in OpenDocument, whose merges calamine skips
_DAY_ZERO = datetime.datetime(1899, 12, 31)


def read(data: bytes, source: str, options: ReadOptions) -> RawTable:
    from python_calamine import CalamineError, load_workbook

    try:
        merges_known = b"opendocument" not in data[:100]
        data, far = without_far_cells(data, source) if data.startswith(b"PK") else (data, [])
        book = load_workbook(io.BytesIO(data))
        sheet, findings = _choose_sheet(book, source, options, merges_known)
        if not merges_known and re.search(
            _ROWS_MERGED, ZipFile(io.BytesIO(data)).read("content.xml")
        ):
            message = (
                "Only the first row of a merged cell has its value. Save as .xlsx to fill the rest."
            )
            findings.append(Finding("merged_cells", message))
        rows: list[list[Any]] = sheet.to_python(empty_as_none=True)
    except (CalamineError, pl.exceptions.PanicException, KeyError, *DAMAGED) as error:
        problem = f"{source} cannot be read as a workbook: {str(error).splitlines()[0]}"
        raise InputError(problem, "It may be damaged or have a password. Save it again.") from error
    if sheet.start is None:
        hint = "Choose another with --sheet."
        raise InputError(f'sheet "{sheet.name}" of {source} is empty.', hint)
    if far:
        message = f"Left out {counted(len(far), 'cell')} far from any table: {listing(far)}."
        findings.append(Finding("far_cells", message))
    if merges_known and (filled := _fill_merged(rows, sheet)):
        message = f"Gave {counted(filled, 'cell')} the value that they are merged with."
        findings.append(Finding("merged_cells", message))
    above = sheet.start[0]
    head = [[_text(v) or "" for v in row] for row in rows[: HEAD_ROWS + (options.header or 0)]]
    layout = find_layout([[""] * sheet.width] * above + head, source, options)
    body = rows[max(0, layout.start - above) :]
    values = zip(*body, strict=True) if body else [()] * sheet.width
    raw = RawTable(
        source, tuple(map(_cells, layout.names, values)), counted_from_one(len(body)),
        (*findings, *layout.findings), named=layout.named, has_margins=True, from_workbook=True,
    )  # fmt: skip
    return without_unnamed_blanks(raw.take(np.flatnonzero(~empty_rows(raw))), layout.unnamed)


def _choose_sheet(
    book: "CalamineWorkbook", source: str, options: ReadOptions, merges: bool
) -> tuple["CalamineSheet", list[Finding]]:
    from python_calamine import SheetVisibleEnum

    names = book.sheet_names
    if options.sheet is not None or len(names) == 1:
        asked = names[0] if options.sheet is None else str(options.sheet)
        place = match_column(asked, names)
        if place is None and asked.isdecimal() and 1 <= int(asked) <= len(names):
            place = int(asked) - 1
        if place is None:
            hint = f"{suggestion(asked, names)}Its sheets are {quoted(names, 12)}."
            raise InputError(f'{source} has no sheet "{asked}".', hint)
        return book.get_sheet_by_index(place, load_merged_cells=merges), []
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in visible]
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise InputError(f"{source} is empty.", "Put the table on a visible sheet.")
    largest = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    others = quoted([sheet.name for sheet in sheets if sheet is not largest])
    message = f'Read the largest sheet, "{largest.name}". --sheet chooses another: {others}.'
    return largest, [Finding("sheet", message)] if len(sheets) > 1 else []


def _fill_merged(rows: list[list[Any]], sheet: "CalamineSheet") -> int:
    """Copy each merged value down, to the rows that hold something of their own.

    Nothing is copied across, since what spans columns is a title or a remark.
    """
    top, left = sheet.start or (0, 0)
    filled = 0
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        place = column - left
        if not (0 <= first - top < len(rows) and 0 <= place < sheet.width):
            continue
        value = rows[first - top][place]
        for row in rows[first - top + 1 : last - top + 1] if value is not None else ():
            if row[place] is None and row.count(None) < len(row):
                row[place] = value
                filled += 1
    return filled


def _cells(name: str, values: Sequence[Any]) -> Cells:
    """Fractions stay numbers. The rest is the text that a CSV file would hold."""
    types = set(map(type, values)) - {type(None)}
    if types <= {float, int}:
        numbers = np.array(values, np.float64)
        if has_fractions(numbers) or np.any(np.abs(numbers) >= 2.0**63):
            return Cells(name, numbers)
        whole = pl.Series(numbers, nan_to_null=True).cast(pl.Int64, strict=False)
        return Cells(name, whole.cast(pl.String))
    if datetime.time in types:
        values = [_past_midnight(value) or value for value in values]
    text = pl.Series(values if types == {str} else map(_text, values), dtype=pl.String)
    return Cells(name, text, decimal="." if float in types and not _has_marks(values) else "")


def _has_marks(values: Sequence[Any]) -> bool:
    """Whether any numbers were typed as text, in which case the decimal mark is not known."""
    return any(type(value) is str and re.search(r"\d[.,]\d", value) for value in values)


def _past_midnight(value: object) -> datetime.timedelta | None:
    """A time that runs past 24 hours is stored as a date early in 1900."""
    if isinstance(value, datetime.date) and value.year == 1900 and value.month < 3:
        return datetime.datetime.fromisoformat(value.isoformat()) - _DAY_ZERO
    return None


def _text(value: object) -> str | None:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if value.days < 0 else clock
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else spell(value)
