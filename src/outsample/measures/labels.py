"""Measures of predicted labels. Each is a formula over the margins of the confusion matrix.

A formula takes any number of leading axes, so the same lines give the value, the value at every
threshold and, by a complex step, the influence of each row.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.measures.base import Measure, Reading
from outsample.measures.limits import Limits, Span, share_limits
from outsample.measures.predictions import Predictions

Figures: TypeAlias = Any  # an array, or one number where there are no leading axes


class Counts(NamedTuple):
    """For each class, along the last axis: rows rightly given it, truly of it, and given it."""

    hits: Array
    actual: Array
    called: Array

    @classmethod
    def of(cls, table: Array) -> "Counts":
        return cls(table.diagonal(), table.sum(axis=1), table.sum(axis=0))


def accuracy(counts: Counts) -> Figures:
    return counts.hits.sum(-1) / counts.actual.sum(-1)


def error(counts: Counts) -> Figures:
    return (counts.actual - counts.hits).sum(-1) / counts.actual.sum(-1)


def precision(counts: Counts) -> Figures:
    return counts.hits / counts.called


def recall(counts: Counts) -> Figures:
    return counts.hits / counts.actual


def specificity(counts: Counts) -> Figures:
    return 1 - (counts.called - counts.hits) / _others(counts.actual)


def missed(counts: Counts) -> Figures:
    return 1 - recall(counts)


def false_alarms(counts: Counts) -> Figures:
    return 1 - specificity(counts)


def flagged(counts: Counts) -> Figures:
    return counts.called / counts.called.sum(-1, keepdims=True)


def lift(counts: Counts) -> Figures:
    """Precision, over the class's share of all rows."""
    return recall(counts) / flagged(counts)


def f1(counts: Counts) -> Figures:
    return 2 * counts.hits / (counts.actual + counts.called)


def balanced_accuracy(counts: Counts) -> Figures:
    several = (counts.actual.real > 0).sum(-1) > 1
    return np.where(several, _mean_of_defined(recall(counts)), np.nan)


def chance_agreement(counts: Counts) -> Figures:
    """The accuracy of guessing with these margins."""
    return (counts.actual * counts.called).sum(-1) / counts.actual.sum(-1) ** 2


def kappa(counts: Counts) -> Figures:
    """Agreement beyond chance: 1 is perfect, 0 is what guessing with these margins gives."""
    return _covariance(counts) / (counts.actual * _others(counts.called)).sum(-1)


def mcc(counts: Counts) -> Figures:
    """The correlation between true and predicted labels."""
    true, given = ((margin * _others(margin)).sum(-1) for margin in (counts.actual, counts.called))
    return _covariance(counts) / np.sqrt(true * given)


def _covariance(counts: Counts) -> Figures:
    total = counts.actual.sum(-1, keepdims=True)
    return (counts.hits * total - counts.actual * counts.called).sum(-1)


def _others(margin: Array) -> Figures:
    return margin.sum(-1, keepdims=True) - margin


def _mean_of_defined(figures: Array) -> Figures:
    defined = np.isfinite(figures)
    return np.where(defined, figures, 0).sum(-1) / defined.sum(-1)


@dataclass(frozen=True)
class LabelMeasure(Measure):
    """A measure that the confusion matrix decides."""

    formula: Callable[[Counts], Figures]
    undefined: str = "no row has any weight"
    least: float = 0.0
    most: float = 1.0
    among: Callable[[Predictions], Array | None] | None = None  # the rows that it is a share of

    def of_counts(self, counts: Counts, positive: int) -> Figures:
        """The value for each entry of the leading axes; not finite where it is undefined."""
        with np.errstate(all="ignore"):
            figures = self.formula(counts)
            if not self.per_class:
                return figures
            return figures[..., positive] if figures.shape[-1] == 2 else _mean_of_defined(figures)

    def value(self, predictions: Predictions) -> float:
        return self._of_table(predictions.table, predictions.positive_class)

    def read(self, predictions: Predictions) -> Reading:
        value = self.value(predictions)
        if math.isnan(value):
            return Reading.undefined(self.undefined)
        slopes = self._slopes(predictions.table, predictions.positive_class)
        influence = slopes.take(predictions.cells)
        influence *= predictions.shares
        return Reading(value, influence, self._classes_left_out(predictions))

    def bounds(self, predictions: Predictions) -> Limits:
        return self.least, self.most

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        if self.among is None or (self.per_class and predictions.classes > 2):
            return self._smoothed_limits(predictions, span)
        among = self.among(predictions)
        rows = predictions.effective_size(among)
        return share_limits(span, rows, predictions.effective_size(among, grouped=True))

    def _of_table(self, table: Array, positive: int) -> float:
        value = float(self.of_counts(Counts.of(table / (table.sum() or 1)), positive))
        return min(self.most, max(self.least, value)) if math.isfinite(value) else math.nan

    def _slopes(self, table: Array, positive: int) -> Array:
        """How the value changes with each cell's share of the table."""
        classes, step = len(table), 1e-30
        margins = np.concatenate(Counts.of(table)) / table.sum()
        nudged = (margins + np.eye(3 * classes) * (step * 1j)).reshape(-1, 3, classes)
        values = self.of_counts(Counts(nudged[:, 0], nudged[:, 1], nudged[:, 2]), positive)
        hits, actual, called = np.where(np.isfinite(values), values.imag, 0).reshape(3, -1) / step
        slopes = np.diag(hits) + actual[:, None] + called
        return np.where(np.abs(slopes) > 1e-12, slopes, 0)

    def _smoothed_limits(self, predictions: Predictions, span: Span) -> Limits:
        """Normal limits after adding z² rows, half of them mistakes, as Agresti and Coull do."""
        table, positive = predictions.table, predictions.positive_class
        rows = predictions.effective_size(grouped=span.flat)
        imagined = span.z**2 / (2 if span.chosen else 1)  # a chosen model's span is wider already
        smooth = table * (rows / table.sum()) + imagined * _imagined_rows(table)
        shift = self._of_table(smooth, positive) - self._of_table(table, positive)
        variance = (smooth * self._slopes(smooth, positive) ** 2).sum() / smooth.sum() ** 2
        if predictions.classes > 2 and (self.per_class or self.formula is balanced_accuracy):
            # A class of n rows hides one nth of its variance, and so a class of one row all of it.
            sizes = np.bincount(predictions.truth, predictions.row_shares > 0)
            hidden = np.mean(1 / sizes[sizes > 0] ** 2) / np.count_nonzero(sizes)
            variance += span.value * (1 - span.value) * hidden
        margin = max(span.margin, span.z * math.sqrt(variance))
        low, high = span.lowest + min(0, shift - margin), span.highest + max(0, shift + margin)
        return max(self.least, low), min(1.0, high)

    def _classes_left_out(self, predictions: Predictions) -> str | None:
        if not self.per_class or predictions.classes == 2:
            return None
        with np.errstate(all="ignore"):
            defined = np.isfinite(self.formula(Counts.of(predictions.table))).sum()
        return mean_over(int(defined), predictions.classes)


