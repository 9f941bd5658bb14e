"""Predicting a class, by its probability."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.target import Target
from outsample.measures.base import Measure, Needs
from outsample.measures.catalogue import OF_CLASSES
from outsample.measures.curves import AUC
from outsample.measures.labels import BALANCED_ACCURACY, RECALL, SPECIFICITY, Counts, LabelMeasure
from outsample.measures.losses import LOG_LOSS
from outsample.measures.predictions import Predictions
from outsample.measures.thresholds import best_threshold
from outsample.tasks.base import Task
from outsample.tasks.calibration import STRAIGHT, Calibration, platt_scaling
from outsample.tasks.decision import Decision, cheapest, favouring_rare_classes

# Alone, each of these is perfect for a useless model, so it is held level with its counterpart.
COUNTERPARTS = {"recall": SPECIFICITY, "specificity": RECALL, "precision": RECALL}
LEAST_SKILL = 0.01  # in balanced accuracy, beyond one half
UNTUNED = {"precision", "specificity", "accuracy", "error"}  # the likeliest class suits them


class Classification(Task):
    name = "classify"
    title = "Classification of"
    served_by: tuple[str, ...] = ("classify",)
    # The best of many is partly lucky, and one sure mistake costs it far more than a blend.
    blend_margin = -2.0
    measures = OF_CLASSES
    default_measure = LOG_LOSS
    baseline_measure = AUC
    familiar_measures: tuple[str, ...] = ("auc", "accuracy")
    miss_titles = ("Predicted", "Probability of the truth")
    miss_unit = "share"

    def strata(self, y: Array) -> Array:
        return y

    def truth(self, dataset: Dataset, costs: Array | None = None) -> Predictions:
        classes = len(dataset.target.labels)
        if costs is not None and len(costs) < classes:  # a class that training never saw
            costs = np.pad(costs, (0, classes - len(costs)), constant_values=1.0)
        positive = dataset.target.positive if classes == 2 else None
        return replace(super().truth(dataset), classes=classes, positive=positive, costs=costs)

    def criterion(self, measure: Measure, truth: Predictions, threshold: float | None) -> Measure:
        other = counterpart(measure, truth, threshold)
        if other is None or not isinstance(measure, LabelMeasure):
            return measure
        return replace(measure, formula=partial(_lesser, measure, other), among=None)

    def calibrate(
        self, scores: Array, truth: Predictions, votes: bool = False, linear: bool = False
    ) -> list[Calibration]:
        return platt_scaling(scores, truth, votes, math.inf if linear else STRAIGHT)

    def uncalibrated(self, calibration: Calibration) -> Calibration:
        return replace(calibration, slope=1.0, bias=np.zeros_like(calibration.bias))

    def calibrate_average(self, average: Array, truth: Predictions) -> Calibration:
        return platt_scaling(np.log(average)[None], truth)[0]  # an average is too timid

    def decision(
        self, outputs: Array, truth: Predictions, measure: Measure, threshold: float | None
    ) -> Decision:
        if threshold is not None:
            return Decision(truth.positive, threshold)
        if truth.costs is not None:
            return cheapest(truth.costs, truth.positive)
        rows = replace(truth, scores=outputs)
        if counterpart(measure, truth, threshold):
            return _break_even(rows, self.criterion(measure, truth, threshold))
        if measure.needs != "labels" or measure.name in UNTUNED:
            return Decision(truth.positive, 0.5 if truth.classes == 2 else None)
        if truth.classes == 2:
            return Decision(truth.positive, best_threshold(measure, rows))
        shares = np.bincount(truth.truth, truth.weights, truth.classes)
        shares = np.maximum(shares, shares[shares > 0].min()) / shares.sum()
        decisions = [favouring_rare_classes(shares, strength) for strength in np.linspace(0, 1, 5)]
        return min(decisions, key=lambda each: measure.loss(_value(measure, rows, each)))

    def answers(self, outputs: Array, decision: Decision) -> Array:
        return decision.apply(outputs)

    def predictions(self, outputs: Array, answers: Array, truth: Predictions) -> Predictions:
        if unseen := truth.classes - outputs.shape[1]:  # classes that training never saw
            outputs = np.hstack([outputs, np.zeros((len(outputs), unseen))])
        return replace(truth, predicted=answers, scores=outputs)

    def as_fitted(self, raw: Array, truth: Predictions, votes: bool, needs: Needs) -> Predictions:
        if needs == "labels":
            return replace(truth, predicted=raw.argmax(axis=1))
        from scipy.special import softmax  # slow to import, and predicting does without

        return replace(truth, scores=raw if votes else softmax(raw.astype(float), axis=1))

    def blend_terms(self, outputs: Array, truth: Predictions) -> Array:
        return np.asarray(outputs[np.arange(len(truth)), truth.truth])

    def blend_loss(self, terms: Array) -> Array:
        return np.asarray(-np.log(terms))

    def loss_per_log_likelihood(self, mean_loss: float) -> float:
        return 1.0

    def labelled(self, answers: Array, target: Target) -> Array:
        return np.asarray(target.classes[answers])

    def columns(self, outputs: Array, decision: Decision, target: Target) -> dict[str, Array]:
        predicted = np.array(target.labels, object)[decision.apply(outputs)]
        probabilities = zip(target.labels, outputs.T, strict=True)
        return {"predicted": predicted, **{f"probability_{k}": p for k, p in probabilities}}

    def misses(self, rows: Predictions) -> tuple[Array, Array, Array]:
        given = self.blend_terms(rows.class_scores, rows)
        return rows.answers, given, np.where(rows.answers != rows.truth, 2 - given, 0)


def counterpart(
    measure: Measure, truth: Predictions, threshold: float | None
) -> LabelMeasure | None:
    """The measure that the threshold balances this one against, unless the user fixed it."""
    free = truth.classes == 2 and threshold is None and truth.costs is None
    return COUNTERPARTS.get(measure.name) if free else None


def _break_even(rows: Predictions, criterion: Measure) -> Decision:
    decision = Decision(rows.positive, best_threshold(criterion, rows))
    if _value(BALANCED_ACCURACY, rows, decision) > 0.5 + LEAST_SKILL:
        return decision
    # Scores that tell nothing, such as the baseline's, must not earn a perfect figure.
    return Decision(rows.positive, 0.0 if criterion.name == "specificity" else 1.0)


def _value(measure: Measure, rows: Predictions, decision: Decision) -> float:
    return measure.value(replace(rows, predicted=decision.apply(rows.class_scores)))


def _lesser(first: LabelMeasure, second: LabelMeasure, counts: Counts) -> Array:
    ours, theirs = first.formula(counts), second.formula(counts)
    return np.asarray(np.where(theirs.real < ours.real, theirs, ours))
