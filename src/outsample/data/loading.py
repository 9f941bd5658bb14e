"""From a table and its roles to a `Dataset`, for training or for testing."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data import sparse
from outsample.data.cells import Cells, RawTable
from outsample.data.constraints import check_amounts, constrained
from outsample.data.dataset import FEWEST_ROWS, ROLE_FIELDS, Dataset
from outsample.data.follow_up import by_horizon, check_event
from outsample.data.indexes import check_indexes, check_numbered_columns, row_labels
from outsample.data.kinds import typed_table
from outsample.data.links.rows import LinkedRows
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.picture_columns import COLUMNS, SPLIT_FOLDERS, UNREADABLE
from outsample.data.reading import Source, read_raw, with_encoders
from outsample.data.roles import NO_ROLES, Roles, cells_for, is_name, read_role
from outsample.data.schema import Schema
from outsample.data.table import Kind, Table
from outsample.data.target import Outcomes, read_outcomes, read_target
from outsample.data.unlabelled import read_unlabelled
from outsample.data.words import counted, quoted
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.numerals import number

WIDEST_TARGET = 1e60  # an interval for squared error takes fourth powers
_ALSO_FEATURES = ("time", "exposure")
_NOTHING = {"weight": "a weight of 0", "exposure": "an exposure of 0"}  # such rows are left out


def load_dataset(
    source: Source,
    target: Any,
    *,
    task: str | None = None,
    positive: object = None,
    roles: Roles = NO_ROLES,
    options: ReadOptions = AS_FOUND,
) -> Dataset:
    """Read a table for training. `target` is a column's name, or an array beside the table."""
    given = {"target": target, **roles.given()}
    check_indexes(table=source, **given)
    named = {role: str(name) for role, name in given.items() if is_name(name)}
    whole = sparse.settled(read_raw(source, options, as_text=[*named.values()]))
    places = _distinct_places(named, whole)
    cells = {role: cells_for(role, column, whole) for role, column in given.items()}
    read = read_target(whole, cells["target"], roles.task(task), positive, options)
    outcomes, raw, columns = _usable(read, whole, cells, positive, options)
    if task is None and columns.keys() & {"exposure", "follow_up"}:  # nothing may overrule it
        outcomes = replace(outcomes, target=replace(outcomes.target, reason=""))
    _check_target(outcomes, raw.source)
    if roles.exposure is not None:
        check_amounts(outcomes, raw)
        options = replace(options, kinds={**options.kinds, columns["exposure"].name: Kind.NUMBER})

    unused = {place for role, place in places.items() if role not in _ALSO_FEATURES}
    unused |= {raw.position(name) for name in roles.drop}
    by = by_columns(raw, roles.by, options)
    table = constrained(_features(raw, unused, roles, options), roles, outcomes.target, raw)
    table = with_encoders(table, options)
    dataset = replace(
        _assemble(table, outcomes, raw, columns, options),
        by=by,
        role_names={role: raw.names[place] for role, place in places.items() if role != "target"},
        source_names=() if raw.named else raw.names,
        source_rows=int(whole.row_numbers[-1]),
        index=row_labels(source),
        raw=None if roles.id is None else whole,
    )
    if not read.known.all():
        rows = whole.row_numbers.searchsorted(raw.row_numbers), np.flatnonzero(~read.known)
        codes = {"group": dataset.groups, "query": dataset.queries, "fold": dataset.folds}
        others = read_unlabelled(dataset.schema, whole, cells, codes, *rows, options)
        unread = [f for f in others.table.findings if f.code == UNREADABLE] if others else []
        if lacking := len(rows[1]) - len(others or ()):
            message = f"Of the rows with no target, {lacking:,} cannot be predicted: no exposure."
            unread.append(Finding("unlabelled_not_predicted", message))
        dataset = replace(dataset, unlabelled=others, findings=(*dataset.findings, *unread))
    if roles.horizon is None:
        return dataset
    check_event(dataset.target, named=positive is not None)
    dataset = _at_horizon(dataset, roles.horizon, columns["follow_up"], raw, options)
    if not np.any(dataset.y == dataset.target.positive):
        problem = f"no row has the event by the horizon of {number(roles.horizon)}."
        hint = "Check --positive and the horizon's unit. A typed duration is read in seconds."
        raise InputError(problem, hint)
    _check_target(Outcomes(dataset.target, dataset.y), raw.source)
    return dataset


