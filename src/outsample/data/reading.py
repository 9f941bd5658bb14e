"""The way in: any source to cells, and cells to a table."""

import os
from collections.abc import Collection
from typing import Any, TypeAlias

from outsample.data.cells import RawTable
from outsample.data.kinds import typed_table
from outsample.data.memory import raw_table_of
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.picture_columns import FOLDER
from outsample.data.table import Kind, Table
from outsample.errors import InputError

Source: TypeAlias = Any  # a path, "-", a frame, an Arrow table, an array, rows, a dict of columns


def read_table(source: Source, options: ReadOptions = AS_FOUND) -> Table:
    """Read a table and judge the kind of each column.

    >>> table = read_table({"dose": ["1,5", "2,25"], "arm": ["a", "b"]})
    >>> [str(column.kind) for column in table.columns], table.values[0].tolist()
    (['number', 'category'], [1.5, 2.25])
    """
    if isinstance(source, Table):
        return source
    return typed_table(read_raw(source, options, as_text=()), options)


def with_encoders(table: Table, options: ReadOptions) -> Table:
    """A table to learn from, with its pictures and the texts of `--embed` encoded."""
    if not (options.embed or options.encoder or any(c.kind is Kind.IMAGE for c in table.columns)):
        return table
    from outsample.data.embeddings import newly_encoded

    return newly_encoded(table, options)


def label_columns(source: Source) -> tuple[str, ...]:
    """`folder`, for a folder of pictures. It says what they show, so no distance may rest on it."""
    if not isinstance(source, str | os.PathLike):
        return ()
    from outsample.data.files import pictures

    return (FOLDER,) if pictures.is_source(source) else ()


def read_raw(
    source: Source,
    options: ReadOptions = AS_FOUND,
    as_text: Collection[str] | None = None,
    every_row: bool = False,
) -> RawTable:
    """The cells of a table with at least one row.

    If `as_text` names the columns whose spelling matters, others may arrive as numbers, which is
    quicker. With `every_row`, a file keeps its totals and its rows of empty cells.
    """
    if isinstance(source, RawTable):
        return source
    if isinstance(source, str | os.PathLike):
        from outsample.data.files import read_file

        raw = read_file(os.fspath(source), options, as_text, every_row)
    else:
        raw = raw_table_of(source)
    if not raw.columns and raw.sparse is None:
        raise InputError(f"{raw.source} has no columns.", "Is it the right table?")
    if not len(raw):
        raise InputError(f"{raw.source} has no rows of data.", "Is it the right table?")
    return raw
