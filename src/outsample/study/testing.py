"""Scoring the saved model on rows that it has never seen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.target import Target
from outsample.engine.jobs import digest
from outsample.finding import Finding
from outsample.inference.assessment import Assessment, assess
from outsample.inference.estimates import Estimate
from outsample.measures.catalogue import MeasureLike, find_measure
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable
from outsample.study.document import findings_json, opening_json, top_tenth_json
from outsample.study.findings.later_table import Sketch, examine_test_table
from outsample.study.labels import labels_of
from outsample.study.looks import column_digests
from outsample.study.model import Model
from outsample.study.shortfalls import shortfalls


@storable("test_predictions")
@dataclass(frozen=True)
class Exam:
    """A model's predictions for labelled rows. For sealed rows, this is all that is stored."""

    source: str
    target: Target  # with any class that training never saw
    predictions: Predictions
    row_numbers: Array
    findings: tuple[Finding, ...] = ()
    contents: tuple[str, ...] = ()  # a digest of each column

    @property
    def key(self) -> str:
        """What `looks_at` knows these rows by."""
        position = digest(self.target.name, self.row_numbers, self.predictions.truth)
        return " ".join([position, *self.contents])

    def assessment(self, measure: MeasureLike | None) -> Assessment:
        """The usual measures and this one. A function is told of any class that is new here."""
        target = self.target
        classes = target.classes if target.labels else None
        also = [] if measure is None else [find_measure(measure, target.task, classes)]
        return assess(self.predictions, target.labels, also=also)


@dataclass(frozen=True, repr=False)
class Tested:
    """What `outsample test` reports."""

    exam: Exam
    assessment: Assessment
    looks: int  # at these rows, this one included
    sealed: bool
    expected: Assessment  # what the study estimated
    measure: str
    trained_on: int  # the study's rows

    def __repr__(self) -> str:
        values = ", ".join(
            f"{k}={e.value:.4g}" for k, e in self.estimate.items() if e.value is not None
        )
        return f"Tested(rows={len(self.exam.predictions)}, looks={self.looks}, {values})"

    @property
    def estimate(self) -> Mapping[str, Estimate]:
        return self.assessment.estimates

    @property
    def findings(self) -> tuple[Finding, ...]:
        exam = self.exam
        failed = shortfalls(
            exam.target, exam.predictions, self.assessment, self.expected, self.trained_on
        )
        if self.looks < 2:
            return (*failed, *exam.findings)
        message = (
            f"This is look {self.looks} at these rows. If an earlier look guided any change, "
            "the score is now too kind."
        )
        return (Finding("repeated_look", message, serious=True), *failed, *exam.findings)

    def to_json(self) -> dict[str, Any]:
        return {
            **opening_json(self.exam.target, len(self.exam.predictions), self.measure),
            **self.assessment.to_json(),
            **top_tenth_json(self.exam.predictions),
            "looks": self.looks,
            "findings": findings_json(self.findings),
        }


def examined(
    model: Model, dataset: Dataset, costs: Array | None, train: Sketch | None = None
) -> Exam:
    """Predict a dataset that the model's schema has read, and compare it with `train`."""
    findings: tuple[Finding, ...] = ()
    if train:
        found = (*examine_test_table(train, dataset.table), *dataset.findings)
        findings = tuple(dict.fromkeys((*found, *model.findings(dataset.table))))
    truth = labels_of(dataset, costs)
    scores = model.scores(dataset.table)
    predictions = model.choice.decision.beside(scores, truth)
    if truth.classes > scores.shape[1]:
        unseen = np.zeros((len(scores), truth.classes - scores.shape[1]))
        predictions = replace(predictions, scores=np.hstack([scores, unseen]))
    source, rows = dataset.table.source, dataset.row_numbers
    return Exam(source, dataset.target, predictions, rows, findings, column_digests(dataset))
