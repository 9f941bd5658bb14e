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
        shares = np.broadcast_to(predictions.shares, len(predictions))
        with np.errstate(divide="ignore"):
            odds = np.log(scores[:, code], dtype=float) - np.log(scores[:, 1 - code], dtype=float)
        finite = np.isfinite(odds)
        used = finite & (shares > 0)
        odds, events = odds[used], predictions.truth[used] == code
        if reason := self._obstacle(odds, events):
            return Reading.undefined(reason)
        terms = np.stack([np.ones(len(odds)), odds - odds.mean()][: 1 + self.free_slope])
        offset = np.zeros(len(odds)) if self.free_slope else odds
        if (fitted := _logistic_fit(terms, offset, events, shares[used])) is None:
            return Reading.undefined("its logistic regression does not converge")
        influence = np.zeros(len(predictions))
        influence[used] = fitted[1]
        certain = int(np.count_nonzero(shares[~finite]))
        remark = f"without {counted(certain, 'row')} given a probability of 0 or 1"
        return Reading(fitted[0], influence, remark if certain else None)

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
        ours, others = odds[events], odds[~events]
        apart = ours.min() >= others.max() or ours.max() <= others.min()
        return "the probabilities separate the classes completely" if apart else None


def _logistic_fit(
    terms: Array, offset: Array, events: Array, shares: Array
) -> tuple[float, Array] | None:
    """The last term's coefficient and each row's influence on it, by damped Newton steps."""
    signs = np.where(events, 1.0, -1.0)
    best, step, least = np.zeros(len(terms)), np.zeros(len(terms)), math.inf
    for _ in range(NEWTON_STEPS):
        margins = signs * ((best + step) @ terms + offset)
        losses = np.logaddexp(0, -margins)
        if (loss := float(losses @ shares)) > least * (1 + 1e-12):
            step /= 2
            continue
        best, least, wrong = best + step, loss, -np.expm1(-losses)
        inverse = np.linalg.pinv((terms * (shares * wrong * (1 - wrong))) @ terms.T)
        pulls = inverse @ (terms * (shares * signs * wrong))
        step = pulls.sum(axis=1)
        if np.abs(step).max() < 1e-9 * max(1, np.abs(best).max()):
            return float(best[-1] + step[-1]), pulls[-1]
        step /= max(1, np.abs(step).max() / (5 + np.abs(best).max()))  # a flat start overshoots
    return None


class ObservedExpected(OfRisks):
    """The positive rows that there are, over those that the probabilities add up to."""

    def read(self, predictions: Predictions) -> Reading:
        events, risks = predictions.truth == predictions.positive_class, _risks(predictions)
        if not (expected := predictions.mean(risks)):
            return Reading.undefined("every probability is 0")
        ratio = predictions.mean(events) / expected
        return Reading(ratio, (events - ratio * risks) * (predictions.shares / expected))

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
