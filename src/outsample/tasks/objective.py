"""What "better" means in a study."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data.follow_up import FollowUp
from outsample.measures.base import Measure
from outsample.measures.labels import LabelMeasure
from outsample.measures.predictions import Predictions
from outsample.sampling.resampling import Split
from outsample.tasks.base import Task
from outsample.tasks.decision import Decision
from outsample.tasks.goals import Goal


@dataclass(frozen=True)
class Objective:
    """The measure to choose on, and the whole table's labels and roles in `truth`."""

    task: Task
    measure: Measure
    truth: Predictions
    threshold: float | None = None
    goal: Goal | None = None
    follow_up: FollowUp | None = None

    @cached_property
    def criterion(self) -> Measure:
        """The measure or, where a useless model could make that perfect, one held in check."""
        if self.goal:
            return self.measure
        return self.task.criterion(self.measure, self.truth, self.threshold)

    def truth_on(self, splits: Sequence[Split]) -> Predictions:
        """The labels of the splits' test rows, one split after another."""
        rows = np.concatenate([split.test for split in splits])
        folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        truth = replace(self.truth.take(rows), folds=folds)
        if self.follow_up is None:
            return truth
        # Calibration is fitted to these weights, so no other row may have a say in them.
        return replace(truth, weights=self.follow_up.take(rows).censoring_weights())

    def decision(self, outputs: Array, truth: Predictions) -> Decision:
        """How to turn these calibrated outputs into answers."""
        if self.goal:
            copies = math.ceil(len(truth) / len(self.truth))  # repeats score each row again
            return self.goal.decision(replace(truth, scores=outputs), copies)
        return self.task.decision(outputs, truth, self.measure, self.threshold)

    def value(self, outputs: Array, truth: Predictions, decision: Decision) -> float:
        """The criterion's value for these outputs."""
        if self.measure.needs in ("scores", "probabilities"):  # which spares deciding
            return self.measure.value(replace(truth, scores=outputs))
        if self.goal and decision.nearest is not None and isinstance(self.measure, LabelMeasure):
            # Giving up the goal must buy nothing, so this ranks below all that meet it.
            shortfall = abs(self.goal.share - decision.nearest)
            return -shortfall if self.measure.greater_is_better else 1 + shortfall
        answers = self.task.answers(outputs, decision)
        return self.criterion.value(self.task.predictions(outputs, answers, truth))


def first_best(losses: Sequence[float] | Array) -> int:
    """The position of the least loss. Ties, to within rounding, go to the earlier and simpler."""
    least = min(losses)
    return int(np.argmax(np.asarray(losses) <= least + 1e-7 * abs(least)))
