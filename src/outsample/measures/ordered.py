"""Measures of ordered classes, whose codes are steps on a scale."""

import math

import numpy as np

from outsample.measures.base import Measure, Reading
from outsample.measures.limits import Limits, Span, loss_limits
from outsample.measures.losses import MeanLoss, absolute_errors, squared_errors
from outsample.measures.predictions import Predictions

UNPLACED = Reading.undefined("a class is not in the study's --order")


class StepsError(MeanLoss):
    def value(self, predictions: Predictions) -> float:
        return math.nan if predictions.unplaced else super().value(predictions)

    def read(self, predictions: Predictions) -> Reading:
        return UNPLACED if predictions.unplaced else super().read(predictions)


class WeightedKappa(Measure):
    """One less the squared error in steps, as a share of that of guessing with these margins."""

    def read(self, predictions: Predictions) -> Reading:
        if predictions.unplaced:
            return UNPLACED
        true, said = predictions.truth.astype(float), predictions.answers.astype(float)
        mean_true, mean_said = predictions.mean(true), predictions.mean(said)
        # A row's part in the error of chance: its truth against every answer, and the reverse.
        by_chance = true * (true - 2 * mean_said) + said * (said - 2 * mean_true)
        chance = predictions.mean(by_chance) + 2 * mean_true * mean_said
        if chance < 1e-12:
            return Reading.undefined("every row is of one class, and predicted so")
        errors = squared_errors(predictions)
        left = predictions.mean(errors) / chance
        pulls = (left * by_chance - errors) / chance
        return Reading(1 - left, (pulls - predictions.mean(pulls)) * predictions.shares)

    def bounds(self, predictions: Predictions) -> Limits:
        return -1.0, 1.0

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        spread = predictions.mean(
            np.square(predictions.truth - predictions.mean(predictions.truth))
        )
        one_step = 1 / (2 * spread * predictions.effective_size()) if spread else math.inf
        low, high = loss_limits(span.through(lambda kappa: 1 - kappa, 1), one_step)
        return max(-1.0, 1 - high), 1 - low


WEIGHTED_KAPPA = WeightedKappa("weighted_kappa", "Weighted kappa")
STEPS_ERROR = StepsError("steps_error", "Error in steps", absolute_errors, lambda rows: 1.0)
