"""Areas under the ROC and precision-recall curves, which depend only on the order of scores."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.measures.base import Measure, Needs, Reading
from outsample.measures.labels import mean_over
from outsample.measures.limits import Limits, Span, normal_limits, score_limits, share_limits
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps


@dataclass(frozen=True)
class Area(Measure):
    """A mean over the positive rows. For many classes, each in turn is the positive one."""

    needs: Needs = field(default="scores", kw_only=True)
    per_class: bool = field(default=True, kw_only=True)

    @abstractmethod
    def of_steps(self, steps: Steps) -> tuple[float, Array, Array]:
        """The area, and its slope in the weight of a negative and of a positive at each step."""

    def parts(self, predictions: Predictions) -> Sequence[Array | slice]:
        """The sets of rows whose scores are compared with each other."""
        return [slice(None)]

    def value(self, predictions: Predictions) -> float:
        return self._over_classes(predictions, None).value

    def read(self, predictions: Predictions) -> Reading:
        reading = self._over_classes(predictions, np.zeros(len(predictions)))
        if predictions.classes == 2 and reading.influence is not None:
            positive = predictions.truth == predictions.positive_class
            if min(map(predictions.effective_size, (positive, ~positive))) <= 1:
                return Reading(reading.value, None, "a class with one row gives no interval")
        return reading

    def _over_classes(self, predictions: Predictions, influence: Array | None) -> Reading:
        folds = self.parts(predictions)
        codes = _judged_classes(predictions)
        areas = [self._of_class(predictions, code, folds, influence) for code in codes]
        defined = [area for area in areas if not math.isnan(area)]
        if not defined:
            several = len(folds) > 1
            return Reading.undefined(f"the rows{' of each fold' * several} are all of one class")
        if influence is not None:
            influence /= len(defined)
        return Reading(sum(defined) / len(defined), influence, mean_over(len(defined), len(codes)))

    def _of_class(
        self, rows: Predictions, code: int, folds: Sequence[Array | slice], influence: Array | None
    ) -> float:
        """One class against the rest, within each fold. Its influences are added to those given."""
        positive, scores, weights = rows.truth == code, rows.class_scores[:, code], rows.weights
        usable = []
        for fold in folds:
            steps = Steps.of(
                positive[fold], scores[fold], None if weights is None else weights[fold]
            )
            if steps.positives.any() and steps.negatives.any():
                usable.append((fold, steps, steps.positives.sum(), *self.of_steps(steps)))
        if not usable:
            return math.nan
        total = sum(size for _, _, size, *_ in usable)
        mean = float(sum(size * area for _, _, size, area, *_ in usable) / total)
        if influence is not None:
            sizes = (rows.effective_size(~positive), rows.effective_size(positive))
            unbias = [math.sqrt(size / (size - 1)) / total if size > 1 else 0 for size in sizes]
            for fold, steps, size, area, of_negative, of_positive in usable:
                influence[fold] += steps.to_rows(
                    of_negative * (size * unbias[0]), (of_positive * size + area - mean) * unbias[1]
                )
        return min(1.0, mean)


class RocArea(Area):
    """The chance that a positive row outscores a negative one; a tie counts half."""

    def parts(self, predictions: Predictions) -> Sequence[Array | slice]:
        # Pairs scored by different folds' models read too low.
        if predictions.folds is None or not predictions.several_folds:
            return super().parts(predictions)
        return rows_by_code(predictions.folds)

    def of_steps(self, steps: Steps) -> tuple[float, Array, Array]:
        # DeLong's placements: the share of the other class that a row is rightly ordered with.
        positives, negatives = steps.positives.sum(), steps.negatives.sum()
        of_negative = (steps.positives.cumsum() - steps.positives / 2) / positives
        of_positive = 1 - (steps.negatives.cumsum() - steps.negatives / 2) / negatives
        area = float(steps.positives @ of_positive / positives)
        return area, (of_negative - area) / negatives, (of_positive - area) / positives

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        if predictions.classes == 2 and not span.chosen and not span.flat:
            return normal_limits(span, 0.0, 1.0)  # DeLong's
        sizes = _class_sizes(predictions, span)
        per_pair = sum(1 / (ours * rest) for ours, rest in sizes) / len(sizes) ** 2
        per_row = sum(max(0, (ours + rest) / 2 - 1) / (ours * rest) for ours, rest in sizes)
        per_row /= len(sizes) ** 2

        def modelled(area: float) -> float:
            """Hanley and McNeil's variance, in Newcombe's symmetric form."""
            shape = (1 - area) / (2 - area) + area / (1 + area)
            return area * (1 - area) * (per_pair + per_row * shape)

        excess = 1.0 if span.flat else max(1.0, span.variance / (modelled(span.value) or 1))
        return score_limits(span, lambda area: excess * modelled(area))


class PrecisionArea(Area):
    """The mean, over the positive rows, of the precision among rows that score at least as high.

    Folds are pooled: with a few positive rows in each, it would read far too high within them.
    """

    def of_steps(self, steps: Steps) -> tuple[float, Array, Array]:
        found = steps.positives.cumsum()
        called = found + steps.negatives.cumsum()
        called[called == 0] = 1  # rows of no weight at the top
        precision, gained = found / called, steps.positives / called
        area = float(steps.positives @ precision / found[-1])
        # A row also counts in the precision of every positive at or below it.
        of_negative = -(gained * precision)[::-1].cumsum()[::-1]
        of_positive = precision - area + gained[::-1].cumsum()[::-1] + of_negative
        return area, of_negative / found[-1], of_positive / found[-1]

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        sizes = _class_sizes(predictions, span)
        positives = len(sizes) ** 2 / sum(1 / ours for ours, _ in sizes)
        return share_limits(span, positives / span.value, positives)


def _judged_classes(predictions: Predictions) -> Sequence[int]:
    return [predictions.positive_class] if predictions.classes == 2 else range(predictions.classes)


def _class_sizes(predictions: Predictions, span: Span) -> list[tuple[float, float]]:
    """The effective sizes of each class and of the rest, where there are both."""
    in_class = (predictions.truth == code for code in _judged_classes(predictions))
    size = predictions.effective_size
    sizes = [(size(ours, grouped=span.flat), size(~ours, grouped=span.flat)) for ours in in_class]
    return [pair for pair in sizes if all(pair)]


AUC = RocArea("auc", "AUC")
AVERAGE_PRECISION = PrecisionArea("average_precision", "Average precision")
