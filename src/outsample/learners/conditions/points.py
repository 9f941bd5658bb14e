"""Choosing a few conditions for a logistic regression, and rounding it to whole points.

Rows that meet the same conditions are alike, so each fit is to a few dozen patterns. One pass over
the rows gives the score test of adding any condition, or of swapping it for any that is held.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array, logistic
from outsample.kernels.conditions import ROUNDING, running_totals
from outsample.views.conditions import Offered

RIDGE, INTERCEPT_RIDGE = 0.5, 1e-3  # they keep a condition that separates the classes finite
TRIALS = 4  # of the most promising moves are fitted in full
LEAST_GAIN = 1e-3  # in log-likelihood
NEWTON_STEPS = 30
SCALES = 60  # tried for the points


class Fit(NamedTuple):
    """A logistic regression on patterns. The intercept comes first."""

    loss: float
    coefficients: Array
    hessian: Array


class Support(NamedTuple):
    """Some conditions, the patterns in which rows meet them, and their fit."""

    conditions: tuple[int, ...]  # by their place among those offered
    patterns: Array  # for each row
    design: Array  # patterns × (1 + conditions)
    counts: Array  # patterns × classes
    fit: Fit


class Search:
    """Forward selection, with swaps after each step. `directions` is for the numbers."""

    def __init__(self, offered: Offered, directions: Array) -> None:
        self.offered, self.weights = offered, offered.table.weights
        self.target = offered.table.target.astype(np.int64)
        column, start, stop, _ = offered.spans
        # Points go to the rarer side of a cut, so that a gap reads as the usual one.
        self.rarer = self._sums(self.weights[:, None])[:, 0] <= len(self.weights) / 2 + ROUNDING
        rising = (stop == offered.offsets[column + 1]) * 1 - (start == offered.offsets[column] + 1)
        directions = np.pad(directions, (0, len(offered.table.sizes) - len(directions)))
        self.signs = directions[column] * np.where(offered.spans.negated, -rising, rising)

    def supports(self) -> Iterator[Support]:
        """The best found of no conditions, of one, and so on while any helps."""
        best: Support | None = self._support((), np.zeros(1))
        while best:
            swaps, additions = self._promise(best)
            while better := self._best_of(best, swaps, adding=False):
                swaps, additions = self._promise(best := better)
            yield best
            best = self._best_of(best, additions, adding=True)

    def _sums(self, values: Array) -> Array:
        """Conditions × channels: the totals of these values over the rows that meet each."""
        totals = np.zeros((self.offered.offsets[-1] + 1, values.shape[1]))
        running_totals(self.offered.cells, np.ascontiguousarray(values), totals)
        _, start, stop, negated = self.offered.spans
        sums = totals[stop] - totals[start]
        sums[negated] = totals[self.offered.offsets[1]] - sums[negated]
        return np.asarray(sums)

    def _promise(self, held: Support) -> tuple[Array, Array]:
        """The gain to second order of each swap (held × offered) and of each addition."""
        risks = logistic(held.design @ held.fit.coefficients)
        by_class = np.column_stack([-risks, 1 - risks]).take(2 * held.patterns + self.target)
        curved = (held.design * (risks * (1 - risks))[:, None]).take(held.patterns, axis=0)
        sums = self._sums(np.column_stack([by_class, curved]) * self.weights[:, None])
        slopes, crossed = sums[:, 0], sums[:, 1:]
        inverse = np.linalg.inv(held.fit.hessian)
        shifts = crossed @ inverse
        curvatures = np.maximum(crossed[:, 0] - (shifts * crossed).sum(axis=1), 0) + RIDGE
        allowed = self.rarer & (slopes * self.signs >= 0)
        allowed[list(held.conditions)] = False
        additions = np.where(allowed, np.square(slopes) / curvatures / 2, -np.inf)
        after = held.fit.coefficients[1:, None] - shifts.T[1:] * (slopes / curvatures)
        variances = np.diag(inverse)[1:, None] + np.square(shifts.T[1:]) / curvatures
        return additions - np.square(after) / variances / 2, additions[None]

    def _best_of(self, held: Support, promise: Array, adding: bool) -> Support | None:
        """The best of the likeliest moves when fitted in full, if it gains anything."""
        best, least = None, held.fit.loss - LEAST_GAIN
        for move in _leading(promise):
            dropped, added = divmod(move, promise.shape[1])
            kept = [at for at in range(len(held.conditions)) if adding or at != dropped]
            conditions = (*(held.conditions[at] for at in kept), added)
            start = np.append(held.fit.coefficients[[0, *(at + 1 for at in kept)]], 0.0)
            counts = self._counts(
                2 * held.patterns + self.offered.holds(added), 2 * len(held.design)
            )
            design = held.design[:, [0, *(at + 1 for at in kept), 0]].repeat(2, axis=0)
            design[::2, -1] = 0.0
            fit = fitted(design, counts, start)
            if fit.loss < least and (fit.coefficients[1:] * self.signs[[*conditions]] >= 0).all():
                best, least = (conditions, fit.coefficients), fit.loss - LEAST_GAIN
        return best and self._support(*best)

    def _support(self, conditions: tuple[int, ...], start: Array) -> Support:
        bits = np.ones(len(self.target), np.int64)
        for place, condition in enumerate(conditions, 1):
            bits |= self.offered.holds(condition).astype(np.int64) << place
        seen, patterns = np.unique(bits, return_inverse=True)
        design = (seen[:, None] >> np.arange(len(conditions) + 1) & 1).astype(float)
        counts = self._counts(patterns, len(seen))
        return Support(conditions, patterns, design, counts, fitted(design, counts, start))

    def _counts(self, patterns: Array, count: int) -> Array:
        return np.bincount(2 * patterns + self.target, self.weights, 2 * count).reshape(count, 2)


def fitted(design: Array, counts: Array, start: Array, ridge: float = RIDGE) -> Fit:
    """Newton's method, halving a step that does not help."""
    ridges = np.full(len(start), ridge)
    ridges[0] = INTERCEPT_RIDGE
    sizes, positives = counts.sum(axis=1), counts[:, 1]
    best, step = Fit(np.inf, start, np.empty(0)), np.zeros(len(start))
    for _ in range(NEWTON_STEPS):
        tried = best.coefficients + step
        odds, pull = design @ tried, ridges * tried
        loss = sizes @ np.logaddexp(0, odds) - positives @ odds + pull @ tried / 2
        if loss > best.loss:
            step = step / 2
            continue
        risks = logistic(odds)
        gradient = (positives - sizes * risks) @ design - pull
        hessian = design.T * (sizes * risks * (1 - risks)) @ design + np.diag(ridges)
        best, step = Fit(float(loss), tried, hessian), np.linalg.solve(hessian, gradient)
        if gradient @ step < LEAST_GAIN / 10:
            break
    return best


