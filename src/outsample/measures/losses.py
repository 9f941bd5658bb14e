"""Measures that are the mean of a loss for each row, and the two that derive from squared error."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from outsample.arrays import Array
from outsample.measures.base import Measure, Reading
from outsample.measures.limits import Limits, Span, loss_limits
from outsample.measures.predictions import Predictions

LEAST_PROBABILITY = 1e-15  # so that one certain mistake does not make log loss infinite


def log_losses(rows: Predictions) -> Array:
    given = rows.class_scores[np.arange(len(rows)), rows.truth]
    return np.subtract(0, np.log(np.maximum(given, LEAST_PROBABILITY), dtype=np.float64))


def brier_losses(rows: Predictions) -> Array:
    """The squared error of the positive class's probability; for many classes, of them all."""
    if rows.classes == 2:
        positive = rows.positive_class
        gaps = rows.class_scores[:, positive] - (rows.truth == positive)
        return np.asarray(gaps, np.float64) ** 2
    gaps = rows.class_scores.astype(np.float64)
    gaps[np.arange(len(rows)), rows.truth] -= 1
    return np.asarray(np.einsum("ij,ij->i", gaps, gaps))


def costs(rows: Predictions) -> Array:
    return _cost_matrix(rows).take(rows.cells)


def squared_errors(rows: Predictions) -> Array:
    return np.square(np.subtract(rows.truth, rows.answers, dtype=np.float64))


def absolute_errors(rows: Predictions) -> Array:
    return np.abs(np.subtract(rows.truth, rows.answers, dtype=np.float64))


def _cost_matrix(rows: Predictions) -> Array:
    return 1 - np.eye(rows.classes) if rows.costs is None else np.asarray(rows.costs, np.float64)


def _mean_over_confidence(rows: Predictions, function: Callable[[Array], Array]) -> float:
    """The mean of a function of the likeliest class's probability."""
    top = reduce(np.maximum, rows.class_scores.T)  # quicker than a maximum along short rows
    return rows.mean(function(np.clip(top, 1e-6, 1 - 1e-6)))


def _log_loss_of_a_mistake(rows: Predictions) -> float:
    return min(4.0, _mean_over_confidence(rows, lambda top: np.abs(np.log(top / (1 - top)))))


def _brier_of_a_mistake(rows: Predictions) -> float:
    scale = 1 if rows.classes == 2 else 2
    return scale * _mean_over_confidence(rows, lambda top: np.abs(2 * top - 1))


def _cost_of_a_mistake(rows: Predictions) -> float:
    return float(np.ptp(_cost_matrix(rows)))


def _influence(measure: Measure, rows: Predictions) -> Array:
    influence = measure.read(rows).influence
    assert influence is not None  # limits are asked for only where there is an interval
    return influence


def _jump_from_skew(influence: Array) -> float:
    """A sample with a long tail has probably missed a longer one."""
    if not influence.any():
        return 0.0
    scale = float(np.abs(influence).max())
    squares = np.square(influence / scale)
    return 3 * max(0.0, float(squares @ influence / squares.sum()))


def _mean_with_influence(rows: Predictions, losses: Array) -> Reading:
    mean, size = rows.mean(losses), rows.effective_size()
    if size <= 1:
        return Reading(mean, None, "one row gives no interval")
    return Reading(mean, (losses - mean) * (rows.shares * math.sqrt(size / (size - 1))))


@dataclass(frozen=True)
class MeanLoss(Measure):
    """The weighted mean of a loss."""

    losses: Callable[[Predictions], Array]
    mistake: Callable[[Predictions], float] | None = None  # the loss of a row that goes wrong
    greater_is_better: bool = field(default=False, kw_only=True)

    def value(self, predictions: Predictions) -> float:
        return predictions.mean(self.losses(predictions))

    def read(self, predictions: Predictions) -> Reading:
        return _mean_with_influence(predictions, self.losses(predictions))

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        if self.mistake is None:
            influence = predictions.by_unit(_influence(self, predictions))
            return loss_limits(span, _jump_from_skew(influence))
        size = predictions.effective_size(grouped=span.flat)
        if predictions.units is not None and not span.flat:  # rows of a group go wrong together
            size *= min(1.0, np.square(_influence(self, predictions)).sum() / span.variance) or 1
        return loss_limits(span, self.mistake(predictions) / size)


class Cost(MeanLoss):
    """The mean cost of the decisions. A negative cost is a gain."""

    def bounds(self, predictions: Predictions) -> Limits:
        matrix = _cost_matrix(predictions)
        return float(matrix.min()), float(matrix.max())

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        matrix = _cost_matrix(predictions)
        least = float(matrix.min())
        low, high = super().limits(predictions, span.through(lambda cost: cost - least, 1))
        if span.flat:  # every row cost the same, and the next may cost less
            low = max(0.0, low - (high + least - span.highest))
        return low + least, min(high + least, float(matrix.max()))


class RootMeanSquare(Measure):
    def value(self, predictions: Predictions) -> float:
        return math.sqrt(MSE.value(predictions))

    def read(self, predictions: Predictions) -> Reading:
        squared = MSE.read(predictions)
        root = math.sqrt(squared.value)
        influence = None if squared.influence is None else squared.influence / (2 * root or 1)
        return Reading(root, influence, squared.reason)

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        low, high = MSE.limits(predictions, span.through(lambda root: root**2, 2 * span.value))
        return math.sqrt(low), math.sqrt(high)


class Explained(Measure):
    """One less the squared error as a share of the truth's variance."""

    def read(self, predictions: Predictions) -> Reading:
        truth, weights = predictions.truth, predictions.weights
        # Rounding leaves a constant with a tiny variance, so look at its range.
        if np.ptp(truth if weights is None else truth[weights > 0]) == 0:
            return Reading.undefined("the true values are all the same")
        errors = squared_errors(predictions)
        spreads = np.square(np.subtract(truth, predictions.mean(truth), dtype=np.float64))
        variance = predictions.mean(spreads)
        if not 0 < variance < math.inf:
            return Reading.undefined("the true values are too small or too large to square")
        left = predictions.mean(errors) / variance
        gaps = _mean_with_influence(predictions, (left * spreads - errors) / variance)
        return Reading(1 - left, gaps.influence, gaps.reason)

    def bounds(self, predictions: Predictions) -> Limits:
        return -math.inf, 1.0

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        influence = predictions.by_unit(_influence(self, predictions))
        low, high = loss_limits(span.through(lambda r2: 1 - r2, 1), _jump_from_skew(-influence))
        return 1 - high, 1 - low


LOG_LOSS = MeanLoss(
    "log_loss", "Log loss", log_losses, _log_loss_of_a_mistake, needs="probabilities"
)
BRIER = MeanLoss("brier", "Brier score", brier_losses, _brier_of_a_mistake, needs="probabilities")
COST = Cost("cost", "Cost", costs, _cost_of_a_mistake)
MSE = MeanLoss("mse", "MSE", squared_errors, needs="numbers")
MAE = MeanLoss("mae", "MAE", absolute_errors, needs="numbers")
RMSE = RootMeanSquare("rmse", "RMSE", greater_is_better=False, needs="numbers")
R2 = Explained("r2", "R²", needs="numbers")


def spoken(name: str) -> str:
    """The measure that people are told in this one's place, since no one thinks in squares."""
    return RMSE.name if name == MSE.name else name
