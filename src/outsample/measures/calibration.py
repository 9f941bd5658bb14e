"""Whether the probabilities of two classes mean what they say, in the figures of TRIPOD+AI."""

import math
from dataclasses import dataclass, field

import numpy as np

from outsample.arrays import Array
from outsample.data.words import counted
from outsample.measures.base import Measure, Needs, Reading
from outsample.measures.limits import Limits, Span, normal_limits
from outsample.measures.predictions import Predictions

NEWTON_STEPS = 60


@dataclass(frozen=True)
class OfRisks(Measure):
    """A figure that is best at 0 or 1, and may err to either side."""

    needs: Needs = field(default="probabilities", kw_only=True)
    binary: bool = field(default=True, kw_only=True)
    descriptive: bool = field(default=True, kw_only=True)


@dataclass(frozen=True)
class Recalibration(OfRisks):
    """A coefficient of the logistic regression of the outcome on the predicted log odds."""

    free_slope: bool  # otherwise it is held at 1, and the figure is the intercept

    def read(self, predictions: Predictions) -> Reading:
        code, scores = predictions.positive_class, predictions.class_scores
        shares = predictions.row_shares
        with np.errstate(divide="ignore"):
            odds = np.log(scores[:, code], dtype=float) - np.log(scores[:, 1 - code], dtype=float)
        finite = np.isfinite(odds)
        usable = finite & (shares > 0)
        used = slice(None) if usable.all() else usable  # which spares copying
        odds, events = odds[used], predictions.truth[used] == code
        if reason := self._obstacle(odds, events):
            return Reading.undefined(reason)
        terms = np.stack([np.ones(len(odds)), odds - odds.mean()][: 1 + self.free_slope])
        if (fitted := _recalibrated(terms, odds, events, shares[used])) is None:
            return Reading.undefined("its logistic regression does not converge")
        influence = np.zeros(len(predictions))
        influence[used] = fitted[1]
        certain = int(np.count_nonzero(shares[~finite]))
        remark = f"without {counted(certain, 'row')} given a probability of 0 or 1"
        return Reading(fitted[0] + self.free_slope, influence, remark if certain else None)

    def bounds(self, predictions: Predictions) -> Limits:
        return -math.inf, math.inf

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        return normal_limits(span)

    def _obstacle(self, odds: Array, events: Array) -> str | None:
        if not len(odds):
            return "every probability is 0 or 1"
        if events.all() or not events.any():
            return "the rows are all of one class"
        if not self.free_slope:
            return None
        if np.ptp(odds) < 1e-6:
            return "every row has the same probability"
        ours, others = odds.compress(events), odds.compress(~events)
        apart = ours.min() >= others.max() or ours.max() <= others.min()
        return "the probabilities separate the classes completely" if apart else None


def _recalibrated(
    terms: Array, odds: Array, events: Array, shares: Array
) -> tuple[float, Array] | None:
    """What the last term must add to the log odds, and each row's influence on that.

    Newton's method starts from the probabilities as they are, which is seldom far off.
    """
    signs = 1.0 - 2 * events
    terms, odds = terms * signs, odds * signs  # so that they give the log odds of being wrong
    best, step, least = np.zeros(len(terms)), np.zeros(len(terms)), math.inf
    for _ in range(NEWTON_STEPS):
        against = np.exp(np.minimum(np.dot(best + step, terms) + odds, 700))
        total = 1 + against
        if (loss := float(np.log(total) @ shares)) > least * (1 + 1e-12):
            step /= 2
            continue
        best, least, wrong = best + step, loss, against / total * shares
        curvature = np.inner(terms * (wrong / total), terms)
        inverse = np.linalg.inv(curvature + np.diag(1e-13 * curvature.diagonal() + 1e-100))
        step = -inverse @ np.dot(terms, wrong)
        if np.abs(step).max() < 1e-7 * max(1, np.abs(best).max()):
            return float(best[-1] + step[-1]), -np.dot(inverse[-1], terms) * wrong
        step /= max(1, np.abs(step).max() / (5 + np.abs(best).max()))  # a flat loss overshoots
    return None


class ObservedExpected(OfRisks):
    """The positive rows that there are, over those that the probabilities add up to."""

    def read(self, predictions: Predictions) -> Reading:
        events, risks = predictions.truth == predictions.positive_class, _risks(predictions)
        if not (expected := predictions.mean(risks)):
            return Reading.undefined("every probability is 0")
        ratio = predictions.mean(events) / expected
        return Reading(ratio, (events - ratio * risks) * (predictions.shares / expected))

    def bounds(self, predictions: Predictions) -> Limits:
        return 0.0, math.inf

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        """Score limits for a count, whose variance grows in step with its mean."""
        risks = _risks(predictions)
        expected = predictions.mean(risks)
        if span.flat:  # as with no positive row, where one more would add this much
            per_unit = 1 / (predictions.effective_units * expected)
        else:  # rows with no surprise among them show less variance than the model itself claims
            claimed = np.sum(risks * (1 - risks) * predictions.shares**2) / expected**2
            per_unit = max(span.variance / span.value, float(claimed))
        pull = span.z**2 * per_unit

        def upper(ratio: float) -> float:
            return ratio + pull / 2 + math.sqrt(pull * ratio + pull**2 / 4)

        lowest = max(0.0, span.lowest)
        return lowest**2 / upper(lowest), upper(span.highest)


def _risks(rows: Predictions) -> Array:
    return rows.class_scores[:, rows.positive_class].astype(float)


SLOPE = Recalibration("calibration_slope", "Calibration slope", free_slope=True)
INTERCEPT = Recalibration(
    "calibration_intercept", "Calibration intercept", free_slope=False, greater_is_better=False
)
OBSERVED_EXPECTED = ObservedExpected("observed_expected", "Observed/expected")
