"""The rows that have no target. They have no say in how the labelled rows are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable
from outsample.data.features import Features
from outsample.data.grams import Grams
from outsample.data.levels import Lookup
from outsample.data.options import ReadOptions
from outsample.data.roles import read_time
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind, Table
from outsample.data.words import means_missing

COMPARED_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """Groups, queries and folds have the labelled rows' codes, or -1 for a new one."""

    table: Table  # the dataset's columns, read as new rows are: identifiers are not read
    raw: RawTable  # every column of the source, as it came
    groups: Array | None = None
    queries: Array | None = None
    folds: Array | None = None
    time: Array | None = None  # NaN where there is none
    # For columns that are the same in every labelled row: the share of these rows that differ.
    departures: Mapping[str, float] = field(default_factory=dict)
    grams: Mapping[str, Grams] = field(default_factory=dict)  # of each text column

    def __len__(self) -> int:
        return len(self.table)

    @property
    def row_numbers(self) -> Array:
        return self.table.row_numbers

    def features(self, rows: Array, counting_all: bool = False) -> Features:
        """Of these rows. Once the terms of all the rows are counted, none is counted again."""
        features = self.table.take(rows).features()
        whole = [self.grams[name] for name in features.names.texts]
        if not counting_all and not all(each.is_counted for each in whole):
            return features
        grams = tuple(each.take(rows) for each in whole)
        return replace(features, texts=tuple(each.text for each in grams), grams=grams)


def read_unlabelled(
    schema: Schema,
    whole: RawTable,
    roles: Mapping[str, Cells],
    codes: Mapping[str, Array | None],
    labelled: Array,
    rows: Array,
    options: ReadOptions,
) -> Unlabelled | None:
    """`roles` are columns of the whole table, and `codes` what the `labelled` rows have in them.

    Nothing can be predicted for a row that lacks its exposure, so it is not kept.
    """
    for column in (column for column in schema.columns if column.exposure):
        rows = rows[_read_as(column, roles["exposure"], whole, rows, options) >= 0]
    if not len(rows):
        return None
    raw = replace(whole.take(rows), findings=(), uncut=(), closing_rows=0)
    groups, queries, folds = (
        None if (known := codes[role]) is None else _same_codes(roles[role], labelled, known, rows)
        for role in ("group", "query", "fold")
    )
    time = None
    if "time" in roles:
        numbered = replace(raw, row_numbers=whole.row_numbers[labelled])
        column = read_time(roles["time"].take(labelled), numbered, options).column
        time = _read_as(column, roles["time"], whole, rows, options)
    table = schema.read(raw, options)
    constants = {column.name for column in schema.columns if column.kind is Kind.CONSTANT}
    some = rows[:: len(rows) // COMPARED_ROWS + 1]
    departures = {
        cells.name: share
        for cells in whole.columns
        if cells.name in constants and (share := _departure(cells, labelled[0], some, options))
    }
    columns = zip(table.columns, table.values, strict=True)
    grams = {column.name: Grams(text) for column, text in columns if column.kind is Kind.TEXT}
    return Unlabelled(table, raw, groups, queries, folds, time, departures, grams)


def _departure(cells: Cells, example: int, rows: Array, options: ReadOptions) -> float:
    """The share of `rows` that have another value than the example. A gap is no value."""
    spellings, codes = cells.take(np.r_[example, rows]).spellings()
    filled = np.array([*(not means_missing(cell, options.missing) for cell in spellings), False])
    if len(spellings) < 2 or not filled[codes[0]]:
        return 0.0
    lookup = Lookup([spellings[codes[0]].strip()])
    differs = filled & np.array([*(lookup.find(cell) < 0 for cell in spellings), False])
    return float(differs[codes[1:]].mean())


def _read_as(
    column: Column, cells: Cells, whole: RawTable, rows: Array, options: ReadOptions
) -> Array:
    alone = replace(whole, columns=(cells,), sparse=None, named=True).take(rows)
    return Schema((column,)).read(alone, options).values[0]


def _same_codes(cells: Cells, labelled: Array, codes: Array, rows: Array) -> Array:
    """For each of `rows`, the code of the labelled rows whose cell is the same."""
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = labelled
    levels, places = cells.take(examples).spellings()
    by_place = np.full(len(levels) + 1, -1)  # the last is for an empty cell
    by_place[places] = np.arange(len(examples))
    lookup = Lookup([level.strip() for level in levels])
    spellings, at = cells.take(rows).spellings()
    found = [by_place[place] if (place := lookup.find(cell)) >= 0 else -1 for cell in spellings]
    return np.array([*found, by_place[-1]], np.int64)[at]
