"""A table of true values beside predictions that something else made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable
from outsample.data.follow_up import by_horizon, check_event
from outsample.data.kinds import type_alone
from outsample.data.loading import by_columns, usable_rows
from outsample.data.numbers import has_fractions
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.orders import order_of
from outsample.data.reading import Source, read_raw
from outsample.data.roles import NO_ROLES, Roles, cells_for, read_role
from outsample.data.table import Kind, Table
from outsample.data.target import Outcomes, Target, read_outcomes, with_positive
from outsample.finding import Finding


@dataclass(frozen=True, eq=False)
class Answers:
    """The rows that have a true value. Labels share one class list, spelled as in the truth."""

    target: Target
    y: Array
    predicted: dict[str, Array]  # like `y`: int64 codes with -1 for missing, or float64 with NaN
    scores: dict[str, Array]  # float64 with NaN
    roles: dict[str, Array]  # "weight", "group", "query", "time", "fold": those that were given
    row_numbers: Array
    findings: tuple[Finding, ...]
    order: tuple[str, ...] = ()  # of the classes, if one was given
    by: Table | None = None

    def take(self, rows: Array) -> "Answers":
        predicted, scores, roles = (
            {name: column[rows] for name, column in columns.items()}
            for columns in (self.predicted, self.scores, self.roles)
        )
        by = None if self.by is None else self.by.take(rows)
        taken = replace(self, y=self.y[rows], row_numbers=self.row_numbers[rows], by=by)
        return replace(taken, predicted=predicted, scores=scores, roles=roles)


def read_answers(
    source: Source,
    truth: str,
    predicted: Sequence[str] = (),
    scores: Sequence[str] = (),
    *,
    task: str | None = None,
    positive: object = None,
    roles: Roles = NO_ROLES,
    options: ReadOptions = AS_FOUND,
) -> Answers:
    """Unlike a training table, this may have one class or one row."""
    raw = read_raw(source, options)
    given = {"target": truth, **roles.given()}
    columns = {role: cells_for(role, column, raw) for role, column in given.items()}
    guesses = [raw.position(name) for name in predicted]
    if roles.follow_up is not None:
        task = roles.task(task)
    reason = ""
    if task is None:
        task, reason = _implied_task(raw, columns, guesses, positive, options)
    outcomes, raw, columns = usable_rows(raw, columns, task, None, options)
    target, findings = outcomes.target, [*raw.findings, *outcomes.findings]
    target = replace(target, reason=reason or target.reason)

    labelled, numbers, role_values = {}, {}, {}
    for cells in (raw.columns[place] for place in guesses):
        guessed = read_outcomes(target, cells, options)
        target, labelled[cells.name] = guessed.target, guessed.y
        findings += guessed.findings
    for cells in (raw.columns[raw.position(name)] for name in scores):
        typed = type_alone(cells, Kind.NUMBER, raw, options)
        numbers[cells.name] = typed.values
        findings += typed.findings
    for role in roles.given():
        role_values[role], notes = read_role(role, columns[role], raw, options)
        findings += notes
    target = with_positive(target, positive, outcomes.y)
    order = order_of(columns["target"], options)
    by, rows = by_columns(raw, roles.by, options), raw.row_numbers
    answers = Answers(
        target, outcomes.y, labelled, numbers, role_values, rows, tuple(findings), order, by
    )
    if roles.horizon is None:
        return answers
    check_event(target, named=positive is not None)
    return _at_horizon(answers, columns["follow_up"].name, roles.horizon)


def _at_horizon(answers: Answers, name: str, horizon: float) -> Answers:
    """The rows whose outcome by the horizon is known, weighted to stand for the others too."""
    outcomes, times = Outcomes(answers.target, answers.y), answers.roles["follow_up"]
    outcomes, known, _, follow_up = by_horizon(outcomes, name, times, horizon, answers.roles)
    findings = (*answers.findings, *outcomes.findings)
    seen = replace(answers, target=outcomes.target, y=outcomes.y, findings=findings).take(known)
    weights = {} if follow_up is None else {"weight": follow_up.censoring_weights()}
    return replace(seen, roles=seen.roles | weights)


def _implied_task(
    raw: RawTable,
    columns: dict[str, Cells],
    guesses: list[int],
    positive: object,
    options: ReadOptions,
) -> tuple[str | None, str]:
    """And why. Whole numbers that are predicted by fractions are amounts, unless only 0 and 1."""
    if "query" in columns:
        return "rank", "a query column was named"
    if positive is not None:
        return "classify", "a positive class was named"
    truth, *guessed = (
        type_alone(cells, None, raw, options).values
        for cells in (columns["target"], *(raw.columns[place] for place in guesses))
    )
    if truth.dtype.kind != "f":
        return None, ""
    fractions = any(has_fractions(values) for values in guessed if values.dtype.kind == "f")
    if fractions and set(truth[~np.isnan(truth)]) != {0, 1}:
        return "regress", "the predictions have fractions"
    return None, ""