def whole_points(support: Support, most: int) -> tuple[Array, Array]:
    """Points up to `most` in size, and the intercept and slope that turn a total into log odds.

    Of the roundings at many scales, it takes the one whose best multiple loses least likelihood.
    """
    intercept, slopes = support.fit.coefficients[0], support.fit.coefficients[1:]
    if not slopes.any():
        return np.zeros(len(slopes), np.int64), np.array([intercept, 0.0])
    hessian = support.fit.hessian
    hessian = hessian[1:, 1:] - np.outer(hessian[0, 1:], hessian[0, 1:]) / hessian[0, 0]
    scales = np.geomspace(1, 2 * most, SCALES)[:, None] / np.abs(slopes).max()
    tried = np.clip(np.round(scales * slopes), -most, most)
    overlaps, lengths = tried @ hessian @ slopes, (tried @ hessian * tried).sum(axis=1)
    [best] = _leading(np.square(overlaps) / lengths, 1)
    points = tried[best].astype(np.int64)
    divisor = np.gcd.reduce(points)
    points //= divisor
    design = np.column_stack([support.design[:, 0], support.design[:, 1:] @ points])
    start = np.array([intercept, divisor * overlaps[best] / lengths[best]])
    return points, fitted(design, support.counts, start, RIDGE * (points @ points)).coefficients


def _leading(values: Array, count: int = TRIALS) -> list[int]:
    """The flat places of the highest that are positive. Of those that tie, only the first."""
    places = np.flatnonzero(values > 0)
    left = values.take(places)
    leading: list[int] = []
    while len(leading) < count and (most := left.max(initial=0)) > 0:
        tied = left >= most * (1 - ROUNDING)
        leading.append(int(places[tied.argmax()]))
        left[tied] = 0
    return leading
