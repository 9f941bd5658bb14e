"""The terms of an additive model as the kernel reads them, each with the basis of its prior."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.kernels.backfitting import Terms
from outsample.views.knots import Axis, axes
from outsample.views.rows import TrainingSet

GROUPS, TREND, BEND = 2, 0, 1  # of coefficients, each with a prior variance
DECAY = 1.25  # a wave of twice the frequency is expected to be 2 ** DECAY times as small


class Term(NamedTuple):
    """A curve, or a pair's table, on the training rows."""

    axes: tuple[Axis, ...]
    cells: Array  # parts × rows
    shares: Array
    basis: Array  # coefficients × cells
    groups: Array
    signed: int = 0  # how many of the first coefficients may not be negative

    def on_rows(self, shapes: slice = slice(None), rows: slice = slice(None)) -> Array:
        """These shapes of the basis × these training rows."""
        read = self.basis[shapes].take(self.cells[:, rows], axis=1)
        return np.asarray((read * self.shares[:, rows]).sum(axis=1))


def curves(train: TrainingSet, knots: int) -> list[Term]:
    """One for each feature that varies."""
    found = (curve(train, axis) for axis in train.shared(axes, knots))
    return [term for term in found if len(term.basis)]


def curve(train: TrainingSet, axis: Axis, ranked: bool = False) -> Term:
    """Its basis averages 0 over the training rows, and a cell that none of them reads stays 0.

    A `ranked` trend is straight along the knots, so that a product of two long tails stays small.
    """
    cells, shares = train.encoded(axis)
    mass = np.bincount(cells.ravel(), (shares * train.weights).ravel(), axis.size) / len(train)
    direction = 0 if axis.category else int(train.directions[axis.column])
    if axis.category:
        basis = np.eye(axis.size)[mass > 0]
        basis = basis[: len(basis) - (len(basis) < 3)]
        groups = np.full(len(basis), TREND if len(basis) == 1 else BEND)
    else:
        basis, groups = _shapes(
            np.arange(axis.size - 1.0) if ranked else axis.points, mass, direction
        )
    basis -= (basis @ mass)[:, None]
    basis[:, -1] *= mass[-1] > 0
    signed = len(basis) - (mass[-1] > 0) if direction else 0
    return Term((axis,), cells, shares, basis, groups, int(signed))


def pair(first: Term, second: Term) -> Term:
    """The products of two curves' bases, which leave to the curves what they can say alone."""
    rows = first.cells.shape[1]
    cells = (first.cells[:, None] * second.axes[0].size + second.cells).reshape(-1, rows)
    shares = (first.shares[:, None] * second.shares).reshape(-1, rows)
    basis = first.basis[:, None, :, None] * second.basis[:, None, :]
    groups = np.maximum(first.groups[:, None], second.groups).ravel()
    return Term(first.axes + second.axes, cells, shares, basis.reshape(len(groups), -1), groups)


def packed(terms: Sequence[Term]) -> Terms:
    widths, sizes = np.array([term.basis.shape for term in terms]).T.copy()
    bases = np.zeros((len(terms), widths.max(), sizes.max()))
    groups = np.zeros(bases.shape[:2], np.int64)
    for at, term in enumerate(terms):
        bases[at, : widths[at], : sizes[at]], groups[at, : widths[at]] = term.basis, term.groups
    return Terms(
        np.cumsum([0, *(len(term.cells) for term in terms)]),
        np.concatenate([term.cells for term in terms]),
        np.concatenate([term.shares for term in terms]),
        sizes,
        widths,
        bases,
        groups,
        np.array([term.signed for term in terms]),
    )


def _shapes(knots: Array, mass: Array, direction: int) -> tuple[Array, Array]:
    """A straight line, then waves or one-way steps along the knots, then a flag for gaps."""
    count, gapped = len(knots), int(mass[-1] > 0)
    bends = _steps(count) if direction else _waves(count)
    lines = int(count > 1)
    basis = np.zeros((lines + len(bends) + gapped, count + 1))
    if lines:
        known = mass[:-1] / mass[:-1].sum()
        line = (knots / 2 - knots[0] / 2) / (knots[-1] / 2 - knots[0] / 2)
        shapes = np.vstack([line, bends])
        shapes -= (shapes @ known)[:, None]
        shapes[0] /= np.sqrt(shapes[0] ** 2 @ known) + 1e-3
        basis[: len(shapes), :-1] = shapes * (direction or 1)
    basis[len(basis) - gapped :, -1] = 1
    return basis, np.array([TREND] * lines + [BEND] * len(bends) + [TREND] * gapped, np.int64)


@functools.cache
def _waves(count: int) -> Array:
    frequencies = np.arange(1, count if count > 2 else 1)[:, None]
    return np.asarray(np.cos(np.pi * frequencies * np.linspace(0, 1, count)) / frequencies**DECAY)


@functools.cache
def _steps(count: int) -> Array:
    return np.triu(np.ones((count - 1 if count > 2 else 0, count)), 1)
