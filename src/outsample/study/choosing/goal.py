"""What "better" means in a study."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from outsample.arrays import Array
from outsample.measures.base import Measure
from outsample.measures.catalogue import MEASURES, MeasureLike
from outsample.measures.labels import BALANCED_ACCURACY, RECALL, SPECIFICITY, Counts, LabelMeasure
from outsample.measures.predictions import Predictions
from outsample.measures.thresholds import best_threshold
from outsample.sampling.plan import Split
from outsample.study.choosing.decision import Decision, cheapest, favouring_rare_classes

DEFAULT_MEASURES = {"classify": "log_loss", "regress": "mse", "rank": "ndcg"}

# Alone, each of these is perfect for a useless model, so it is held level with its counterpart.
COUNTERPARTS = {"recall": SPECIFICITY, "specificity": RECALL, "precision": RECALL}
LEAST_SKILL = 0.01  # in balanced accuracy, beyond one half
UNTUNED = {"precision", "specificity", "accuracy", "error"}  # the likeliest class suits them


@dataclass(frozen=True)
class Goal:
    """The measure to choose on, and the whole table's labels and roles in `truth`."""

    measure: Measure
    truth: Predictions
    threshold: float | None = None

    @property
    def counterpart(self) -> LabelMeasure | None:
        """The measure that the threshold balances this one against, unless the user fixed it."""
        free = self.truth.classes == 2 and self.threshold is None and self.truth.costs is None
        return COUNTERPARTS.get(self.measure.name) if free else None

    @cached_property
    def objective(self) -> Measure:
        """What choices are made on: the measure, or the lesser of it and its counterpart."""
        measure, other = self.measure, self.counterpart
        if other is None or not isinstance(measure, LabelMeasure):
            return measure
        return replace(measure, formula=partial(_lesser, measure, other), among=None)

    def truth_on(self, splits: Sequence[Split]) -> Predictions:
        """The labels of the splits' test rows, one split after another."""
        rows = np.concatenate([split.test for split in splits])
        folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        return replace(self.truth.take(rows), folds=folds)

    def decision(self, outputs: Array, truth: Predictions) -> Decision:
        """How to turn these calibrated outputs into classes."""
        if not truth.classes:
            return Decision()
        if self.threshold is not None:
            return Decision(truth.positive, self.threshold)
        if truth.costs is not None:
            return cheapest(truth.costs, truth.positive)
        if self.counterpart:
            return self._break_even(outputs, truth)
        if self.measure.needs != "labels" or self.measure.name in UNTUNED:
            return Decision(truth.positive, 0.5 if truth.classes == 2 else None)
        if truth.classes == 2:
            return Decision(
                truth.positive, best_threshold(self.measure, replace(truth, scores=outputs))
            )
        shares = np.bincount(truth.truth, truth.weights, truth.classes)
        shares = np.maximum(shares, shares[shares > 0].min()) / shares.sum()
        decisions = [favouring_rare_classes(shares, strength) for strength in np.linspace(0, 1, 5)]
        return min(decisions, key=lambda each: self.loss(self.value(outputs, truth, each)))

    def value(self, outputs: Array, truth: Predictions, decision: Decision) -> float:
        """The measure of these outputs."""
        if truth.classes and self.measure.needs != "labels":
            return self.measure.value(replace(truth, scores=outputs))
        return self.objective.value(decision.beside(outputs, truth))

    def loss(self, value: float) -> float:
        """A measure's value such that less is better, and undefined is worst."""
        if math.isnan(value):
            return math.inf
        return -value if self.measure.greater_is_better else value

    def _break_even(self, outputs: Array, truth: Predictions) -> Decision:
        threshold = best_threshold(self.objective, replace(truth, scores=outputs))
        decision = Decision(truth.positive, threshold)
        if BALANCED_ACCURACY.value(decision.beside(outputs, truth)) > 0.5 + LEAST_SKILL:
            return decision
        # Scores that tell nothing, such as the baseline's, must not earn a perfect figure.
        return Decision(truth.positive, 0.0 if self.measure.name == "specificity" else 1.0)


def _lesser(first: LabelMeasure, second: LabelMeasure, counts: Counts) -> Array:
    ours, theirs = first.formula(counts), second.formula(counts)
    return np.asarray(np.where(theirs.real < ours.real, theirs, ours))


def task_of(measure: MeasureLike | None) -> str | None:
    """The task that asking for this measure implies, if it implies one."""
    tasks = {task for known in MEASURES if known.name == measure for task in known.tasks}
    return tasks.pop() if len(tasks) == 1 else None


def first_best(losses: Sequence[float] | Array) -> int:
    """The position of the least loss. Ties, to within rounding, go to the earlier and simpler."""
    least = min(losses)
    return int(np.argmax(np.asarray(losses) <= least + 1e-7 * abs(least)))
