"""Two ways to choose a Newton step: one for a squared penalty, one that leaves slopes at zero.

The second also serves slopes whose sign is fixed, whatever their penalty.

Both make the Hessian afresh only once the steps since the last one have cost as much as it does.
So a small problem takes plain Newton steps, and a huge one never makes a Hessian at all.
"""

from collections import deque
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrs

from outsample.arrays import Array
from outsample.kernels.coordinate_descent import descend
from outsample.learners.lines.objective import PenalisedLoss, Penalty, Point

MEMORY = 12  # steps that L-BFGS remembers
DEAREST_HESSIAN = 60  # in steps; beyond it, the classes' own blocks are the better buy
LARGEST_ORDER = 2500  # of a matrix to factor
LARGEST_EXACT = 600  # up to this order, an `exact` fit makes the Hessian at every step
FEW_COEFFICIENTS = 500  # so few that coordinate descent may as well work on them all
ROUGHLY = 1e-3  # the model is only a model: stop once a sweep adds this share to the gain so far
SETTLED = 1e-10  # or gains this share of the loss


class Smooth:
    """L-BFGS that starts from the last Hessian, or its blocks, or else from its diagonal."""

    def __init__(self, objective: PenalisedLoss, exact: bool = False) -> None:
        self.objective = objective
        outputs, terms = objective.start.coefficients.shape
        order = outputs * terms
        price = 0 if exact and order <= LARGEST_EXACT else objective.price(order)
        self.whole = price <= DEAREST_HESSIAN and order <= LARGEST_ORDER
        self.price = price if self.whole else objective.price(terms, outputs)
        if terms > LARGEST_ORDER or not objective.dense:
            self.price = np.inf
        self.steps = 0
        self.blocks: list[Array] = []
        self.factors: list[Array] = []
        self.diagonal = objective.diagonal(objective.start)
        self.ridge = objective.penalised
        # With sparse columns, reading the remembered steps costs as much as reading the rows.
        self.precision: Any = np.float64 if objective.dense else objective.precision
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)

    def begin(self, point: Point, penalty: Penalty) -> None:
        """Turn to another penalty, keeping what is known of the loss."""
        ridge = penalty.l2 * self.objective.penalised
        shift, self.ridge = ridge - self.ridge, ridge
        pairs, self.pairs = self.pairs, deque(maxlen=MEMORY)
        for move, change, _ in pairs:
            self._remember(move, change + shift * move)
        self.factors = []
        if not self.blocks:
            self.diagonal = self.objective.diagonal(point) + self.objective.floor + ridge
            self.diagonal = self.diagonal.astype(self.precision, copy=False)

    def propose(self, point: Point) -> tuple[Array, float]:
        """A step, and the fall in the objective that its slope promises."""
        if self.steps >= self.price:
            self._refresh(point)
        gradient = point.gradient + self.ridge * point.coefficients
        step, shares = np.negative(gradient, dtype=self.precision), []
        for move, change, inverse in reversed(self.pairs):
            shares.append(inverse * np.vdot(move, step))
            step -= shares[-1] * change
        step = self._solve(step)
        if self.pairs and not (self.whole and self.blocks):
            _, change, inverse = self.pairs[-1]
            step /= inverse * np.vdot(change, self._solve(change))
        for move, change, inverse in self.pairs:
            step += (shares.pop() - inverse * np.vdot(change, step)) * move
        return step, -float(np.vdot(gradient, step))

    def learn(self, before: Point, after: Point) -> None:
        self.steps += 1
        if self.steps < self.price:
            move = after.coefficients - before.coefficients
            self._remember(move, after.gradient - before.gradient + self.ridge * move)

    def _remember(self, move: Array, change: Array) -> None:
        move, change = (each.astype(self.precision, copy=False) for each in (move, change))
        curvature = float(np.vdot(move, change))
        if curvature > 1e-200:
            self.pairs.append((move, change, 1 / curvature))

    def _refresh(self, point: Point) -> None:
        everything = np.ones(point.coefficients.shape, bool)
        if self.whole:
            self.blocks = [self.objective.hessian(point, everything)]
            self.pairs.clear()
        else:
            self.blocks = self.objective.blocks(point, everything)
        self.factors, self.steps = [], 0

    def _solve(self, vector: Array) -> Array:
        if not self.blocks:
            solved: Array = vector / self.diagonal
        else:
            self.factors = self.factors or [self._factor(block) for block in self.blocks]
            parts = zip(self.factors, vector.reshape(len(self.factors), -1), strict=True)
            solved = np.reshape([dpotrs(factor, part)[0] for factor, part in parts], vector.shape)
        # Adding the same to every class changes no probability, so the best sum over them is 0.
        return solved - solved.sum(axis=0) / len(solved) if len(solved) > 1 else solved

    def _factor(self, block: Array) -> Array:
        penalised = block.copy()
        penalised.reshape(-1)[:: len(block) + 1].reshape(-1, len(self.ridge))[:] += self.ridge
        return np.linalg.cholesky(penalised).T


