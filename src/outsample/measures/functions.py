"""The measures as functions of plain arrays. An undefined value is NaN.

Labels may be of any type. Of two classes, the positive is the one that says so (1, true, yes),
else the rarer. Of many, `positive=` gives that class's figure in place of the macro average.
A measure of labels also takes a confusion matrix alone, with the true labels in its rows.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from outsample.data.levels import Lookup
from outsample.data.orders import declared_order, given_order, steps_of
from outsample.errors import InputError
from outsample.measures import (
    amounts,
    calibration,
    curves,
    labels,
    losses,
    ordered,
    ranking,
    separation,
)
from outsample.measures.base import Measure
from outsample.measures.confusion import Confusion
from outsample.measures.costs import cost_matrix
from outsample.measures.given import given_labels, given_numbers, given_ranking, given_scores
from outsample.measures.predictions import Predictions
from outsample.measures.roc import plain_auc, resampled_aucs
from outsample.measures.steps import Steps

Labels: TypeAlias = Sequence[Any] | None


def confusion_matrix(y: Any, predicted: Any, *, weights: Any = None) -> Confusion:
    """Counts with true labels in rows and predicted ones in columns. `np.asarray` takes it."""
    rows, target = given_labels(y, predicted, weights)
    used = len(target.labels) if rows.truth.any() or rows.answers.any() else 1
    order = declared_order(y)
    find = Lookup(order).find
    steps = np.array([find(label) for label in target.labels[:used]])
    codes = np.argsort(np.where(steps < 0, len(order), steps), kind="stable")
    return Confusion(tuple(target.labels[code] for code in codes), rows.table[np.ix_(codes, codes)])


def accuracy(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """The share of rows with the right label."""
    return labels.ACCURACY.value(given_labels(y, predicted, weights, positive)[0])


def error(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """The share of rows with the wrong label."""
    return labels.ERROR.value(given_labels(y, predicted, weights, positive)[0])


def balanced_accuracy(
    y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None
) -> float:
    """The mean recall of the classes that occur."""
    return labels.BALANCED_ACCURACY.value(given_labels(y, predicted, weights, positive)[0])


def chance_agreement(y: Any, predicted: Any = None, *, weights: Any = None) -> float:
    """The accuracy of guessing each label as often as it is predicted."""
    table = given_labels(y, predicted, weights)[0].table
    return float(labels.chance_agreement(labels.Counts.of(table / table.sum())))


def kappa(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """Cohen's agreement beyond chance.

    >>> round(kappa([[130, 41], [22, 38]]), 2)
    0.36
    """
    return labels.KAPPA.value(given_labels(y, predicted, weights, positive)[0])


def mcc(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """Matthews' correlation between true and predicted labels."""
    return labels.MCC.value(given_labels(y, predicted, weights, positive)[0])


