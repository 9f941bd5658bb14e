"""Columns whose cells are paths to pictures."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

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
UNREADABLE = "unreadable_pictures"
NAMED_FILES = 6  # enough for a finding to show that there are more


def names_a_picture(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def are_pictures(sample: Sequence[str], folder: str) -> bool:
    """Whether most of these cells lead to a picture. Names with no files are only names."""
    paths = (_path(cell, folder) for cell in sample if names_a_picture(cell))
    return 2 * sum(map(os.path.isfile, paths)) >= len(sample) > 0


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
    """A table that was written on Windows has backslashes."""
    path = os.path.join(folder, os.path.expanduser(cell))  # noqa: PTH111, PTH118
    if "\\" in cell and not os.path.exists(path):  # noqa: PTH110
        return _path(cell.replace("\\", "/"), folder)
    return path
