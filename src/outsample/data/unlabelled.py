"""The rows that have no target. They have no say in how the labelled rows are read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable
from outsample.data.levels import Lookup
from outsample.data.options import ReadOptions
from outsample.data.roles import read_time
from outsample.data.schema import Schema
from outsample.data.table import Table


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """Groups and folds have the labelled rows' codes, or -1 for one that no labelled row has."""

    table: Table  # the dataset's columns, read as new rows are: identifiers are not read
    raw: RawTable  # every column of the source, as it came
    groups: Array | None = None
    folds: Array | None = None
    time: Array | None = None  # NaN where there is none

    def __len__(self) -> int:
        return len(self.table)

    @property
    def row_numbers(self) -> Array:
        return self.table.row_numbers


def read_unlabelled(
    schema: Schema,
    whole: RawTable,
    roles: Mapping[str, Cells],
    codes: Mapping[str, Array | None],
    labelled: Array,
    rows: Array,
    options: ReadOptions,
) -> Unlabelled:
    """`roles` are columns of the whole table, and `codes` the `labelled` rows' groups and folds."""
    raw = replace(whole.take(rows), findings=(), uncut=(), closing_rows=0)
    groups, folds = (
        None if (known := codes[role]) is None else _same_codes(roles[role], labelled, known, rows)
        for role in ("group", "fold")
    )
    time = None
    if "time" in roles:
        numbered = replace(raw, row_numbers=whole.row_numbers[labelled])
        column = read_time(roles["time"].take(labelled), numbered, options).column
        alone = replace(raw, columns=(roles["time"].take(rows),), sparse=None, named=True)
        time = Schema((column,)).read(alone, options).values[0]
    return Unlabelled(schema.read(raw, options), raw, groups, folds, time)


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
