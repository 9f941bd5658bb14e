"""How large an error to expect of each row: a gamma regression on the sizes of held-out errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.sampling.resampling import Split
from outsample.storage.values import storable
from outsample.views.percentiles import Percentiles, PercentileTerms

RAMPS = 6
PREDICTION_TERMS = 2 + RAMPS
PREDICTION_KNOTS = 65
# Ridge penalties on the prediction's terms and on the columns'. The first gives one spread for all.
PENALTIES = np.array([(1e12, 1e12), (10, 1e12), (10, 3_000), (10, 300), (10, 30)])
MOST_TERMS = 96  # of the columns; those that go most with the errors are kept
FLOOR = 0.02  # of the mean error, so that rows with no error do not ask for no width
OUTLIER = 4.0  # an error beyond this many times its spread pulls no harder
ROWS_AT_ONCE = 4_096
STEPS, LONGEST_STEP = 8, 1.5


@storable("error_spread")
@dataclass(frozen=True)
class Spread:
    """Its logarithm is a sum of smooth terms of the prediction and of each column."""

    percentiles: Percentiles  # of the prediction
    view: PercentileTerms
    slopes: Annotated[Array, "finite _"]
    bounds: tuple[float, float]  # on the sum, as in the rows that it was fitted to
    intercept: float

    def of(self, features: Features, predicted: Array) -> Array:
        """For each row, about the mean size of its error."""
        logs = np.empty(len(predicted))
        for start in range(0, len(logs), ROWS_AT_ONCE):
            rows = np.arange(start, min(start + ROWS_AT_ONCE, len(logs)))
            terms = _terms(self.percentiles, self.view, features.take(rows), predicted[rows])
            logs[rows] = self.slopes @ terms
        return np.asarray(np.exp(self.intercept + logs.clip(*self.bounds)))


def fit_spread(
    features: Features, predicted: Array, errors: Array, weights: Array, splits: Sequence[Split]
) -> tuple[Spread, Array]:
    """The spread, and that of each split's test rows in turn when fitted without them."""
    percentiles, view = Percentiles.of(predicted, PREDICTION_KNOTS), PercentileTerms.of(features)
    terms = _terms(percentiles, view, features, predicted)
    unit = np.average(np.abs(errors), weights=weights) or 1.0
    sizes, weights = np.abs(errors) / unit + FLOOR, weights / weights.mean()

    def held_out(split: Split) -> Array:
        seen = terms[:, split.train]
        slopes, intercepts = _regressions(seen, sizes[split.train], weights[split.train], PENALTIES)
        fitted = slopes @ seen
        bounds = fitted.min(axis=1, keepdims=True), fitted.max(axis=1, keepdims=True)
        return np.asarray(intercepts + np.clip(slopes @ terms[:, split.test], *bounds))

    logs = np.hstack([held_out(split) for split in splits])
    tested = np.concatenate([split.test for split in splits])
    best = int(np.argmin(_loss(logs, sizes[tested]) @ weights[tested]))
    [slopes], [[intercept]] = _regressions(terms, sizes, weights, PENALTIES[[best]])
    fitted = slopes @ terms
    bounds = float(fitted.min()), float(fitted.max())
    spread = Spread(percentiles, view, slopes, bounds, float(intercept + np.log(unit)))
    return spread, unit * np.exp(logs[best])


def _terms(
    percentiles: Percentiles, view: PercentileTerms, features: Features, predicted: Array
) -> Array:
    """Terms × rows. The first follows the prediction far into its tails."""
    place = percentiles.apply(predicted)
    ramps = np.clip((place + 1) * RAMPS / 2 - np.arange(RAMPS)[:, None], 0, 1)
    tails = 1.1 * np.arctanh(0.997 * place)
    return np.vstack([tails, 3 * place**2 - 1, ramps, view.apply(features)])


def _regressions(
    terms: Array, sizes: Array, weights: Array, penalties: Array
) -> tuple[Array, Array]:
    """Slopes and an intercept for each pair of penalties, by Fisher scoring.

    With a log link the gamma's information does not depend on the fit, so it is inverted once.
    """
    shares = weights / weights.sum()
    means = terms @ shares
    kept = _screened(terms, sizes, shares)
    centred = terms[kept] - means[kept, None]
    ridges = penalties[:, (kept >= PREDICTION_TERMS).astype(int)]
    rooted = centred * np.sqrt(weights)
    inverses = np.linalg.inv(rooted @ rooted.T + ridges[:, None] * np.eye(len(kept)))
    slopes, logs = (
        np.zeros(ridges.shape),
        np.full((len(ridges), len(sizes)), np.log(sizes @ shares)),
    )
    for _ in range(STEPS):
        pulls = np.minimum(sizes * np.exp(-logs), OUTLIER) - 1
        gradients = (pulls * weights) @ centred.T - ridges * slopes
        steps = (inverses @ gradients[:, :, None])[:, :, 0]
        moves = steps @ centred + (pulls @ shares)[:, None]
        lengths = LONGEST_STEP / np.abs(moves).max(axis=1, keepdims=True).clip(LONGEST_STEP)
        slopes += lengths * steps
        logs += lengths * moves
    every = np.zeros((len(slopes), len(terms)))
    every[:, kept] = slopes
    return every, (logs @ shares - every @ means)[:, None]


def _screened(terms: Array, sizes: Array, shares: Array) -> Array:
    capped = np.minimum(sizes, OUTLIER)
    strengths = np.abs(terms @ (shares * (capped - capped @ shares)))
    strengths[:PREDICTION_TERMS] = np.inf
    return np.sort(np.argsort(-strengths, kind="stable")[: PREDICTION_TERMS + MOST_TERMS])


def _loss(logs: Array, sizes: Array) -> Array:
    """The gamma's negative log-likelihood, which grows only logarithmically for an outlier."""
    ratios = sizes * np.exp(-logs)
    capped = np.minimum(ratios, OUTLIER)
    return np.asarray(logs + capped + OUTLIER * np.log(ratios / capped))
