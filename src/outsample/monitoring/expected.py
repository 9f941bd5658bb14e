"""The score that the model should get on rows with no labels.

Each row is given plausible labels, drawn from what the model says of it, and is then measured as
usual. For classes this is known as confidence-based performance estimation.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.features import Features
from outsample.findings.check import is_whole
from outsample.inference.estimates import Estimate
from outsample.inference.spread import critical_value, variance
from outsample.measures.base import Measure
from outsample.measures.limits import Span
from outsample.measures.predictions import Predictions
from outsample.model.conformal import Scores
from outsample.model.ensemble import pooled
from outsample.monitoring.reference import Reference
from outsample.tasks import task_of
from outsample.tasks.measures import measures_for

DRAWS = 4_000  # labels, at least
GOLDEN = (math.sqrt(5) - 1) / 2
BANDS, BAND_ROWS = 10, 100  # of held-out rows with like predictions
DOUBT = 0.5  # the standard error of a move away from the study's estimate, as a share of it


def can_be_estimated(reference: Reference) -> bool:
    rows = reference.held_out
    return bool(rows.classes) or task_of(rows).predicts_amounts


def expected_scores(
    reference: Reference, features: Features, outputs: Array, weights: Array | None
) -> dict[str, Estimate]:
    """By measure, for these rows. Calibration is assumed, and so is not estimated."""
    # Neighbours get far-apart quantiles, so the draws have far less noise than random ones.
    order = np.lexsort((outputs.max(axis=1), outputs.argmax(axis=1)))
    rows = np.repeat(order, math.ceil(DRAWS / len(order)))
    levels = (0.5 + GOLDEN * np.arange(len(rows))) % 1
    if reference.held_out.classes:
        labels = (outputs[rows].cumsum(axis=1)[:, :-1] < levels[:, None]).sum(axis=1)
    else:
        labels = _amounts(reference, features, outputs[:, 0], rows, levels)
    truth = replace(
        reference.held_out.take(np.zeros(len(rows), int)),
        truth=labels,
        weights=None if weights is None else weights[rows],
        groups=None,
        folds=None,
    )
    drawn = pooled([reference.model.ensemble], [outputs[rows]], truth)
    before = reference.assessment.estimates
    return {
        measure.name: _estimate(measure, drawn, len(rows) / len(order), before[measure.name])
        for measure in (*measures_for(drawn), *reference.also)
        if measure.name in before and not (measure.descriptive and measure.needs != "labels")
    }


def _amounts(
    reference: Reference, features: Features, predicted: Array, rows: Array, levels: Array
) -> Array:
    """Each prediction plus a held-out error, scaled as for the row's prediction interval."""
    held_out, intervals = reference.held_out, reference.model.intervals
    if intervals is None:
        (edges, bands), spreads = _errors_by_prediction(held_out), np.ones(len(predicted))
    else:
        edges, bands = intervals.edges, intervals.bands
        spreads = intervals.spread.of(features, predicted)
    places, errors = edges.searchsorted(predicted[rows], "right"), np.empty(len(rows))
    for place in np.unique(places):
        band, wanted = bands[place], places == place
        errors[wanted] = np.quantile(
            band.values, levels[wanted], weights=band.weights, method="inverted_cdf"
        )
    truth = predicted[rows] + spreads[rows] * errors
    low, high = reference.model.target_range
    if held_out.truth.min() >= 0:  # as a relative error needs
        low = max(low, min(held_out.truth.min(), predicted.min()), 0)
    counts = is_whole(held_out.truth)
    return np.asarray((truth.round() if counts else truth).clip(low, high))


def _errors_by_prediction(held_out: Predictions) -> tuple[Array, Sequence[Scores]]:
    """For a model that has one interval for all rows: where each band starts, and its errors."""
    said, errors = held_out.answers, held_out.truth - held_out.answers
    weights = held_out.row_shares
    count = int(np.clip(len(said) // BAND_ROWS, 1, BANDS))
    edges = np.unique(np.quantile(said, np.arange(1, count) / count, method="lower"))
    edges = edges[edges > said.min()]
    bands = rows_by_code(edges.searchsorted(said, "right"))
    return edges, [Scores(errors[rows], weights[rows], len(rows)) for rows in bands]


def _estimate(measure: Measure, drawn: Predictions, copies: float, before: Estimate) -> Estimate:
    """The interval allows for the luck of these rows, that of the study's, and the move."""
    reading = measure.read(drawn)
    # The copies of a lone row would give it an R² or an AUC, which no one row has.
    if copies == len(drawn) and not math.isfinite(measure.read(drawn.take(np.arange(1))).value):
        return Estimate(None, reason="there is only one row")
    if not math.isfinite(reading.value):
        return Estimate(None, reason=reading.reason)
    value = reading.value
    if reading.influence is None or None in (before.value, before.low, before.high):
        return Estimate(value, reason=reading.reason or before.reason)
    z = critical_value(math.inf)
    was, low, high = np.array([before.value, before.low, before.high], float)
    total = copies * variance(drawn, reading.influence)
    total += ((high - low) / (2 * z)) ** 2 + (DOUBT * (value - was)) ** 2
    low, high = measure.limits(drawn, Span(value, value, value, total, z))
    return Estimate(value, float(min(low, value)), float(max(high, value)), reading.reason)
