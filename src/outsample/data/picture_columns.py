"""Columns whose cells are paths to pictures."""

import os
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal
from urllib.parse import unquote

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, listed
from outsample.data.options import ReadOptions
from outsample.data.table import Kind, Table
from outsample.data.words import means_missing
from outsample.finding import Finding, Tally

# HEIC cannot be opened, but such a file should be named as unreadable, and not passed over.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"),
    *(".avif", ".ppm", ".pgm", ".pbm", ".jp2", ".heic", ".heif"),
)
COLUMNS = IMAGE, FOLDER = "image", "folder"  # of a folder of pictures
UNREADABLE, SPLIT_FOLDERS = "unreadable_pictures", "split_folders"
NAMED_FILES = 6  # enough for a finding to show that there are more
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


def names_a_picture(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def are_pictures(sample: Sequence[str], folder: str) -> bool:
    """Whether most of these cells lead to a picture. Names with no files are only names."""
    paths = (_path(cell, folder) for cell in sample if names_a_picture(cell))
    return 2 * sum(map(os.path.isfile, paths)) >= len(sample) > 0


def absent_pictures(name: str, sample: Sequence[str], folder: str) -> list[Finding]:
    """For a column that is not read as pictures, though most of its cells name one."""
    names = [cell for cell in sample if names_a_picture(cell)]
    lost = [path for cell in names if not os.path.isfile(path := _path(cell, folder))]  # noqa: PTH113
    if not lost or 2 * len(names) < len(sample):
        return []
    message = (
        f'"{name}" names pictures, but they are not used, as most are not found. A path must be '
        "a full one, or start from the table's folder, and nothing is downloaded. "
        f'There is no file at: "{lost[0]}".'
    )
    return [Finding("absent_pictures", message, (name,))]


def read_paths(cells: Cells, folder: str, options: ReadOptions) -> Array:
    """Each as it is opened from the current folder, or "" for a gap."""
    texts = (
        (cell or "").strip() for cell in listed(cells.values if cells.is_text else cells.text())
    )
    paths = ["" if means_missing(t, options.missing) else _path(t, folder) for t in texts]
    return np.array(paths, object)


def checked(table: Table) -> tuple[Table, dict[str, str]]:
    """With the files missing that cannot be read, and why each cannot. Nothing is encoded."""
    reasons: dict[str, str] = {}
    for at in (at for at, column in enumerate(table.columns) if column.kind is Kind.IMAGE):
        from outsample.encoders import pictures

        counts, failures = Counter(filter(None, table.values[at])), {}
        for path in counts:
            try:
                pictures.check(path)
            except pictures.UnreadableError as error:
                failures[path] = str(error)
        kept = np.array(["" if path in failures else path for path in table.values[at]], object)
        findings = (*table.findings, *unreadable(table.names[at], failures, counts))
        table = replace(table.with_values(at, kept), findings=findings)
        reasons |= failures
    return table, reasons


def unreadable(name: str, reasons: Mapping[str, str], counts: Mapping[str, int]) -> list[Finding]:
    if not reasons:
        return []
    wording = f'"{name}" counts as missing in {{count}}, whose file cannot be read: {{examples}}.'
    examples = tuple(f'"{path}" ({reasons[path]})' for path in sorted(reasons)[:NAMED_FILES])
    tally = Tally(wording, sum(counts[path] for path in reasons), "row", examples)
    return [tally.finding(UNREADABLE, (name,))]


def _path(cell: str, folder: str) -> str:
    """Windows writes backslashes, and macOS may write an accent apart from its letter."""
    if cell.startswith("file:///"):
        cell = unquote(cell.removeprefix("file:///" if os.name == "nt" else "file://"))
    elif "://" in cell:
        return cell
    slashed = cell.replace("\\", "/")
    spellings = (cell, slashed, *(unicodedata.normalize(form, slashed) for form in _FORMS))
    paths = [os.path.join(folder, os.path.expanduser(s)) for s in dict.fromkeys(spellings)]  # noqa: PTH111, PTH118
    return next(filter(os.path.exists, paths), paths[cell != slashed])
