"""Skewed numbers as normal scores of their ranks, so that a few large values do not dominate."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import centre_and_scale
from outsample.views.steps.step import Learned

SKEWED = 1.0
VERY_SKEWED = 3.0  # where it is typical of the columns, the step helps without being tuned
KNOTS = 101
ENOUGH_ROWS, ENOUGH_CELLS = 10_000, 5_000_000


@storable("normal_scores")
@dataclass(frozen=True)
class NormalScores:
    columns: Annotated[Array, "index knots"]
    knots: Annotated[tuple[Array, ...], "float _"]
    scores: Annotated[tuple[Array, ...], "float _"]

    def apply(self, features: Features) -> Rows:
        """A value beyond the training range reads as the end of that range."""
        numbers = features.numbers.copy()
        for column, knots, scores in zip(self.columns, self.knots, self.scores, strict=True):
            numbers[:, column] = np.interp(numbers[:, column], knots, scores)
        return Rows(replace(features, names=self.renamed(features.names), numbers=numbers))

    def renamed(self, names: Names) -> Names:
        changed = {names.numbers[column] for column in self.columns}
        numbers, increasing, decreasing = (
            tuple(f"{name} (normal score)" if name in changed else name for name in listed)
            for listed in (names.numbers, names.increasing, names.decreasing)
        )
        return replace(names, numbers=numbers, increasing=increasing, decreasing=decreasing)


def normal_scores(train: TrainingSet) -> Learned:
    """Learn the step, for the columns that are skewed in these rows."""
    sample = _sample(train.features.numbers)
    columns = np.flatnonzero(skewness(sample) > SKEWED)
    if not len(columns):
        return None
    knots, scores = zip(*map(_curve, sample.T[columns]), strict=True)
    step = NormalScores(columns, knots, scores)
    return step, train.with_features(step.apply(train.features).features)


def normal_scores_if_needed(train: TrainingSet) -> Learned:
    """The same step, only if most numbers in these rows are very skewed."""
    skews = skewness(train.features.numbers)
    skews = skews[skews > 0]
    return train.shared(normal_scores) if np.sum(skews > VERY_SKEWED) > len(skews) / 2 else None


def skewness(numbers: Array) -> Array:
    """The size of each column's skew. It is 0 for two values, which no transform can help."""
    numbers = _sample(numbers)
    centre, scale = centre_and_scale(numbers, np.isnan(numbers), np.ones(len(numbers)))
    values = (numbers - centre) / scale
    between = (values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))
    present = np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1)
    return np.asarray(
        np.abs(np.nansum(values * values * values, axis=0)) / present * between.any(0)
    )


def _sample(numbers: Array) -> Array:
    enough = min(ENOUGH_ROWS, max(ENOUGH_CELLS // max(numbers.shape[1], 1), KNOTS))
    if len(numbers) <= enough:
        return numbers
    return numbers[np.random.default_rng(0).choice(len(numbers), enough, replace=False)]


def _curve(column: Array) -> tuple[Array, Array]:
    """Evenly spaced quantiles, and the normal score of each one's middle rank."""
    from scipy.special import ndtri

    ordered = np.sort(column[~np.isnan(column)])
    knots = np.unique(ordered[np.arange(KNOTS) * (len(ordered) - 1) // (KNOTS - 1)])
    ranks = ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")
    return knots, ndtri(ranks / (2 * len(ordered)))
