"""One set of new rows against the study: their columns, their predictions and their score."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array, effective_size
from outsample.data.table import Table
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import some_rows
from outsample.findings.sketch import group_size, intraclass_correlation
from outsample.inference.assessment import Assessment, assess
from outsample.inference.spread import critical_value
from outsample.monitoring.columns import check_columns
from outsample.monitoring.distributions import as_cells, critical, effective_rows
from outsample.monitoring.expected import can_be_estimated, expected_scores
from outsample.monitoring.labels import Labelled
from outsample.monitoring.new_rows import NewRows
from outsample.monitoring.reference import Reference
from outsample.monitoring.result import Check, ColumnCheck, MeanPrediction

COMPARED_ROWS, PREDICTED_ROWS = 20_000, 2_000  # more would tell little more
LEAST_MOVE = 0.2  # of the mean prediction, in standard deviations of the predictions
LEAST_FALL = 0.1  # of the distance from a perfect score


def check(
    reference: Reference,
    new: NewRows,
    rows: Array,
    labelled: Labelled | Finding | None,
    alpha: float,
    period: str | None = None,
) -> Check:
    """`alpha` is the chance of a false alarm, for the columns together and for each other test."""

    def size(some: Array) -> float:
        return reference.group_size if new.groups is None else group_size(new.groups[some])

    counted = rows[new.counted[rows]] if new.counted[rows].any() else rows
    compared = counted[some_rows(len(counted), COMPARED_ROWS)]
    table = new.table.take(compared)
    columns = check_columns(reference, table, size(compared), new.unseen, alpha)

    predicted = compared[:PREDICTED_ROWS]
    features = new.table.take(predicted).features()
    outputs = reference.model.scores_of(features)
    weights = None if new.weights is None else new.weights[predicted]
    weights = weights if weights is not None and weights.any() else None
    prediction = _mean_prediction(reference, outputs, weights, size(predicted), alpha)
    if prediction.changed and _moved_by_time(reference, new.table.take(predicted), outputs):
        prediction = replace(prediction, changed=False)
    withheld = reason_to_withhold(reference, columns)
    expected = None if withheld else expected_scores(reference, features, outputs, weights)

    found = Check(period, len(rows), tuple(columns), prediction, expected, withheld)
    if not isinstance(labelled, Labelled):
        return found
    also, brief = [*reference.also], period is not None
    real = assess(labelled.predictions, labelled.target.labels, also=also, brief=brief)
    fell = _has_fallen(reference, real, alpha)
    return replace(found, real=real, labelled_rows=len(labelled.rows), score_fell=fell)


def reason_to_withhold(reference: Reference, columns: Sequence[ColumnCheck]) -> str | None:
    if broken := [each.name for each in columns if each.is_broken]:
        return (
            f"The score is not estimated while {quoted(broken)} seem{'s' * (len(broken) == 1)} "
            "broken, since a model that is fed wrong values only grows surer."
        )
    return None if can_be_estimated(reference) else "A ranking cannot be scored without labels."


def _mean_prediction(
    reference: Reference, outputs: Array, weights: Array | None, size: float, alpha: float
) -> MeanPrediction:
    """Only means are compared, since the held-out rows were predicted by other fits."""
    held_out, trained = reference.held_out, reference.outputs
    # With follow-up, the held-out rows stand for all rows only by their censoring weights.
    weighted = weights is not None or reference.model.target.horizon is not None
    their_weights = held_out.weights if weighted else None
    before, now = np.average(trained, 0, their_weights), np.average(outputs, 0, weights)
    at = held_out.positive_class if held_out.classes == 2 else int(np.abs(now - before).argmax())
    units = held_out.units
    likeness = 0.0 if units is None else intraclass_correlation(trained[:, at], units)
    theirs = effective_rows(len(trained), 1 if units is None else group_size(units), likeness)
    theirs *= _evenness(their_weights)
    ours = effective_rows(len(outputs), size, likeness) * _evenness(weights)
    variance = max(trained[:, at].var(), outputs[:, at].var()) * (1 / theirs + 1 / ours)
    tests = len(now) if len(now) > 2 else 1
    changed = abs(now[at] - before[at]) > critical(alpha / tests) * math.sqrt(variance)
    changed &= np.linalg.norm(now - before) >= LEAST_MOVE * reference.spread
    labels = reference.model.target.labels
    label = labels[at] if labels else None
    return MeanPrediction(label, float(before[at]), float(now[at]), bool(changed))


def _moved_by_time(reference: Reference, table: Table, outputs: Array) -> bool:
    """Whether a trend or season that the model has learned makes most of the move."""
    random, then = np.random.default_rng(0), table
    for each in reference.distributions:
        if each.column.name in reference.moving:
            at = table.position(each.column.name)
            then = then.with_values(at, as_cells(each.draw(len(table), random), table.values[at]))
    if then is table:
        return False
    move = outputs.mean(axis=0) - reference.outputs.mean(axis=0)
    by_time = outputs.mean(axis=0) - reference.model.scores(then).mean(axis=0)
    return bool(by_time @ move > move @ move / 2)


def _evenness(weights: Array | None) -> float:
    """The share of their number that rows of these weights are worth."""
    return 1.0 if weights is None else effective_size(weights) / len(weights)


def _has_fallen(reference: Reference, real: Assessment, alpha: float) -> bool:
    """Whether the study's measure is worse than it estimated, by more than both intervals allow."""
    name = reference.judged_on.name
    pair = real.estimates.get(name), reference.assessment.estimates.get(name)
    figures = np.array([(e.value, e.low, e.high) if e else (None,) * 3 for e in pair], float)
    if reference.judged_on.greater_is_better:
        figures = 1 - figures[:, [0, 2, 1]]
    (now, now_best, _), (before, _, before_worst) = figures
    margin = math.hypot(now - now_best, before_worst - before) / critical_value(math.inf)
    return bool(now - before > max(critical(alpha) * margin, LEAST_FALL * abs(before)))