def precision(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """Of the rows predicted positive, the share that are."""
    return labels.PRECISION.value(given_labels(y, predicted, weights, positive)[0])


def recall(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """Of the positive rows, the share found. Also called sensitivity."""
    return labels.RECALL.value(given_labels(y, predicted, weights, positive)[0])


def specificity(
    y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None
) -> float:
    """Of the negative rows, the share predicted negative."""
    return labels.SPECIFICITY.value(given_labels(y, predicted, weights, positive)[0])


def f1(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """The harmonic mean of precision and recall."""
    return labels.F1.value(given_labels(y, predicted, weights, positive)[0])


def flagged(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """The share of rows predicted positive."""
    return _of_two(labels.FLAGGED, given_labels(y, predicted, weights, positive)[0])


def lift(y: Any, predicted: Any = None, *, weights: Any = None, positive: Any = None) -> float:
    """How many times as common the positive class is among the flagged rows as among all."""
    return _of_two(labels.LIFT, given_labels(y, predicted, weights, positive)[0])


def cost(
    y: Any, predicted: Any, costs: Mapping[tuple[Any, Any], float], *, weights: Any = None
) -> float:
    """The mean cost of a row, given `{(true, predicted): amount}`. Other mistakes cost 1."""
    rows, target = given_labels(y, predicted, weights)
    return losses.COST.value(replace(rows, costs=cost_matrix(target, costs)))


def auc(
    y: Any, scores: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The chance that a positive row outscores a negative one. A tie counts half.

    >>> auc(["no", "yes", "no", "yes"], [0.1, 0.3, 0.35, 0.8])
    0.75
    """
    if weights is None and positive is None and labels is None and _are_plain(y, scores):
        ones = y if y.dtype.kind == "b" else y == 1
        if ones is y or np.count_nonzero(ones) == np.count_nonzero(y):
            area = plain_auc(ones, scores)
            if not math.isnan(area):  # otherwise the long way finds out why
                return area
    return curves.AUC.value(given_scores(y, scores, weights, positive, labels))


def bootstrap_auc(
    y: Any,
    scores: Any,
    *,
    weights: Any = None,
    positive: Any = None,
    resamples: int = 1000,
    seed: int = 0,
) -> tuple[float, float]:
    """The 95% percentile interval of the AUC of two classes, from resampling the rows."""
    rows = given_scores(y, scores, weights, positive, None)
    if rows.classes > 2:
        raise InputError("bootstrap_auc needs two classes.", "Name one of them with positive=.")
    if not 1 <= resamples <= 1_000_000:
        raise InputError(
            f"resamples cannot be {resamples}.", "It takes a number from 1 to 1,000,000."
        )
    code = rows.positive_class
    steps = Steps.of(rows.truth == code, rows.class_scores[:, code], rows.weights)
    areas = resampled_aucs(steps, resamples, np.random.default_rng(seed))
    low, high = np.quantile(areas, [0.025, 0.975]) if len(areas) else (math.nan, math.nan)
    return float(low), float(high)


def average_precision(
    y: Any, scores: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The area under the precision-recall curve, without interpolation."""
    return curves.AVERAGE_PRECISION.value(given_scores(y, scores, weights, positive, labels))


def ks(
    y: Any, scores: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The Kolmogorov-Smirnov distance between the scores of the two classes."""
    return _of_two(separation.KS, given_scores(y, scores, weights, positive, labels))


def log_loss(
    y: Any, probabilities: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The mean negative natural logarithm of the probability given to the true class."""
    return _of_probabilities(losses.LOG_LOSS, y, probabilities, weights, positive, labels)


def brier(
    y: Any, probabilities: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The mean squared error of the probabilities."""
    return _of_probabilities(losses.BRIER, y, probabilities, weights, positive, labels)


def calibration_slope(
    y: Any, probabilities: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The outcome's slope on the predicted log odds. Below 1, the probabilities are too extreme."""
    return _of_probabilities(calibration.SLOPE, y, probabilities, weights, positive, labels)


def calibration_intercept(
    y: Any, probabilities: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """What every predicted log odds lacks. Above 0, the probabilities are too low."""
    return _of_probabilities(calibration.INTERCEPT, y, probabilities, weights, positive, labels)


def observed_expected(
    y: Any, probabilities: Any, *, weights: Any = None, positive: Any = None, labels: Labels = None
) -> float:
    """The number of positive rows, over the sum of their class's probabilities in all rows."""
    measure = calibration.OBSERVED_EXPECTED
    return _of_probabilities(measure, y, probabilities, weights, positive, labels)


def mse(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The mean squared error."""
    return losses.MSE.value(given_numbers(y, predicted, weights))


def rmse(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The root of the mean squared error."""
    return losses.RMSE.value(given_numbers(y, predicted, weights))


def mae(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The mean absolute error."""
    return losses.MAE.value(given_numbers(y, predicted, weights))


def r2(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The share of the truth's variance that the predictions explain."""
    return losses.R2.value(given_numbers(y, predicted, weights))


def mape(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The mean absolute error as a share of the true value: 0.1 is 10%."""
    return amounts.MAPE.value(given_numbers(y, predicted, weights))


def rmsle(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The root of the mean squared error of log(1 + value)."""
    return amounts.RMSLE.value(given_numbers(y, predicted, weights))


def poisson_deviance(y: Any, predicted: Any, *, weights: Any = None) -> float:
    """The mean Poisson deviance of predicted counts or amounts."""
    return amounts.POISSON_DEVIANCE.value(given_numbers(y, predicted, weights))


def ndcg(
    y: Any, scores: Any, queries: Any = None, *, k: int | None = 10, weights: Any = None
) -> float:
    """Normalised discounted cumulative gain over each query's first `k` items."""
    return _of_ranking(ranking.NDCG, k, y, scores, queries, weights)


def map(
    y: Any, scores: Any, queries: Any = None, *, k: int | None = None, weights: Any = None
) -> float:
    """The mean over queries of the average precision."""
    return _of_ranking(ranking.MAP, k, y, scores, queries, weights)


def mrr(
    y: Any, scores: Any, queries: Any = None, *, k: int | None = None, weights: Any = None
) -> float:
    """The mean over queries of one over the rank of the first relevant item."""
    return _of_ranking(ranking.MRR, k, y, scores, queries, weights)


def precision_at(
    y: Any, scores: Any, queries: Any = None, *, k: int = 10, weights: Any = None
) -> float:
    """The share of each query's first `k` ranks that hold a relevant item."""
    return _of_ranking(ranking.PRECISION, k, y, scores, queries, weights)


def weighted_kappa(y: Any, predicted: Any, *, weights: Any = None, order: Any = None) -> float:
    """Quadratic weighted kappa. Labels other than numbers need their `order`, lowest first."""
    return ordered.WEIGHTED_KAPPA.value(_as_steps(y, predicted, weights, order))


def steps_error(y: Any, predicted: Any, *, weights: Any = None, order: Any = None) -> float:
    """The mean number of steps between the true and the predicted class."""
    return ordered.STEPS_ERROR.value(_as_steps(y, predicted, weights, order))


def _as_steps(y: Any, predicted: Any, weights: Any, order: Any) -> Predictions:
    rows, target = given_labels(y, predicted, weights)
    steps = np.array(steps_of("y", target.labels, given_order(order) or declared_order(y)))
    return Predictions(steps[rows.truth], steps[rows.answers], weights=rows.weights)


def _are_plain(y: Any, scores: Any) -> bool:
    arrays = type(y) is type(scores) is np.ndarray and y.ndim == 1 and y.shape == scores.shape
    return bool(arrays and y.dtype.kind in "biuf" and scores.dtype.kind in "biuf")


def _of_probabilities(measure: Measure, *given: Any) -> float:
    rows = given_scores(*given)
    if not rows.probabilities:
        hint = "They lie from 0 to 1, and each row's sum to 1. For other scores, use auc."
        raise InputError(f"{measure.name} needs probabilities.", hint)
    return _of_two(measure, rows) if measure.binary else measure.value(rows)


def _of_two(measure: Measure, rows: Predictions) -> float:
    if rows.classes > 2:
        raise InputError(f"{measure.name} needs two classes.", "Name one of them with positive=.")
    return measure.value(rows)


def _of_ranking(measure: ranking.RankMeasure, depth: int | None, *given: Any) -> float:
    rows = given_ranking(*given)
    return measure.at(str(len(rows) if depth is None else depth)).value(rows)
