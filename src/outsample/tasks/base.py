"""What a task is."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.target import Target
from outsample.measures.base import Measure, Needs
from outsample.measures.predictions import Predictions
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision

TIME_BLOCKS = 30  # neighbours in time err alike, so intervals count blocks and not rows


class Task(ABC):
    """A learner gives raw *scores*, calibration makes them *outputs*, and a decision *answers*.

    The defaults are for a task whose one output is its answer.
    """

    name: str
    title: str  # goes before the target's name
    units = "rows"  # what new cases come as
    served_by: tuple[str, ...]  # a learner may enter if it is made for any of these tasks
    predicts_amounts = False  # on the target's own scale, so that an error is a difference
    needs_queries = False
    ordered = False  # its classes are steps on a scale
    blend_margin = 1.0  # the log-likelihood by which a blend must lead the best single learner
    measures: tuple[Measure, ...]
    default_measure: Measure
    baseline_measure: Measure  # what beating the baseline is judged on
    familiar_measures: tuple[str, ...]  # the names of those that people know best
    miss_titles: tuple[str, str]  # of the first two arrays that `misses` gives
    miss_unit: Literal["share", "amount", "place"]  # of the second

    def strata(self, y: Array) -> Array:
        """Codes that every split should have its share of."""
        return np.zeros(len(y), np.int64)

    def truth(self, dataset: Dataset, costs: Array | None = None) -> Predictions:
        """A dataset's labels and roles as measures take them, with no predictions yet."""
        groups, time = dataset.groups, dataset.time
        if groups is None and dataset.queries is None and time is not None:
            edges = np.quantile(time, np.linspace(0, 1, TIME_BLOCKS + 1)[1:-1], method="lower")
            groups = np.searchsorted(edges, time)
        return Predictions(
            dataset.y, weights=dataset.weights, groups=groups, declared_task=self.name
        )

    def criterion(self, measure: Measure, truth: Predictions, threshold: float | None) -> Measure:
        """What selections are made on, when this measure is asked for."""
        return measure

    def calibrate(
        self, scores: Array, truth: Predictions, votes: bool = False, linear: bool = False
    ) -> list[Calibration]:
        """One for each setting, from settings × rows × outputs of out-of-fold scores.

        That of a `linear` model must leave it an equation.
        """
        return [Calibration()] * len(scores)

    def uncalibrated(self, calibration: Calibration) -> Calibration:
        """What takes its place for a model that is to stay as it was fitted."""
        return Calibration(straight=math.inf)

    def calibrate_average(self, average: Array, truth: Predictions) -> Calibration:
        """For an ensemble's average of calibrated outputs."""
        return Calibration()

    def decision(
        self, outputs: Array, truth: Predictions, measure: Measure, threshold: float | None
    ) -> Decision:
        """How best to turn these outputs into answers."""
        return Decision()

    def decision_in_words(self, measure: str, rows: Predictions) -> str:
        """What a reader would not expect of the decision, beyond its costs and threshold."""
        return ""

    def answers(self, outputs: Array, decision: Decision) -> Array:
        """A class code or a number for each row."""
        return outputs[:, 0]

    def predictions(self, outputs: Array, answers: Array, truth: Predictions) -> Predictions:
        """Outputs and answers beside the truth."""
        return replace(truth, predicted=answers)

    def as_fitted(self, raw: Array, truth: Predictions, votes: bool, needs: Needs) -> Predictions:
        """What a measure needs, from raw scores with no calibration or tuned decision."""
        return replace(truth, predicted=raw[:, 0])

    def blend_terms(self, outputs: Array, truth: Predictions) -> Array:
        """For each row, all that its loss depends on. It averages as the outputs do."""
        return np.asarray(outputs[:, 0] - truth.truth)

    def blend_loss(self, terms: Array) -> Array:
        """Each row's loss."""
        return terms**2

    def loss_per_log_likelihood(self, mean_loss: float) -> float:
        """Under normal errors, it is twice their variance."""
        return 2 * mean_loss

    def labelled(self, answers: Array, target: Target) -> Array:
        """The answers as the table spelled them."""
        return answers

    def columns(self, outputs: Array, decision: Decision, target: Target) -> dict[str, Array]:
        """What `outsample predict` adds to a table."""
        return {"predicted": outputs[:, 0]}

    @abstractmethod
    def misses(self, rows: Predictions) -> tuple[Array, Array, Array]:
        """For each row: what was predicted, the figure that shows the miss, and how bad it is."""
