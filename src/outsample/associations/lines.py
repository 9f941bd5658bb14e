"""One basket to a line: telling that from a table, and splitting it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from outsample.data.names import tidy
from outsample.errors import InputError

HEAD_LINES = 500
_SEPARATORS = "\t;|,"
_SLOT = re.compile(r"(item|product|article|column|col|v|x)?(\(s\))?[ _.]*\d*", re.IGNORECASE)


def separator_of(lines: Sequence[str]) -> str:
    """The mark on the most lines. Only numbers are split at spaces, which names may hold."""
    counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    if counts[best]:
        return best
    return " " if all(re.fullmatch(r"[\d\s]*", line) for line in lines) else ","


def split_lines(text: str, separator: str, source: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        problem = f"line {reader.line_num} of {source} cannot be read: {error}."
        raise InputError(problem, "Look for a quotation mark that is never closed.") from error


def are_baskets(rows: Sequence[Sequence[str]]) -> bool:
    """Whether rows vary in length and hold the same things in any place. Few such have gaps."""
    filled = [[tidy(cell) for cell in row] for row in rows]
    packed = [[cell for cell in row if cell] for row in filled]
    lengths = Counter(len(row) for row in packed if row)
    if len(lengths) < 2 or max(lengths.values()) > 0.9 * lengths.total():
        return False
    repeating = sum(len(set(row)) < len(row) for row in packed)  # as flags and answers do
    moving = {row[0] for row in packed if row} & {cell for row in packed for cell in row[1:]}
    if repeating >= len(packed) / 2:
        return False
    if any(row[: len(cells)] != cells for row, cells in zip(filled, packed, strict=True)):
        return are_ragged(rows) and bool(moving)
    return len({len(row) for row in rows if row}) > 2 or bool(moving)


def are_ragged(rows: Sequence[Sequence[str]]) -> bool:
    """Whether no one length is that of most rows, as it is in a table with titles or notes."""
    lengths = Counter(len(row) for row in rows if row)
    return len(lengths) > 2 and max(lengths.values()) <= lengths.total() / 2


def has_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is such as item1, item2, item3, and none of those comes again."""
    cells = {tidy(cell) for cell in rows[0]}
    slots = all(cell and _SLOT.fullmatch(cell) and not cell.isdecimal() for cell in cells)
    return bool(cells) and slots and cells.isdisjoint(tidy(c) for row in rows[1:] for c in row)
