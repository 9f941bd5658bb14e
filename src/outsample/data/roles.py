"""Columns that say something about a row other than its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable
from outsample.data.kinds import type_alone
from outsample.data.levels import read_levels
from outsample.data.memory import cells_of
from outsample.data.options import ReadOptions
from outsample.data.table import Kind
from outsample.data.words import counted
from outsample.errors import InputError
from outsample.finding import Finding


@dataclass(frozen=True, eq=False)
class Roles:
    """Names of columns. The first five may also be arrays with a value for each row."""

    group: Any = None
    time: Any = None
    weight: Any = None
    query: Any = None
    fold: Any = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()  # used as features although they look like identifiers
    by: Sequence[str] = ()  # results are broken down by these

    def __post_init__(self) -> None:
        for role in ("drop", "keep", "by"):
            given = getattr(self, role)
            names = [given] if is_name(given) else () if given is None else given
            object.__setattr__(self, role, tuple(map(str, names)))

    def given(self) -> dict[str, Any]:
        """The single-column roles that are filled."""
        roles = ("group", "time", "weight", "query", "fold")
        return {role: getattr(self, role) for role in roles if getattr(self, role) is not None}


def is_name(given: object) -> bool:
    """Whether this names a column. A frame's names may be numbers."""
    return isinstance(given, str | Integral)


NO_ROLES = Roles()


def cells_for(role: str, given: Any, raw: RawTable) -> Cells:
    """The column with this name, or the array as a column."""
    if is_name(given):
        return raw.columns[raw.position(str(given))]
    hint = "Give a column's name, or one value for each row."
    if given is None:
        raise InputError(f"no {role} was given.", hint)
    name = getattr(given, "name", None)
    cells = cells_of(name if name and isinstance(name, str) else role, given)
    if len(cells) != len(raw):
        problem = f"the {role} has {len(cells):,} values, but the table has {len(raw):,} rows."
        raise InputError(problem, hint)
    return cells


def read_role(
    role: str, cells: Cells, raw: RawTable, options: ReadOptions
) -> tuple[Array, tuple[Finding, ...]]:
    if role == "weight":
        return _read_weights(cells, raw, options)
    if role == "time":
        return _read_time(cells, raw, options)
    found = read_levels(cells, options)
    numbered = all(level.isdecimal() for level in found.levels)
    found = found.keeping(sorted(found.levels, key=float)) if numbered else found
    codes, empty = found.codes.astype(np.int64), found.codes < 0
    if role != "group" or empty.all():
        _refuse_rows(empty, f"has no {role}", cells, raw)
    if not empty.any():
        return codes, found.findings
    codes[empty] = len(found.levels)
    message = (
        f'"{cells.name}" is empty in {counted(empty.sum(), "row")}, kept together as one group.'
    )
    return codes, (*found.findings, Finding("missing_group", message, (cells.name,)))


def _read_weights(
    cells: Cells, raw: RawTable, options: ReadOptions
) -> tuple[Array, tuple[Finding, ...]]:
    typed = type_alone(cells, Kind.NUMBER, raw, options)
    _refuse_rows(~(typed.values >= 0), "is not a weight of 0 or more", cells, raw)
    if not typed.values.any():
        raise InputError(
            f'{raw.source} has a weight of zero in every row of "{cells.name}".',
            "Some must be positive.",
        )
    return typed.values, typed.findings


def _read_time(
    cells: Cells, raw: RawTable, options: ReadOptions
) -> tuple[Array, tuple[Finding, ...]]:
    typed = type_alone(cells, None, raw, options)
    if typed.values.dtype.kind != "f":
        kind = Kind.NUMBER if all(level.isdecimal() for level in typed.column.levels) else Kind.DATE
        typed = type_alone(cells, kind, raw, options)
    _refuse_rows(np.isnan(typed.values), "is not a date or a number", cells, raw)
    return typed.values, typed.findings


def _refuse_rows(bad: Array, what: str, cells: Cells, raw: RawTable) -> None:
    if bad.any():
        first = raw.row_numbers[bad.argmax()]
        problem = f'"{cells.name}" {what} in {counted(bad.sum(), "row")}, first in row {first}.'
        raise InputError(problem, "Fill in those cells, or remove the rows.")
