"""A loss as a function of the coefficients, which are outputs × terms. The intercept is last."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.learners.lines.losses import Loss

BLOCK = 2**16  # cells weighted at a time for the Hessian, so that they stay in the cache


class Penalty(NamedTuple):
    """`l1` × the sum of absolute slopes + `l2` / 2 × the sum of their squares."""

    l1: float
    l2: float

    def of(self, coefficients: Array) -> float:
        slopes = coefficients[:, :-1]
        squared = self.l2 / 2 * np.vdot(slopes, slopes)
        return float(squared + self.l1 * np.abs(slopes).sum() if self.l1 else squared)


@dataclass(frozen=True)
class Point:
    """The loss and its gradient, with no penalty, at some coefficients."""

    coefficients: Array
    value: float
    gradient: Array
    state: Array


class PenalisedLoss:
    """`columns` is width × rows, and `squares` holds each one's weighted sum of squares.

    With `single`, the work on the rows is done in float32. The loss is still summed in float64.
    `signs` bounds the first slopes: 1 keeps one at or above zero, and -1 at or below.
    """

    def __init__(
        self,
        columns: Array | Sparse,
        squares: Array,
        loss: Loss,
        single: bool = False,
        signs: Array | None = None,
    ) -> None:
        self.dense = isinstance(columns, np.ndarray)
        self.loss = loss
        self.size = columns.shape[1]
        self.precision = np.float32 if single else np.float64
        self.terms = self._stack([columns, np.ones((1, self.size))])
        self.rows = self.terms.T
        self.penalised = np.append(np.ones(len(squares)), 0.0)
        self.signs = np.zeros(len(self.penalised))
        if signs is not None:
            self.signs[: len(signs)] = signs
        self.mean_squares = np.append(squares / self.size, 1.0)
        start = np.zeros((len(loss.start), len(self.penalised)))
        start[:, -1] = loss.start
        self.start = self.at(start)
        # Added to the Hessian, this keeps it definite where classes separate or columns repeat.
        self.floor = (1e-6 if single else 1e-12) * self.diagonal(self.start) + 1e-200
        self.rounding = 100 * float(np.finfo(self.precision).eps)

    def at(self, coefficients: Array) -> Point:
        sums = coefficients.astype(self.precision, copy=False) @ self.terms
        value, slope, state = self.loss(np.ascontiguousarray(sums))
        gradient = slope.astype(self.precision, copy=False) @ self.rows
        return Point(coefficients, value, gradient.astype(float, copy=False), state)

    def diagonal(self, point: Point) -> Array:
        """The Hessian's diagonal, were the curvature the same in every row."""
        return np.outer(self.loss.curvature(point.state).sum(axis=1), self.mean_squares)

    def blocks(self, point: Point, chosen: Array) -> list[Array]:
        """Each output's own Hessian, over the coefficients marked in `chosen`."""
        roots = np.sqrt(self.loss.curvature(point.state))
        blocks = [
            self._products(root[None], marks[None])
            for root, marks in zip(roots, chosen, strict=True)
        ]
        for block, floor, marks in zip(blocks, self.floor, chosen, strict=True):
            block.flat[:: len(block) + 1] += floor[marks] + self.rounding * block.diagonal()
        return blocks

    def hessian(self, point: Point, chosen: Array) -> Array:
        """The whole Hessian, over the coefficients marked in `chosen`."""
        blocks = self.blocks(point, chosen)
        if len(blocks) == 1:
            return blocks[0]
        hessian = -self._products(point.state * np.sqrt(self.loss.weights), chosen)
        end = 0
        for block in blocks:
            start, end = end, end + len(block)
            hessian[start:end, start:end] = block
        return hessian

    def price(self, order: int, count: int = 1) -> float:
        """The time to make and factor `count` matrices of this order, in calls of `at`."""
        outputs, terms = self.start.coefficients.shape
        cells = terms * self.size if self.dense else 4 * self.terms.nnz
        call = 4e4 + cells * (0.4 + 0.1 * outputs) + 10 * outputs * self.size
        return float(count * (2e4 + order * (self.size + order) * (1 + order / 30)) / call)

    def _products(self, factors: Array, chosen: Array) -> Array:
        """The products of the chosen terms, each multiplied by its output's row of `factors`."""
        order = int(chosen.sum())
        if not self.dense:
            scaled = self._stack([self.terms[m] * f for f, m in zip(factors, chosen, strict=True)])
            return np.asarray((scaled @ scaled.T).toarray())
        factors = factors.astype(self.precision, copy=False)
        everything = order == chosen.size
        outputs, terms = np.nonzero(chosen)
        products = np.zeros((order, order))
        step = max(BLOCK // order, 1024)
        for start in range(0, self.size, step):
            rows = slice(start, start + step)
            if everything:
                scaled = (factors[:, None, rows] * self.terms[:, rows]).reshape(order, -1)
            else:
                scaled = factors[outputs, rows] * self.terms[terms, rows]
            products += scaled @ scaled.T
        return products

    def _stack(self, parts: list[Any]) -> Any:
        if self.dense:
            stacked = np.empty((sum(map(len, parts)), self.size), self.precision)
            return np.concatenate(parts, out=stacked)
        from scipy import sparse

        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
