"""From a table's typed columns to the features that learners see, as in `Table.features`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.data.levels import Lookup
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind
from outsample.data.words import NO, YES, missing_codes
from outsample.errors import InputError
from outsample.exporting.graph import (
    Input,
    Value,
    apply,
    finite,
    floor,
    join,
    lookup,
    where,
)
from outsample.model.columns import objection_to_export

MANY_LEVELS = 1_000  # with more, each has only its own spelling


@dataclass(frozen=True)
class Block:
    """`Features` in a graph. A category's gap has the code after its last level's."""

    names: Names
    numbers: Value
    codes: tuple[Value, ...]

    def every_code(self, category: int) -> Array:
        """Its codes as `Features` has them, in the order of ours. A function of them is a table."""
        return np.array([*range(len(self.names.levels[category])), -1])

    def by_level(self, category: int, table: Array) -> Value:
        return lookup(self.codes[category], table)


LINKED = (
    "a model that reads links cannot be exported.",
    "It needs its graph: use `outsample predict`.",
)


def inputs_of(schema: Schema) -> tuple[Input, ...]:
    """One for each column that the model reads."""
    if "id" in schema.role_names:
        raise InputError(*LINKED)
    columns = [column for column in schema.columns if column.is_feature]
    if objection := objection_to_export(columns, schema.sparse_width > 0):
        raise InputError(*objection)
    return tuple(Input(1, (), column, _spellings(column, schema.missing)) for column in columns)


def features_of(inputs: Sequence[Input], schema: Schema) -> Block:
    numbers = [each for each in inputs if each.column.kind is not Kind.CATEGORY]
    cells = finite(join(numbers))
    plain = np.array([each.column.kind is Kind.NUMBER for each in numbers])
    for code in missing_codes(schema.missing):
        cells = where(apply("=", cells, np.where(plain, code, np.nan)), np.nan, cells)
    if not plain.all():
        cells = join(
            cells[at] if plain[at] else _date_parts(each.column, cells[at])
            for at, each in enumerate(numbers)
        )
    codes = tuple(each for each in inputs if each.column.kind is Kind.CATEGORY)
    return Block(schema.feature_names(), cells, codes)


def _spellings(column: Column, missing: Sequence[str]) -> dict[str, int]:
    """Each level, and the other ways that a database or a cast is likely to write it."""
    find = Lookup(column.levels, column.label_codes).find
    cells = list(column.levels)
    if 0 < len(cells) <= MANY_LEVELS:
        cells += [*column.label_codes, *sorted(YES | NO), "0", "1"]
        cells += [unicodedata.normalize("NFD", cell) for cell in cells]
        cells += [cell.lstrip("0") for cell in cells if cell.isdigit()]
        cells += [cell + ".0" for cell in cells if cell.lstrip("-").isdigit()]
        cells += [case(cell) for cell in cells for case in (str.lower, str.upper, str.title)]
    return {cell: code for cell in cells if cell not in missing and (code := find(cell)) >= 0}


def _date_parts(column: Column, days: Value) -> Value:
    if column.direction:
        return days
    whole = floor(days)
    parts = [days, _month(whole), _remainder(whole + 3, 7)]
    if column.timed:
        parts.append(_rounded((days - whole) * 86_400) / 3_600)
    return join(parts)


def _month(days: Value) -> Value:
    """The calendar repeats every 400 years. Years start in March here, so leap days come last."""
    day = _remainder(days + 719_468, 146_097)
    year = floor((day - floor(day / 1_460) + floor(day / 36_524) - floor(day / 146_096)) / 365)
    in_year = day - (year * 365 + floor(year / 4) - floor(year / 100))
    return _remainder(floor((in_year * 5 + 2) / 153) + 2, 12) + 1


def _remainder(whole: Value, divisor: int) -> Value:
    return whole - floor(whole / divisor) * divisor


def _rounded(value: Value) -> Value:
    """A half goes to the even side, as in NumPy."""
    up = floor(value + 0.5)
    return where(apply("=", up - value, 0.5), floor(up / 2) * 2, up)