class Lift(LabelMeasure):
    def limits(self, predictions: Predictions, span: Span) -> Limits:
        """The wider of a precision's, since flagged rows may be few, and a ratio's."""
        rate = predictions.mean(predictions.truth == predictions.positive_class)
        precision = span.through(lambda lift: min(1.0, max(0.0, lift * rate)), rate)
        flagged = predictions.answers == predictions.positive_class
        low, high = share_limits(
            precision, *(predictions.effective_size(flagged, grouped=g) for g in (False, True))
        )
        factor = math.exp(span.margin / span.value) if span.value else 1.0  # the rate errs too
        return min(low / rate, span.lowest / factor), max(high / rate, span.highest * factor)


def mean_over(defined: int, classes: int) -> str | None:
    """The remark for a macro average that had to leave classes out."""
    remark = f"the mean over the {defined} of {classes} classes for which it is defined"
    return remark if defined < classes else None


def _imagined_rows(table: Array) -> Array:
    """One row in all, shared among the true classes: half right, and half wrong in every way."""
    present = table.sum(axis=1) > 0
    seen = present | table.any(axis=0)
    right = np.eye(len(table))
    wrong = (1 - right) * (seen if seen.sum() > 1 else 1)
    halves = right + wrong / np.maximum(1, wrong.sum(axis=1, keepdims=True))
    return np.asarray(halves * present[:, None] / (2 * present.sum()))


ACCURACY = LabelMeasure("accuracy", "Accuracy", accuracy, among=lambda _: None)
ERROR = LabelMeasure("error", "Error", error, among=lambda _: None, greater_is_better=False)
BALANCED_ACCURACY = LabelMeasure(
    "balanced_accuracy", "Balanced accuracy", balanced_accuracy, "the rows are all of one class"
)
KAPPA = LabelMeasure(
    "kappa", "Kappa", kappa, "the rows and the predictions are all of one class", least=-1
)
MCC = LabelMeasure(
    "mcc", "MCC", mcc, "the rows, or the predictions, are all of one class", least=-1
)
F1 = LabelMeasure("f1", "F1", f1, "no row is positive or predicted to be", per_class=True)
PRECISION = LabelMeasure(
    "precision",
    "Precision",
    precision,
    "no row is predicted to be of the positive class",
    among=lambda rows: rows.answers == rows.positive_class,
    per_class=True,
)
RECALL = LabelMeasure(
    "recall",
    "Recall",
    recall,
    "no row is of the positive class",
    among=lambda rows: rows.truth == rows.positive_class,
    per_class=True,
)
SPECIFICITY = LabelMeasure(
    "specificity",
    "Specificity",
    specificity,
    "every row is of the positive class",
    among=lambda rows: rows.truth != rows.positive_class,
    per_class=True,
)
FLAGGED = LabelMeasure(
    "flagged",
    "Flagged",
    flagged,
    among=lambda _: None,
    per_class=True,
    binary=True,
    descriptive=True,
)
LIFT = Lift(
    "lift",
    "Lift",
    lift,
    "no row is positive, or none is predicted to be",
    most=math.inf,
    per_class=True,
    binary=True,
)
# What `--by` compares between levels.
MISSED = replace(RECALL, name="missed", title="Missed", formula=missed, greater_is_better=False)
FALSE_ALARMS = replace(
    SPECIFICITY,
    name="false_alarms",
    title="False alarms",
    formula=false_alarms,
    greater_is_better=False,
)
