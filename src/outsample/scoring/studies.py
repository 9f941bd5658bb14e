"""Two studies of the same rows, compared on the rows that both held out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.target import TASK_WORDS, Target
from outsample.data.words import counted, quoted
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.inference.assessment import Assessment, assess
from outsample.inference.estimates import Evidence
from outsample.measures.base import Measure
from outsample.measures.catalogue import MeasureLike
from outsample.measures.predictions import Predictions
from outsample.scoring.scoreboard import Addition, Scoreboard, Scored, asked_for, scoreboard
from outsample.tasks import task_of
from outsample.tasks.measures import find_measure, measures_for

SAME_TABLE = "Run both on the same rows in the same order. Only the columns may differ."


@dataclass(frozen=True)
class HeldOut:
    """What a comparison needs of a study."""

    name: str
    target: Target
    predictions: Predictions  # each by a model that was chosen and fitted without its row
    row_numbers: Array
    assessment: Assessment
    measure: str
    threshold: float | None
    columns: tuple[str, ...]  # that its models could use
    search: object  # equal for two studies that tried the same learners as hard
    findings: Sequence[Finding]


def judge_studies(a: HeldOut, b: HeldOut, also: Sequence[MeasureLike] = ()) -> Scoreboard:
    """The best is named on a measure in `also`, or else on the one that the studies chose on."""
    _check_targets(a, b)
    first, second = _common_rows(a, b)
    findings = [*_warnings(a), *_warnings(b), *_remarks(a, b, first, second)]
    groups = second.groups if first.groups is None else first.groups
    costs = first.costs if _same(first.costs, second.costs) else None
    models = {
        study.name: replace(rows, groups=groups, costs=costs)
        for study, rows in ((a, first), (b, second))
    }
    measures = [*asked_for(also, a.target, models), _chosen_on(a, b, models[a.name])]
    scored = {each.name: _scored(each, models[each.name], measures) for each in (a, b)}
    board = scoreboard(a.target, scored, findings, measures)
    for wider, other in ((a, b), (b, a)):
        if set(wider.columns) > set(other.columns) and a.search == b.search:
            added = tuple(name for name in wider.columns if name not in other.columns)
            helpful = board.best == wider.name and board.beyond_chance
            return replace(board, addition=Addition(wider.name, added, helpful))
    return board


def _check_targets(a: HeldOut, b: HeldOut) -> None:
    ours, theirs = a.target, b.target
    if ours.name != theirs.name:
        raise InputError(
            f'{a.name} predicts "{ours.name}", but {b.name} predicts "{theirs.name}".',
            "Only studies of the same --target can be compared.",
        )
    if ours.task != theirs.task:
        raise InputError(
            f"{a.name} is {TASK_WORDS[ours.task]}, but {b.name} is {TASK_WORDS[theirs.task]}.",
            "Run both with the same --task.",
        )
    if ours.horizon != theirs.horizon:
        problem = f"{a.name} and {b.name} predict the event by different times."
        raise InputError(problem, "Run both with the same --follow-up and --horizon.")
    if ours.labels != theirs.labels:
        raise InputError(
            f"{a.name} has the classes {quoted(ours.labels)}, "
            f"but {b.name} has {quoted(theirs.labels)}.",
            SAME_TABLE,
        )
    if ours.positive != theirs.positive:
        raise InputError(
            f"{a.name} and {b.name} have different positive classes.",
            "Run both with the same --positive.",
        )


def _common_rows(a: HeldOut, b: HeldOut) -> tuple[Predictions, Predictions]:
    """A row is known by its number, and must have the same outcome and weight in both."""
    both = f"{a.name} and {b.name}"
    numbers, ours, theirs = np.intersect1d(a.row_numbers, b.row_numbers, return_indices=True)
    if not len(numbers):
        hint = "Run both on the same rows, with the same --resample, --seal and --seed."
        raise InputError(f"{both} held out no row in common.", hint)
    first, second = a.predictions.take(ours), b.predictions.take(theirs)
    # A number that was saved again by another program may have lost its last digits.
    if (unlike := ~np.isclose(first.truth, second.truth, rtol=1e-6, atol=0)).any():
        raise InputError(
            f'{both} are not of the same rows: "{a.target.name}" differs in {unlike.sum():,} of '
            f"{counted(len(numbers), 'row')}, first in row {numbers[unlike.argmax()]}.",
            SAME_TABLE,
        )
    if not np.allclose(first.shares, second.shares, rtol=1e-6, atol=0):
        raise InputError(f"{both} weigh the rows differently.", "Run both with the same --weight.")
    if not _same_partition(first.queries, second.queries):
        raise InputError(f"{both} rank within different queries.", "Give both the same --query.")
    return first, second


def _chosen_on(a: HeldOut, b: HeldOut, rows: Predictions) -> Measure:
    """Their own measure if they share one that is built in, and otherwise the task's."""
    built_in = a.measure.partition("@")[0] in {each.name for each in measures_for(rows)}
    if a.measure == b.measure and built_in:
        return find_measure(a.measure, a.target.task)
    return task_of(rows).default_measure


def _scored(study: HeldOut, rows: Predictions, measures: Sequence[Measure]) -> Scored:
    """Where a figure is the study's own, so is its interval, which knows of the choosing."""
    found = assess([Evidence(rows)], study.target.labels, also=measures)
    own = {
        name: theirs
        for name, theirs in study.assessment.estimates.items()
        if len(rows) == len(study.predictions) and theirs.value is not None
        if (ours := found.estimates.get(name)) and ours.value is not None
        if math.isclose(ours.value, theirs.value)
    }
    return Scored(replace(found, estimates={**found.estimates, **own}), rows, study.threshold)


def _warnings(study: HeldOut) -> Iterator[Finding]:
    """A new column that leaks the target helps more than any other."""
    for each in study.findings:
        if each.serious:
            yield replace(each, message=f"In {study.name}: {each.message}")


def _remarks(a: HeldOut, b: HeldOut, first: Predictions, second: Predictions) -> Iterator[Finding]:
    if not _same_partition(first.groups, second.groups):
        message = (
            "The studies keep different rows together, so one may have had the easier splits. "
            "Run both with the same --group and --time."
        )
        yield Finding("different_splits", message, serious=True)
    if len(first) < max(len(a.predictions), len(b.predictions)):
        message = (
            f"{a.name} held out {len(a.predictions):,} rows and {b.name} {len(b.predictions):,}. "
            f"They are compared on the {len(first):,} in common."
        )
        yield Finding("common_rows", message)
    if not _same(first.costs, second.costs):
        yield Finding("costs", "The studies have different costs, so cost is not compared.")
    if a.search != b.search and set(a.columns) != set(b.columns):
        message = (
            "The studies differ in their learners, effort or measure as well as their columns, "
            "so a gap may be due to either."
        )
        yield Finding("different_search", message)


def _same(first: Array | None, second: Array | None) -> bool:
    return first is second if first is None or second is None else np.array_equal(first, second)


def _same_partition(first: Array | None, second: Array | None) -> bool:
    """Whether two columns of codes put the same rows together."""
    if first is None or second is None:
        return first is second
    pairs = len(np.unique(first.astype(np.int64) * (second.max() + 1) + second))
    return pairs == len(np.unique(first)) == len(np.unique(second))