def read_labelled(
    schema: Schema,
    source: Source,
    options: ReadOptions = AS_FOUND,
    target: Any = None,
    by: Sequence[str] = (),
    linked: LinkedRows | None = None,
) -> Dataset:
    """New rows with their target: the column of the same name, unless `target` gives another.

    A label that training never saw gets a code from `len(labels)` up, and the dataset's own
    target lists it. The training table's weight, group and query columns are read if present,
    and so are its `by` columns unless others are named. Its follow-up column must be there.
    """
    assert schema.target is not None
    options = schema.reading(options)
    check_indexes(table=source, target=target)
    check_numbered_columns(source, [column.name for column in schema.columns])
    raw = schema.named(read_raw(source, options))
    columns = {"target": cells_for("target", schema.target.name if target is None else target, raw)}
    for role, name in schema.role_names.items():
        if role not in ("fold", "time") and (cells := schema.find(name, raw)) is not None:
            columns[role] = cells
    if (horizon := schema.target.horizon) is not None and "follow_up" not in columns:
        times = schema.role_names.get("follow_up")
        raise InputError(
            f"{raw.source} has no follow-up times, to tell who had the event by {number(horizon)}.",
            f'Add "{times}" to it.' if times else "Run the study with follow_up naming a column.",
        )
    outcomes = read_outcomes(schema.target, columns["target"], options)
    rows, notes = _rows_to_use(outcomes, raw, columns, options)
    notes += _lacking_roles(schema, columns)
    if linked:
        rows, trained = linked.unseen(schema, raw, rows)
        notes += trained
    raw = (raw.take(rows) if len(rows) < len(raw) else raw).noting(*notes)
    columns = {role: cells.take(rows) for role, cells in columns.items()}
    outcomes = replace(outcomes, y=outcomes.y[rows])
    table = linked.read(schema, raw, options) if linked else schema.read(raw, options)
    dataset = _assemble(table, outcomes, raw, columns, options)
    present = (cells.name for name in schema.by_names if (cells := schema.find(name, raw)))
    levels = by_columns(raw, by or [*present], options)
    dataset = replace(
        dataset, by=levels, role_names=schema.role_names, source_names=schema.source_names
    )
    if horizon is None:
        return dataset
    check_event(dataset.target, named=True)
    return _at_horizon(dataset, horizon, columns["follow_up"], raw, options)


def _lacking_roles(schema: Schema, columns: Mapping[str, Cells]) -> list[Finding]:
    """Without the study's weights or groups, the figures or their intervals mean something else."""
    effects = {"weight": "every row counts the same", "group": "the rows count as independent"}
    return [
        Finding("missing_role", f'These rows lack the {role} column "{name}", so {effects[role]}.')
        for role, name in schema.role_names.items()
        if role in effects and role not in columns
    ]


def by_columns(raw: RawTable, names: Sequence[str], options: ReadOptions) -> Table | None:
    """The columns that results are broken down by, if any are named."""
    places = [*dict.fromkeys(raw.position(name) for name in names)]
    return _typed(replace(raw, sparse=None, findings=()), places, options) if places else None


def _at_horizon(
    dataset: Dataset, horizon: float, cells: Cells, raw: RawTable, options: ReadOptions
) -> Dataset:
    """The rows whose outcome by the horizon is known, weighted to stand for the others too."""
    times, notes = read_role("follow_up", cells, raw, options)
    roles = {role: getattr(dataset, name) for role, name in ROLE_FIELDS.items()}
    seen = by_horizon(Outcomes(dataset.target, dataset.y), cells.name, times, horizon, roles)
    findings = (*dataset.findings, *notes, *seen.outcomes.findings)
    known = replace(dataset, target=seen.outcomes.target, y=seen.outcomes.y, findings=findings)
    known = known.take(seen.known)
    if seen.follow_up is None:
        return known
    weights, censored = seen.follow_up.censoring_weights(), dataset.table.take(seen.censored)
    return replace(known, follow_up=seen.follow_up, weights=weights, censored=censored)


def _distinct_places(named: dict[str, str], raw: RawTable) -> dict[str, int]:
    places = {role: raw.position(name) for role, name in named.items()}
    for role, place in places.items():
        if role != "target" and place == places.get("target"):
            _refuse_two_roles(raw.names[place], "target", role)
    for role, other in itertools.product(("follow_up", "exposure"), places):
        if role != other and places.get(role) == places[other]:
            _refuse_two_roles(raw.names[places[role]], role, other)
    return places


def _refuse_two_roles(name: str, first: str, second: str) -> None:
    first, second = (role.replace("_", "-") for role in (first, second))
    problem = f'"{name}" cannot be both the {first} and the {second}.'
    raise InputError(problem, f"Name another column for the {second}.")


def usable_rows(
    raw: RawTable,
    columns: dict[str, Cells],
    task: str | None,
    positive: object,
    options: ReadOptions,
) -> tuple[Outcomes, RawTable, dict[str, Cells]]:
    """Rows that are left out take no part in judging kinds, levels or classes."""
    outcomes = read_target(raw, columns["target"], task, positive, options)
    return _usable(outcomes, raw, columns, positive, options)


