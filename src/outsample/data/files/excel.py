"""Workbooks: .xlsx, .xlsb, .xls and .ods."""

import io
import re
import zipfile
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from outsample.data import limits
from outsample.data.cells import Cells, Grid, counted_from_one
from outsample.data.files.blocks import DAMAGED
from outsample.data.files.layout import HEAD_ROWS, find_layout
from outsample.data.files.margins import empty_rows, without_unnamed_blanks
from outsample.data.names import match_column
from outsample.data.options import ReadOptions
from outsample.data.words import quoted
from outsample.errors import InputError, suggestion
from outsample.finding import Finding

if TYPE_CHECKING:
    import fastexcel

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(data: bytes, source: str, options: ReadOptions) -> Grid:
    import fastexcel

    try:
        _check_size(data, source)
        book = fastexcel.read_excel(data)
        sheet, findings = _choose_sheet(book, source, options)
        frame = _cells(book, sheet)
    except (fastexcel.FastExcelError, *DAMAGED) as error:
        problem = f"{source} cannot be read as a workbook: {str(error).splitlines()[0]}"
        raise InputError(problem, "It may be damaged or have a password. Save it again.") from error
    if frame.is_empty():
        raise InputError(f'sheet "{sheet}" of {source} is empty.', "Choose another with --sheet.")
    head = frame.head(HEAD_ROWS + (options.header or 0)).fill_null("").rows()
    layout = find_layout(head, source, options)
    body = frame.slice(layout.start)
    columns = tuple(map(Cells, layout.names, body.get_columns()))
    grid = Grid(
        source, columns, counted_from_one(len(body)), (*findings, *layout.findings),
        named=layout.named, has_margins=True,
    )  # fmt: skip
    return without_unnamed_blanks(grid.take(np.flatnonzero(~empty_rows(grid))), layout.unnamed)


def _check_size(data: bytes, source: str) -> None:
    """A sheet is loaded as a full rectangle, however little of it is filled."""
    if not data.startswith(b"PK"):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(unpacked, len(data), source)
    limits.check_size(unpacked, source)
    for name in archive.namelist():
        start = archive.open(name).read(4096) if name.startswith("xl/worksheets/") else b""
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start):
            width = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
            hint = f"Delete the stray cells out towards {(corner[1] + corner[2]).decode()}."
            cells = width * int(corner[2])
            limits.refuse_above(limits.SHEET_CELLS, cells, "cells in a sheet", source, hint)


def _choose_sheet(
    book: "fastexcel.ExcelReader", source: str, options: ReadOptions
) -> tuple[str, list[Finding]]:
    names = book.sheet_names
    if options.sheet is not None:
        asked = str(options.sheet)
        place = match_column(asked, names)
        if place is None and asked.isdecimal() and 1 <= int(asked) <= len(names):
            place = int(asked) - 1
        if place is None:
            hint = f"{suggestion(asked, names)}Its sheets are {quoted(names, 12)}."
            raise InputError(f'{source} has no sheet "{asked}".', hint)
        return names[place], []
    if len(names) == 1:
        return names[0], []
    sheets = (book.load_sheet(name, header_row=None) for name in names)
    sizes = {s.name: s.height * s.width for s in sheets if s.visible == "visible" and s.height}
    if not sizes:
        raise InputError(f"{source} is empty.", "Put the table on a visible sheet.")
    largest = max(sizes, key=sizes.__getitem__)
    others = [name for name in sizes if name != largest]
    message = f'Read the largest sheet, "{largest}". --sheet chooses another: {quoted(others)}.'
    return largest, [Finding("sheet", message)] if others else []


def _cells(book: "fastexcel.ExcelReader", sheet: str) -> pl.DataFrame:
    """Every cell as text. The reader's own text rounds numbers, so those are read again."""
    texts, numbers = (
        pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype))
        for dtype in ("string", "float")
    )
    columns = []
    for text, number in zip(texts.get_columns(), numbers.get_columns(), strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact = number.cast(pl.String).zip_with(rounded, text)
        columns.append(exact.str.strip_suffix(" 00:00:00"))
    return pl.DataFrame(columns)
