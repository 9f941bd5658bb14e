"""From scores to decisions."""

from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.measures.base import Measure
from outsample.measures.labels import Counts, LabelMeasure
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps

_TRIES = 40  # for a measure that must be called at each threshold


def decide(
    scores: Array,
    positive: int | None = None,
    threshold: float | None = None,
    costs: Array | None = None,
) -> Array:
    """Class codes: positive above a threshold, else the cheapest decision, else the likeliest."""
    if threshold is None and costs is not None:
        return np.asarray((scores @ costs).argmin(axis=1))
    if scores.shape[1] != 2:
        return np.asarray(scores.argmax(axis=1))
    positive = 1 if positive is None else positive
    above = scores[:, positive] > np.float64(0.5 if threshold is None else threshold)
    return np.where(above, positive, 1 - positive)


def best_threshold(measure: Measure, predictions: Predictions) -> float:
    """The threshold, for two classes, that does best on a measure of labels.

    It lies midway between two scores. Of equally good ones it is the nearest to 0.5.
    """
    positive, scores = predictions.positive_class, predictions.class_scores
    steps = Steps.of(predictions.truth == positive, scores[:, positive], predictions.weights)
    distinct = steps.scores.astype(np.float64)
    lowest = distinct[-1] / 2 if distinct[-1] > 0 else distinct[-1] - 1e-9
    # Threshold i calls the first i steps positive.
    thresholds = np.r_[max(distinct[0], (1 + distinct[0]) / 2), distinct[1:], lowest]
    middles = (distinct[:-1] + distinct[1:]) / 2
    thresholds[1:-1] = np.where(middles < distinct[:-1], middles, distinct[1:])  # against rounding
    if isinstance(measure, LabelMeasure):
        values = measure.of_counts(_counts_at_each(steps), 1)
    else:
        thresholds = np.r_[0.5, thresholds[_spread_out(steps)]]
        decided = (replace(predictions, predicted=decide(scores, positive, t)) for t in thresholds)
        values = np.array([measure.value(rows) for rows in decided])
    merit = np.where(np.isfinite(values), values if measure.greater_is_better else -values, -np.inf)
    if merit.max() == -np.inf:
        return 0.5
    best = thresholds[merit >= merit.max() - 1e-12 * abs(merit.max())]
    return float(best[np.abs(best - 0.5).argmin()])


def _counts_at_each(steps: Steps) -> Counts:
    found, alarms = (np.r_[0, weights.cumsum()] for weights in (steps.positives, steps.negatives))
    cleared, missed = alarms[-1] - alarms, found[-1] - found
    actual = np.broadcast_to([alarms[-1], found[-1]], (len(found), 2))
    hits, called = np.stack((cleared, found)), np.stack((cleared + missed, found + alarms))
    return Counts(hits.T, actual, called.T)


def _spread_out(steps: Steps) -> Array:
    """A few thresholds, evenly spaced among each class's rows so that a rare one is not skipped."""
    progress = sum(w.cumsum() / (w.sum() or 1) for w in (steps.positives, steps.negatives))
    places = np.searchsorted(progress, np.linspace(0, 2, _TRIES)) + 1
    return np.unique(np.r_[0, np.minimum(places, len(steps.scores))])
