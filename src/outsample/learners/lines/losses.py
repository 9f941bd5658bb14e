"""Half the deviance of each family, with its derivatives in the sums (outputs × rows)."""

import math
from typing import Protocol

import numpy as np

from outsample.arrays import Array
from outsample.learners.outputs import output_classes, seen_classes
from outsample.views.rows import TrainingSet


class Loss(Protocol):
    """With several outputs it is the multinomial one, whose outputs are coupled."""

    weights: Array

    @property
    def start(self) -> Array:
        """The best constant for each output."""

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        """The loss, its slope in each sum, and what `curvature` needs. It may overwrite `sums`."""

    def curvature(self, state: Array) -> Array:
        """The second derivative in each sum."""


class Squared:
    def __init__(self, target: Array, weights: Array) -> None:
        self.target, self.weights = target, weights
        self.start = np.array([np.average(target, weights=weights)])

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        errors = sums - self.target
        slope = self.weights * errors
        return float(np.vdot(slope, errors)) / 2, slope, errors

    def curvature(self, state: Array) -> Array:
        return self.weights[None]


class Binomial:
    def __init__(self, events: Array, weights: Array) -> None:
        self.weights = weights
        self.signs = np.where(events, -1, 1).astype(np.float32)  # so the sums keep their precision
        self.signed_weights = self.signs * weights

    @property
    def start(self) -> Array:
        return np.log([self.weights[self.signs < 0].sum() / self.weights[self.signs > 0].sum()])

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        against = self.signs * sums
        odds = np.exp(against.clip(-40, 40))  # beyond this the loss is 0, or `against` itself
        total = 1 + odds
        wrong = odds / total
        value = np.maximum(np.log(total), against)[0] @ self.weights
        return float(value), self.signed_weights * wrong, wrong

    def curvature(self, state: Array) -> Array:
        return np.asarray(self.weights * state * (1 - state))


class Multinomial:
    """Its state is the probabilities."""

    def __init__(self, codes: Array, weights: Array) -> None:
        self.weights = weights
        self.truth = codes * len(codes) + np.arange(len(codes))  # positions in the flat sums
        self.start = np.log(np.bincount(codes, weights))
        self.start -= self.start.mean()

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        sums -= sums.max(axis=0)
        of_truth = sums.take(self.truth)
        least = math.log(np.finfo(sums.dtype).tiny) / 3  # subnormal products would be slow
        shares = np.exp(np.maximum(sums, least, out=sums), out=sums)
        total = shares.sum(axis=0)
        shares *= 1 / total
        weights = self.weights.astype(sums.dtype)
        slope = shares * weights
        slope.reshape(-1)[self.truth] -= weights
        return float((np.log(total) - of_truth) @ self.weights), slope, shares

    def curvature(self, state: Array) -> Array:
        return np.asarray(self.weights * state * (1 - state))


class Tweedie:
    """With a log link. A power of 1 is the Poisson family, and 2 the gamma."""

    def __init__(self, target: Array, weights: Array, power: float) -> None:
        self.target, self.weights, self.power = target, weights, power
        self.start = np.log([np.average(target, weights=weights)])
        # Where the target is 0 the best sum is minus infinity, and the loss there is 0.
        above = target > 0
        self.least = self._terms(np.log(target[above]), target[above])[0] @ weights[above]

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        losses, rising, falling = self._terms(sums, self.target)
        curvature = (2 - self.power) * rising + (self.power - 1) * falling
        value = losses[0] @ self.weights - self.least
        return float(value), self.weights * (rising - falling), curvature

    def curvature(self, state: Array) -> Array:
        return np.asarray(self.weights * state)

    def _terms(self, sums: Array, target: Array) -> tuple[Array, Array, Array]:
        """The loss, and the two parts of its slope."""
        up, down = 2 - self.power, self.power - 1
        rising = np.exp(up * sums) if up else np.ones_like(sums)
        falling = target * np.exp(np.minimum(-down * sums, 600)) if down else target
        losses = (rising / up if up else sums) + (falling / down if down else -target * sums)
        return losses, rising, falling


class Pairs:
    """The log loss of each `higher` row's sum less that of its `lower` row, among `size` rows."""

    def __init__(self, higher: Array, lower: Array, weights: Array, size: int) -> None:
        self.sides, self.weights, self.size = (higher, lower), weights, size
        self.start = np.zeros(1)
        self.of_gaps = Binomial(np.ones(len(weights), bool), weights)

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        higher, lower = (sums.take(side, axis=1) for side in self.sides)
        value, slope, wrong = self.of_gaps(higher - lower)
        return value, np.subtract(*self._by_row(slope)), wrong

    def curvature(self, state: Array) -> Array:
        """Overstated, since it leaves out a coupling of rows that may double it."""
        return np.asarray(1.5 * np.add(*self._by_row(self.of_gaps.curvature(state))))

    def _by_row(self, values: Array) -> list[Array]:
        return [np.bincount(side, values[0], self.size)[None] for side in self.sides]


def class_loss(train: TrainingSet) -> Loss:
    """The log loss over the classes that the training rows have."""
    classes = output_classes(train)
    seen = seen_classes(train)
    if seen.sum() == 2:
        return Binomial(train.target == classes[0], train.weights)
    return Multinomial((np.cumsum(seen) - 1)[train.target], train.weights)