def _usable(
    outcomes: Outcomes,
    raw: RawTable,
    columns: dict[str, Cells],
    positive: object,
    options: ReadOptions,
) -> tuple[Outcomes, RawTable, dict[str, Cells]]:
    rows, notes = _rows_to_use(outcomes, raw, columns, options)
    if len(rows) == len(raw):
        return outcomes, raw, columns
    raw = raw.take(rows).noting(*notes)
    columns = {role: cells.take(rows) for role, cells in columns.items()}
    target, y = outcomes.target, outcomes.y[rows]
    if target.labels and len(np.unique(y)) < len(target.labels):
        again = read_target(raw, columns["target"], target.task, positive, options)
        target, y = replace(again.target, reason=target.reason), again.y
    return Outcomes(target, y, outcomes.findings), raw, columns


def _rows_to_use(
    outcomes: Outcomes, raw: RawTable, columns: dict[str, Cells], options: ReadOptions
) -> tuple[Array, list[Finding]]:
    name = outcomes.target.name
    rows, notes = np.flatnonzero(outcomes.known), []
    if not len(rows):
        hint = "Is it the right column?"
        if raw.names == COLUMNS:
            hint = f"Put the pictures of {raw.source} in one subfolder for each class."
        raise InputError(f'the target "{name}" has nothing in it.', hint)
    for each in raw.findings:
        if each.code == SPLIT_FOLDERS and name in each.columns:
            hint = "Name the folder just above the classes. Another such can be given to --test."
            raise InputError(f"in {raw.source}, {each.message}", hint)
    if len(rows) < len(raw):
        message = f'Left out {counted(len(raw) - len(rows), "row")} with no target ("{name}").'
        notes.append(Finding("missing_target", message, (name,)))
    for role in filter(columns.__contains__, _NOTHING):
        cells = columns[role].take(rows)
        numbered = replace(raw, row_numbers=raw.row_numbers[rows])
        zero = read_role(role, cells, numbered, options)[0] == 0
        if zero.any():
            message = f"Left out {counted(zero.sum(), 'row')} with {_NOTHING[role]}."
            notes.append(Finding(f"zero_{role}", message, (cells.name,)))
        if zero.all():
            raise InputError(
                f'every row has {_NOTHING[role]} in "{cells.name}".', "Is it the right column?"
            )
        rows = rows[~zero]
    return rows, notes


def _check_target(outcomes: Outcomes, source: str) -> None:
    target, y = outcomes.target, outcomes.y
    if len(y) < FEWEST_ROWS:
        raise InputError(
            f"{source} has too few rows: {counted(len(y), 'sample')} with a target.",
            f"Judging a model on rows that it has not seen takes at least {FEWEST_ROWS}.",
        )
    if target.labels and y.min() == y.max():
        problem = f'the target "{target.name}" has only one class, {quoted([target.labels[y[0]]])}.'
        notes = " ".join(finding.message for finding in outcomes.findings)
        raise InputError(problem, notes or "A model needs rows of at least two classes.")
    if y.min() == y.max():
        raise InputError(
            f'the target "{target.name}" is {number(y[0])} in every row.', "Is it the right column?"
        )
    if not 1 / WIDEST_TARGET < float(y.max()) - float(y.min()) < WIDEST_TARGET:
        raise InputError(
            f'the target "{target.name}" runs from {number(y.min())} to {number(y.max())}, '
            "so its errors cannot be squared.",
            "Rescale it, or use --missing if such a value stands for a gap.",
        )
    if len(target.labels) == len(y):
        problem = f'every row has a different "{target.name}", so there are no classes to learn.'
        raise InputError(problem, "Is it the right column? For a quantity, use --task regress.")


def _typed(raw: RawTable, places: list[int], options: ReadOptions) -> Table:
    kinds = {raw.position(name): kind for name, kind in options.kinds.items()}
    asked = {raw.names[place]: kinds[place] for place in kinds.keys() & set(places)}
    return typed_table(raw.select(places), replace(options, kinds=asked))


def _features(raw: RawTable, unused: set[int], roles: Roles, options: ReadOptions) -> Table:
    table = _typed(raw, [p for p in range(len(raw.columns)) if p not in unused], options)
    table = table.keeping({raw.names[raw.position(name)] for name in roles.keep})
    only_names = all(column.kind is Kind.IDENTIFIER for column in table.columns)
    if table.sparse is None and roles.id is None and only_names:
        hint = f"{quoted(table.names)} only names the rows; --keep or --kind overrules that."
        problem = f"{raw.source} has no column left to predict from."
        raise InputError(problem, hint if table.columns else "It needs one besides the target.")
    return table


def _assemble(
    table: Table, outcomes: Outcomes, raw: RawTable, columns: dict[str, Cells], options: ReadOptions
) -> Dataset:
    findings = [*table.findings, *outcomes.findings]
    arrays: dict[str, Any] = {}
    for role, cells in columns.items():
        if role in ROLE_FIELDS:
            arrays[ROLE_FIELDS[role]], notes = read_role(role, cells, raw, options)
            findings += notes
    return Dataset(
        table, outcomes.target, outcomes.y, findings=tuple(dict.fromkeys(findings)), **arrays
    )
