"""The Kolmogorov-Smirnov statistic, by which credit scores are judged."""

import math

import numpy as np

from outsample.measures.base import Measure, Reading
from outsample.measures.limits import Limits, Span
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps

LUCK = 0.5  # what taking the widest of many gaps adds to a small one, in √(1/n₁ + 1/n₀)


class KolmogorovSmirnov(Measure):
    """The widest gap, at any threshold, between the shares of the two classes above it."""

    def read(self, predictions: Predictions) -> Reading:
        code = predictions.positive_class
        scores = predictions.class_scores[:, code]
        steps = Steps.of(predictions.truth == code, scores, predictions.weights)
        positives, negatives = steps.positives.sum(), steps.negatives.sum()
        if not positives or not negatives:
            return Reading.undefined("the rows are all of one class")
        found, alarms = steps.positives.cumsum() / positives, steps.negatives.cumsum() / negatives
        gaps = np.abs(found - alarms)
        at = int(np.argmax(gaps >= gaps.max() - 1e-12))  # the first, whatever the rounding
        above, sign = np.arange(len(gaps)) <= at, np.sign(found[at] - alarms[at])
        influence = steps.to_rows((alarms[at] - above) / negatives, (above - found[at]) / positives)
        return Reading(min(1.0, float(gaps[at])), sign * influence)

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        positive = predictions.truth == predictions.positive_class
        sizes = [predictions.effective_size(of, grouped=span.flat) for of in (positive, ~positive)]
        per_row = sum(1 / size for size in sizes)
        if predictions.units is not None and not span.flat:  # rows of a group stray together
            alone = np.square(np.asarray(self.read(predictions).influence)).sum()
            per_row *= max(1.0, span.variance / alone) if alone else 1
        luck = LUCK * math.sqrt(per_row * (1 - span.value))
        reach = span.z**2 * per_row / 4  # keeps the interval open where no row is misplaced
        margin = math.hypot(span.margin, reach)
        return max(0.0, span.lowest - margin - max(luck, reach)), min(1.0, span.highest + margin)


KS = KolmogorovSmirnov("ks", "KS", needs="scores", binary=True)
