"""What a decision list needs to know of its target, for classes and for a number.

Sums have their kinds along the first axis, and groups of rows along the others.
"""

import numpy as np

from outsample.arrays import Array

PRIOR_ROWS = 2.0  # that each rule's class shares borrow from all the rows
SPREADS = (-1.3, 0.0, 1.3)  # a new rule aims at a number this many deviations from the mean
NOTHING = 1e-9  # of weight, or of the target's range


class ClassOutcome:
    """A group of rows is summed up by its weight in each class."""

    def __init__(self, target: Array, weights: Array, classes: int) -> None:
        self.target, self.weights, self.classes = target.astype(np.int64), weights, classes
        self.prior = PRIOR_ROWS * np.bincount(self.target, weights, classes) / weights.sum()
        self.aims = np.flatnonzero(self.prior).tolist()

    def sums(self, groups: Array, count: int) -> Array:
        cells = np.bincount(self.target * count + groups, self.weights, self.classes * count)
        return cells.reshape(self.classes, count)

    def sizes(self, sums: Array) -> Array:
        return np.asarray(sums.sum(axis=0))

    def values(self, sums: Array) -> Array:
        return np.asarray((sums.T + self.prior) / (self.sizes(sums).T + PRIOR_ROWS)[..., None])

    def losses(self, sums: Array, errors: Array) -> Array:
        """Each group's negative log-likelihood."""
        sizes, prior = self.sizes(sums), self.prior.reshape(-1, *[1] * (sums.ndim - 1))
        own = (sums * np.log(sums + (prior + NOTHING))).sum(axis=0)
        return np.asarray(sizes * np.log(sizes + PRIOR_ROWS) - own)

    def errors(self, sums: Array, groups: Array) -> Array:
        """Each row's weighted Brier score."""
        shares = self.values(sums)
        table = np.square(shares).sum(axis=1, keepdims=True) - 2 * shares + 1
        return np.asarray(self.weights * table.take(groups * self.classes + self.target))

    def errors_under(self, aim: int, rows: Array) -> Array:
        """The same, under a new rule with this aim."""
        return np.asarray(2 * self.weights * (self.target != aim))


class NumberOutcome:
    """A group of rows is summed up by its weight, and its total of the rescaled target."""

    aims = range(len(SPREADS))

    def __init__(self, target: Array, weights: Array) -> None:
        self.centre = np.average(target, weights=weights)
        self.scale = np.abs(target - self.centre).max() or 1.0
        self.target, self.weights = (target - self.centre) / self.scale, weights
        self.weighted = self.target * weights

    def sums(self, groups: Array, count: int) -> Array:
        return np.array([np.bincount(groups, w, count) for w in (self.weights, self.weighted)])

    def sizes(self, sums: Array) -> Array:
        return np.asarray(sums[0])

    def values(self, sums: Array) -> Array:
        return np.asarray(self.centre + self.scale * sums[1] / sums[0])[:, None]

    def losses(self, sums: Array, errors: Array) -> Array:
        """Up to a constant, for normal errors of the present variance."""
        variance = errors.sum() / len(errors) + NOTHING**2
        return np.asarray(np.square(sums[1]) / np.maximum(sums[0], NOTHING) / (-2 * variance))

    def errors(self, sums: Array, groups: Array) -> Array:
        return np.asarray(self.weights * np.square(self.target - (sums[1] / sums[0])[groups]))

    def errors_under(self, aim: int, rows: Array) -> Array:
        target, shares = self.target[rows], self.weights[rows] / self.weights[rows].sum()
        mean = shares @ target
        value = mean + SPREADS[aim] * np.sqrt(shares @ np.square(target - mean))
        return np.asarray(self.weights * np.square(self.target - value))
