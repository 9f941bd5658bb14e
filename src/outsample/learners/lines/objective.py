"""A loss as a function of the coefficients, which are outputs × terms. The intercept is last."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.learners.lines.losses import Loss

BLOCK = 2**16  # cells weighted at a time for the Hessian, so that they stay in the cache
DENSE_SHARE = 0.05  # of cells that are not zero; from here, a dense product is the quicker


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
        # A sparse product comes transposed, and every later inner product would copy it.
        return Point(coefficients, value, np.ascontiguousarray(gradient, float), state)

    def diagonal(self, point: Point) -> Array:
        """The Hessian's diagonal, were the curvature the same in every row."""
        return np.outer(self.loss.curvature(point.state).sum(axis=1), self.mean_squares)

    def blocks(self, point: Point, chosen: Array) -> list[Array]:
        """Each output's own Hessian, over the coefficients marked in `chosen`."""
        roots = np.sqrt(self.loss.curvature(point.state))
        ends = [0, *chosen.sum(axis=1).cumsum().tolist()]
        blocks = [np.zeros((count, count)) for count in np.diff(ends)]
        for scaled in self._scaled(roots, chosen):
            for block, (start, end) in zip(blocks, itertools.pairwise(ends), strict=True):
                block += _products(scaled[start:end])
        for block, floor, marks in zip(blocks, self.floor, chosen, strict=True):
            block.flat[:: len(block) + 1] += floor[marks] + self.rounding * block.diagonal()
        return blocks

    def hessian(self, point: Point, chosen: Array) -> Array:
        """The whole Hessian, over the coefficients marked in `chosen`."""
        blocks = self.blocks(point, chosen)
        if len(blocks) == 1:
            return blocks[0]
        hessian = np.zeros((chosen.sum(),) * 2)
        for scaled in self._scaled(point.state * np.sqrt(self.loss.weights), chosen):
            hessian -= _products(scaled)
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

    def _scaled(self, factors: Array, chosen: Array) -> Iterator[Array | Sparse]:
        """The chosen terms, each times its output's row of `factors`, for some rows at a time."""
        outputs, terms = np.nonzero(chosen)
        if not self.dense:
            scaled = self.terms[terms].astype(float)
            scaled.data *= factors[outputs.repeat(np.diff(scaled.indptr)), scaled.indices]
            full = scaled.nnz > DENSE_SHARE * len(terms) * self.size
            yield scaled.toarray() if full else scaled
            return
        factors = factors.astype(self.precision, copy=False)
        step = max(BLOCK // len(terms), min(1024, 16 * BLOCK // len(terms)), 256)
        for start in range(0, self.size, step):
            rows = slice(start, start + step)
            if len(terms) == chosen.size:
                yield (factors[:, None, rows] * self.terms[:, rows]).reshape(len(terms), -1)
            else:
                yield factors[outputs, rows] * self.terms[terms, rows]

    def _stack(self, parts: list[Any]) -> Any:
        if self.dense:
            stacked = np.empty((sum(map(len, parts)), self.size), self.precision)
            return np.concatenate(parts, out=stacked)
        from scipy import sparse

        blocks = [sparse.csr_array(part) for part in parts]
        return sparse.vstack(blocks, format="csr", dtype=self.precision)


def _products(rows: Any) -> Array:
    products = rows @ rows.T
    return np.asarray(products if isinstance(rows, np.ndarray) else products.toarray())
