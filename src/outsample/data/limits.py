"""The largest input that is read. docs/tables.md states these to users."""

from outsample.errors import InputError

ROWS = 50_000_000
COLUMNS = 100_000
SPARSE_COLUMNS = 20_000_000
CELLS = 1_000_000_000
SHEET_CELLS = 20_000_000  # in the used range, unless it has at most this many for each value:
SHEET_CELLS_PER_VALUE = 20
CLASSES = 1_000
LINKED_CELLS = 100_000_000  # the rows of a graph times the classes that spread over it
CELL_BYTES = 10_000_000
UNPACKED_BYTES = 4_000_000_000
PACKING_RATIO = 500  # real tables shrink 3 to 100 times; this applies past PACKING_GRACE bytes
PACKING_GRACE = 200_000_000


def refuse_above(limit: int, count: int, what: str, source: str, hint: str) -> None:
    if count > limit:
        raise InputError(f"{source} has more than {limit:,} {what}, which is the limit.", hint)


def check_shape(rows: int, columns: int, source: str) -> None:
    refuse_above(COLUMNS, columns, "columns", source, "Is it the wrong way round, or sparse?")
    refuse_above(ROWS, rows, "rows", source, "Use a sample of its rows.")
    refuse_above(CELLS, rows * columns, "cells", source, "Use a sample of its rows.")


def check_cell(length: int, source: str) -> None:
    hint = "Look for a quotation mark that is never closed."
    refuse_above(CELL_BYTES, length, "bytes in one cell", source, hint)


def check_unpacked(unpacked: int, packed: int, source: str) -> None:
    """Refuse a file that swells far more than any real table does."""
    limit = max(PACKING_GRACE, PACKING_RATIO * packed)
    refuse_above(limit, unpacked, "bytes when unpacked", source, "If it is sound, unpack it first.")


def check_size(size: int, source: str) -> None:
    refuse_above(UNPACKED_BYTES, size, "bytes", source, "Use a sample of its rows.")
