"""A fair sample of a table of any length, from one pass in bounded memory."""

import os
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data import files
from outsample.data.cells import Cells, RawTable
from outsample.data.files.margins import without_margins
from outsample.data.indexes import check_numbered_columns
from outsample.data.lazy_polars import pl
from outsample.data.options import ReadOptions
from outsample.data.reading import Source, read_raw
from outsample.data.schema import Schema
from outsample.errors import InputError
from outsample.finding import added_up

MOST_ROWS, MOST_CELLS = 200_000, 5_000_000
FEWEST_ROWS = 2_000  # however wide the table is


def read_sample(source: Source, schema: Schema, options: ReadOptions) -> tuple[RawTable, int]:
    """The sample, in the table's order, and the number of rows in all. Queries stay whole."""
    random = np.random.default_rng(0)
    kept: RawTable | None = None
    keys, cutoff, total = np.empty(0), 1.0, 0
    for raw in map(schema.named, _batches(source, schema, options)):
        total += len(raw)
        drawn = _keys(raw, schema, random)
        keys = np.r_[keys, drawn[drawn <= cutoff]]
        raw = _rows_of(raw, drawn <= cutoff)
        kept = raw if kept is None else _stacked(kept, raw)
        most = max(FEWEST_ROWS, min(MOST_ROWS, MOST_CELLS // max(1, len(raw.columns))))
        if len(keys) > most:
            cutoff = np.partition(keys, most - 1)[most - 1]
            kept, keys = _rows_of(kept, keys <= cutoff), keys[keys <= cutoff]
    if kept is None:
        problem = f"{files.name_of(os.fspath(source))} has no rows of data."
        raise InputError(problem, "Is it the right table?")
    return kept, total


def _batches(source: Source, schema: Schema, options: ReadOptions) -> Iterator[RawTable]:
    if not isinstance(source, str | os.PathLike):
        check_numbered_columns(source, [column.name for column in schema.columns])
        yield read_raw(source, options)
        return
    for raw in files.read_batches(os.fspath(source), options):
        raw = _rows_of(raw, np.arange(len(raw)) < len(raw) - raw.closing_rows)
        if len(raw) and len(raw := without_margins(raw, options)):
            yield replace(raw, closing_rows=0)


def _keys(raw: RawTable, schema: Schema, random: np.random.Generator) -> Array:
    """The rows with the smallest keys are kept."""
    query = schema.role_names.get("query")
    if query is None or (cells := schema.find(query, raw)) is None:
        return random.random(len(raw))
    return np.asarray(cells.text().hash().to_numpy() / 2.0**64)


def _rows_of(raw: RawTable, wanted: Array) -> RawTable:
    return raw if wanted.all() else replace(raw.take(np.flatnonzero(wanted)), uncut=())


def _stacked(first: RawTable, second: RawTable) -> RawTable:
    return replace(
        first,
        columns=tuple(map(_joined, first.columns, second.columns)),
        row_numbers=np.r_[first.row_numbers, second.row_numbers],
        findings=tuple(added_up([*first.findings, *second.findings])),
        matrix=None,
        original=None,
        uncut=(),
    )


def _joined(*parts: Cells) -> Cells:
    """As text, if their types differ, which they may in JSON."""
    first, second = parts
    if first.is_text or second.is_text or first.is_date != second.is_date:
        return replace(first, values=pl.concat([cells.text() for cells in parts]), utc_offsets=None)
    offsets = [cells.utc_offsets for cells in parts if cells.utc_offsets is not None]
    return replace(
        first,
        values=np.concatenate([first.values, second.values]),
        utc_offsets=np.concatenate(offsets) if len(offsets) == len(parts) else None,
    )
