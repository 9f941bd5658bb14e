"""Stray cells far from the table of an .xlsx sheet.

A sheet is loaded as a full rectangle, so one space in its last row would cost gigabytes.
"""

import io
import re
import zipfile

import numpy as np

from outsample.arrays import Array
from outsample.data import limits

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(
    rb'<((?:\w+:)?c) [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>(?!</)[^<]*+'
    rb"(?:<(?!/?\1[ >])[^<]*+)*+</\1>"
)
_HARMLESS_CELLS = 1_000_000
_ROW_GAP, _COLUMN_GAP = 1_000, 100


def without_far_cells(data: bytes, source: str) -> tuple[bytes, list[str]]:
    """The workbook, and the addresses of the cells that were taken out of it."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(unpacked, len(data), source)
    limits.check_size(unpacked, source)
    trimmed, addresses = {}, list[str]()
    for member in archive.infolist():
        if re.fullmatch(r"xl/worksheets/.*\.xml", member.filename) and _may_sprawl(archive, member):
            xml = archive.read(member)
            if far := _far_cells(xml, source):
                edges = [0, *(edge for cell in far for edge in cell.span()), len(xml)]
                kept = zip(edges[::2], edges[1::2], strict=True)
                trimmed[member.filename] = b"".join(xml[start:end] for start, end in kept)
                addresses += map(_address, far)
    if not trimmed:
        return data, []
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, trimmed.get(name) or archive.read(name))
    return buffer.getvalue(), addresses


def _may_sprawl(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> bool:
    """A quick look that spares the search. The range may count cells that are only formatted."""
    if corner := _DIMENSION.search(archive.open(sheet).read(4096)):
        cells = _column_number(corner[1]) * int(corner[2])
    else:  # not every program states it
        xml = archive.read(sheet)
        last_row = re.match(rb'row r="(\d{1,9})"', xml[xml.rfind(b'row r="') :][:20])
        width = max(map(_column_number, {b"Z", *re.findall(rb' r="([A-Z]{2,3})', xml)}))
        cells = width * (int(last_row[1]) if last_row else limits.ROWS)
    return cells > max(_HARMLESS_CELLS, sheet.file_size // 10)


def _far_cells(xml: bytes, source: str) -> list[re.Match[bytes]]:
    cells = list(_FILLED_CELL.finditer(xml))
    if not cells:
        return []
    places = np.array([(int(cell[3]), _column_number(cell[2])) for cell in cells])
    far = _past_a_gap(places[:, 0], _ROW_GAP) | _past_a_gap(places[:, 1], _COLUMN_GAP)
    if far.mean() > 0.25 or far.sum() > 100:  # too many to be slips
        far[:] = False
    outermost = cells[np.where(far, 0, places.prod(axis=1)).argmax()]
    area = int((np.ptp(places[~far], axis=0) + 1).prod())
    hint = f"Delete the stray cells out towards {_address(outermost)}."
    limit = max(limits.SHEET_CELLS, limits.SHEET_CELLS_PER_VALUE * len(cells))
    limits.refuse_above(limit, area, "cells in the used range of a sheet", source, hint)
    return [cells[at] for at in np.flatnonzero(far)]


def _past_a_gap(places: Array, gap: int) -> Array:
    used = np.unique(places)
    last = used[np.argmax(np.diff(used, append=np.inf) > gap)]
    return np.asarray(places > last)


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])))


def _address(cell: re.Match[bytes]) -> str:
    return (cell[2] + cell[3]).decode()
