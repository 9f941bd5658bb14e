"""Predicting one of several ordered classes, such as a grade or a pain score."""

from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array, logistic
from outsample.measures.base import Measure, Needs
from outsample.measures.catalogue import OF_ORDERED_CLASSES
from outsample.measures.ordered import STEPS_ERROR, WEIGHTED_KAPPA
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable
from outsample.tasks.calibration import FLATTEST, PULL, Calibration
from outsample.tasks.classification import Classification
from outsample.tasks.decision import Decision

MOST_ROWS = 5_000  # plenty for a slope and the cuts
NEWTON_STEPS = 25


class Ordinal(Classification):
    name = "ordinal"
    title = "Ordered classes of"
    served_by = ("classify", "ordinal")
    ordered = True
    measures = OF_ORDERED_CLASSES
    familiar_measures = ("weighted_kappa", "steps_error", "accuracy")

    def calibrate(
        self, scores: Array, truth: Predictions, votes: bool = False, linear: bool = False
    ) -> list[Calibration]:
        if scores.shape[2] > 1:
            return super().calibrate(scores, truth, votes, linear)
        return [*cumulative_links(scores[:, :, 0], truth)]

    def decision(
        self, outputs: Array, truth: Predictions, measure: Measure, threshold: float | None
    ) -> Decision:
        """The median class, which errs by the fewest steps, unless something else was asked for."""
        of_labels = measure.needs == "labels" and measure not in (WEIGHTED_KAPPA, STEPS_ERROR)
        if of_labels or truth.costs is not None:
            return super().decision(outputs, truth, measure, threshold)
        steps = np.abs(np.arange(truth.classes, dtype=float) - np.arange(truth.classes)[:, None])
        if measure is not WEIGHTED_KAPPA:
            return Decision(costs=steps)
        # Kappa rewards answers that are as spread out as the truth.
        counts = np.bincount(truth.truth, truth.weights, truth.classes)[:, None]
        counts = counts + counts[counts > 0].min() / 2
        costs = (steps**power / counts**strength for power in (1, 2) for strength in (0, 0.5, 1))

        def loss(decision: Decision) -> float:
            return measure.loss(measure.value(replace(truth, predicted=decision.apply(outputs))))

        return min((Decision(costs=each) for each in costs), key=loss)

    def decision_in_words(self, measure: str, rows: Predictions) -> str:
        by_median = measure in (
            STEPS_ERROR.name,
            *(m.name for m in self.measures if m.needs != "labels"),
        )
        words = "It predicts the median class, not the likeliest, so as to err by fewer steps."
        return words if by_median and rows.costs is None else ""

    def predictions(self, outputs: Array, answers: Array, truth: Predictions) -> Predictions:
        rows = super().predictions(outputs, answers, truth)
        return replace(rows, unplaced=truth.classes - outputs.shape[1])

    def as_fitted(
        self, scores: Array, truth: Predictions, votes: bool, needs: Needs
    ) -> Predictions:
        if scores.shape[1] == 1:  # the nearest step is the likeliest
            scores = -np.square(scores - np.arange(truth.classes))
        return super().as_fitted(scores, truth, votes, needs)


@storable("cumulative_link")
@dataclass(frozen=True)
class CumulativeLink(Calibration):
    """Proportional odds: the log odds of class k or lower are bias[k] − slope × score."""

    def apply(self, scores: Array) -> Array:
        assert self.bias is not None
        below = logistic(self.bias - self.slope * scores.astype(float))
        shares = np.diff(below, axis=1, prepend=0.0, append=1.0)
        return np.asarray(shares * (1 - self.floor) + self.floor / shares.shape[1])


def cumulative_links(scores: Array, truth: Predictions) -> list[CumulativeLink]:
    """A link for each setting's out-of-fold scores, by maximum likelihood."""
    rows = slice(None, None, -(-len(truth) // MOST_ROWS))
    weights = np.ones(len(truth)) if truth.weights is None else truth.weights / truth.weights.mean()
    scores = scores[:, rows].astype(float)
    centres, spreads = scores.mean(axis=1), scores.std(axis=1)
    spreads[spreads < 1e-6] = np.inf  # a constant, but for rounding
    # Half a row of every class keeps the cuts finite and in order, whichever classes are absent.
    standard = np.pad((scores - centres[:, None]) / spreads[:, None], ((0, 0), (0, truth.classes)))
    classes = np.r_[truth.truth[rows], np.arange(truth.classes)]
    fitted = _maximum_likelihood(standard, classes, np.r_[weights[rows], [0.5] * truth.classes])
    slopes, floor = fitted[:, -1] / spreads, 0.1 / (len(truth) + 1)
    cuts = fitted[:, :-1] + (slopes * centres)[:, None]
    return [CumulativeLink(float(a), each, floor) for a, each in zip(slopes, cuts, strict=True)]


def _maximum_likelihood(scores: Array, classes: Array, weights: Array) -> Array:
    """Newton's method for every setting at once. Each gets its cuts, then its slope."""
    below = np.cumsum(np.bincount(classes, weights))[:-1] / weights.sum()
    start = np.r_[np.log(below / (1 - below)), FLATTEST]
    best, steps = np.tile(start, (len(scores), 1)), np.zeros((len(scores), len(start)))
    losses, active = np.full(len(scores), np.inf), np.arange(len(scores))
    for _ in range(NEWTON_STEPS):
        tried = best[active] + steps[active]
        loss, gradient, hessian = _derivatives(tried, scores[active], classes, weights)
        helped = loss <= losses[active]  # cuts out of order give NaN
        moved = active[helped]
        steps[active] /= 2
        best[moved], losses[moved] = tried[helped], loss[helped]
        steps[moved] = -np.linalg.solve(hessian[helped], gradient[helped, :, None])[:, :, 0]
        if not len(active := active[np.abs(steps[active]).max(axis=1) > 1e-4]):
            break
    return np.where(best[:, -1:] < FLATTEST, start, best)  # noise must not be turned upside down


@np.errstate(all="ignore")
def _derivatives(
    at: Array, scores: Array, classes: Array, weights: Array
) -> tuple[Array, Array, Array]:
    """The negative log-likelihood, its gradient and its Hessian."""
    cuts = np.pad(at[:, :-1], ((0, 0), (1, 1)), constant_values=((0, 0), (-np.inf, np.inf)))
    lower, upper = (logistic(cuts[:, classes + side] - at[:, -1:] * scores) for side in (0, 1))
    chance = upper - lower
    # A row's loss depends on two log odds: at the cut below its class, and at the one above.
    first = np.stack([lower * (1 - lower), -upper * (1 - upper)]) / chance
    second = first[:, None] * first[None]
    second[[0, 1], [0, 1]] += first * (1 - 2 * np.stack([lower, upper]))
    terms = np.zeros((2, *scores.shape, at.shape[1]))
    for side in (0, 1):
        terms[side, :, :, :-1] = (classes + side - 1)[:, None] == np.arange(at.shape[1] - 1)
        terms[side, :, :, -1] = -scores
    gradient = np.einsum("asr,asrp->sp", first * weights, terms) + PULL * at
    curved = np.einsum("absr,bsrq->asrq", second * weights, terms)
    hessian = (terms.transpose(0, 1, 3, 2) @ curved).sum(axis=0) + PULL * np.eye(at.shape[1])
    return -np.log(chance) @ weights + PULL / 2 * np.sum(at**2, axis=1), gradient, hessian
