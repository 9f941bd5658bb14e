"""Columns that say something about a row other than its features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable
from outsample.data.kinds import Typed, type_alone
from outsample.data.levels import read_levels
from outsample.data.memory import cells_of
from outsample.data.options import ReadOptions
from outsample.data.table import NO_EXPOSURE, Kind, refuse_rows
from outsample.data.words import counted
from outsample.errors import InputError
from outsample.finding import Finding

_IMPLIED_TASKS = {"query": "rank", "exposure": "regress", "follow_up": "classify"}
_PURPOSES = {"--query": "a ranking", "--exposure": "a count or amount", "--follow-up": "an event"}


@dataclass(frozen=True, eq=False)
class Roles:
    """Names of columns. The first six may also be arrays with a value for each row."""

    group: Any = None
    time: Any = None
    weight: Any = None
    query: Any = None
    fold: Any = None
    follow_up: Any = None  # the time of the event, or else that at which the row was last seen
    horizon: float | None = None  # goes with that: the time by which the risk is wanted
    exposure: Any = None
    id: Any = None  # what links call each row
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()  # used as features although they look like identifiers
    by: Sequence[str] = ()  # results are broken down by these

    def __post_init__(self) -> None:
        for role in ("increasing", "decreasing", "drop", "keep", "by"):
            given = getattr(self, role)
            names = [given] if is_name(given) else () if given is None else given
            object.__setattr__(self, role, tuple(map(str, names)))
        if (self.follow_up is None) != (self.horizon is None):
            raise InputError(
                "--follow-up COL and --horizon T go together.",
                "The model gives the risk of the event by time T, in COL's unit: for five years "
                "in months, --horizon 60.",
            )
        horizon = self.horizon
        if horizon is not None and not (isinstance(horizon, Real) and 0 < horizon < math.inf):
            hint = "Give a number above 0, in the unit of the follow-up column."
            raise InputError(f"--horizon cannot be {horizon}.", hint)
        for role in ("exposure", "id"):
            if (given := getattr(self, role)) is not None and not is_name(given):
                hint = "Put it in the table, since new rows need it too."
                raise InputError(f"the {role} must be the name of a column.", hint)

    def task(self, asked: str | None) -> str | None:
        """The task that was asked for, or that a role implies."""
        options = {} if asked is None else {f"--task {asked}": asked}
        for role, task in _IMPLIED_TASKS.items():
            if getattr(self, role) is not None and not (role == "query" and asked):
                options[f"--{role.replace('_', '-')}"] = task
        if len(set(options.values())) > 1:
            first = next(iter(options))
            last = next(option for option, task in options.items() if task != options[first])
            hint = f"{last} is for {_PURPOSES[last]}. Leave one of them out."
            raise InputError(f"{last} does not go with {first}.", hint)
        return next(iter(options.values()), None)

    def given(self) -> dict[str, Any]:
        """The single-column roles that are filled."""
        roles = ("group", "time", "weight", "query", "fold", "follow_up", "exposure", "id")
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
    if role == "exposure":
        typed = type_alone(cells, Kind.NUMBER, raw, options)
        refuse_rows(~(typed.values >= 0), NO_EXPOSURE, cells.name, raw.row_numbers)
        return typed.values, typed.findings
    if role == "follow_up":
        typed = type_alone(cells, Kind.NUMBER, raw, options)
        refuse_rows(typed.values < 0, "is a negative time", cells.name, raw.row_numbers)
        return typed.values, typed.findings
    if role == "time":
        typed = read_time(cells, raw, options)
        return typed.values, typed.findings
    found = read_levels(cells, options)
    numbered = all(level.isdecimal() for level in found.levels)
    found = found.keeping(sorted(found.levels, key=float)) if numbered else found
    codes, empty = found.codes.astype(np.int64), found.codes < 0
    if role != "group" or empty.all():
        refuse_rows(empty, f"has no {role}", cells.name, raw.row_numbers)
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
    refuse_rows(~(typed.values >= 0), "is not a weight of 0 or more", cells.name, raw.row_numbers)
    if not typed.values.any():
        raise InputError(
            f'{raw.source} has a weight of zero in every row of "{cells.name}".',
            "Some must be positive.",
        )
    return typed.values, typed.findings


def read_time(cells: Cells, raw: RawTable, options: ReadOptions) -> Typed:
    """Dates or numbers, with no gap."""
    typed = type_time(cells, raw, options)
    refuse_rows(np.isnan(typed.values), "is not a date or a number", cells.name, raw.row_numbers)
    return typed


def type_time(cells: Cells, raw: RawTable, options: ReadOptions) -> Typed:
    """Dates or numbers, with NaN for a cell that is neither."""
    typed = type_alone(cells, None, raw, options)
    if typed.values.dtype.kind != "f":
        kind = Kind.NUMBER if all(level.isdecimal() for level in typed.column.levels) else Kind.DATE
        typed = type_alone(cells, kind, raw, options)
    return typed