class Sparing:
    """Coordinate descent on a quadratic model, over the coefficients that are or may be in use."""

    def __init__(self, objective: PenalisedLoss) -> None:
        self.objective = objective
        self.chosen = np.zeros(objective.start.coefficients.shape, bool)
        self.hessian = np.empty((0, 0))
        self.penalty = Penalty(0.0, 0.0)
        self.steps = 0

    def begin(self, point: Point, penalty: Penalty) -> None:
        """Turn to another penalty, keeping what is known of the loss."""
        self.penalty = penalty

    def propose(self, point: Point) -> tuple[Array, float]:
        """A step, and the fall in the objective that its slope promises."""
        pull = np.abs(point.gradient)
        outside = pull.max(where=~self.chosen, initial=-1) >= self.penalty.l1
        if (
            outside
            or not self.chosen.any()
            or self.steps >= self.objective.price(len(self.hessian))
        ):
            self.chosen = self._choose(point, pull)
            self.hessian, self.steps = self.objective.hessian(point, self.chosen), 0
        penalised = np.broadcast_to(self.objective.penalised, pull.shape)[self.chosen]
        l1, l2 = self.penalty.l1 * penalised, self.penalty.l2 * penalised
        before, gradient = point.coefficients[self.chosen], point.gradient[self.chosen]
        after = before.copy()
        signs = np.broadcast_to(self.objective.signs, pull.shape)[self.chosen]
        descend(self.hessian, gradient.copy(), after, l1, l2, signs, ROUGHLY, SETTLED * point.value)
        step = np.zeros(pull.shape)
        step[self.chosen] = after - before
        rise = (gradient + l2 * before) @ (after - before) + l1 @ (np.abs(after) - np.abs(before))
        return step, -float(rise)

    def learn(self, before: Point, after: Point) -> None:
        """The BFGS update."""
        self.steps += 1
        if self.steps >= self.objective.price(len(self.hessian)):
            return
        move = (after.coefficients - before.coefficients)[self.chosen]
        change, expected = (after.gradient - before.gradient)[self.chosen], self.hessian @ move
        if move @ change > 1e-6 * (move @ expected) > 0:
            both = np.array([change, expected])
            shares = both / [[move @ change], [-move @ expected]]
            for start in range(0, len(move), 64):  # a few rows at a time stay in the cache
                self.hessian[start : start + 64] += both.T[start : start + 64] @ shares

    def _choose(self, point: Point, pull: Array) -> Array:
        if pull.size <= FEW_COEFFICIENTS and pull.shape[1] <= self.objective.size:
            return np.ones(pull.shape, bool)
        chosen: Array = (point.coefficients != 0) | (self.objective.penalised == 0)
        waiting = np.flatnonzero(~chosen & (pull >= 0.8 * self.penalty.l1))
        room = 30 + np.count_nonzero(chosen) // 2
        chosen.flat[waiting[np.argsort(-pull.flat[waiting], kind="stable")[:room]]] = True
        return chosen
