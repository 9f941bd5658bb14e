"""Which pairs of columns to add: those whose products go most clearly with the residuals."""

from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.learners.curves.fitting import Backfitting
from outsample.learners.curves.terms import Term, pair

SHAPES = 3  # of each column, that are tried
MOST_ROWS = 20_000


class PairSearch:
    """Score tests of all pairs at once, from two products of one matrix with itself."""

    def __init__(self, sides: Sequence[Term]) -> None:
        self.sides = sides
        self.rows = slice(None, None, -(-sides[0].cells.shape[1] // MOST_ROWS))
        shapes = [self._shapes(side) for side in sides]
        self.starts = np.cumsum([0, *map(len, shapes[:-1])])
        self.shapes = np.concatenate(shapes, dtype=np.float32)

    def best(self, fit: Backfitting, count: int) -> list[Term]:
        """At most so many that the fit does not have yet."""
        statistics, squares = np.zeros((len(self.shapes),) * 2), self.shapes**2
        for output in range(len(fit.target)):
            weights, residuals, precision = fit.working(output)
            pulls = (self.shapes * residuals[self.rows].astype(np.float32)) @ self.shapes.T
            spreads = (squares * weights[self.rows].astype(np.float32)) @ squares.T
            statistics += np.maximum(precision * pulls**2 / (spreads + 1) - 2, 0)
        totals = np.add.reduceat(np.add.reduceat(statistics, self.starts), self.starts, axis=1)
        places = {id(side.axes[0]): at for at, side in enumerate(self.sides)}
        for term in (term for block in fit.blocks[1:] for term in block.terms):
            totals[tuple(places[id(axis)] for axis in term.axes)] = 0
        totals = np.triu(totals, 1).ravel()
        leading = (at for at in np.argsort(-totals, kind="stable")[:count] if totals[at] > 0)
        return [pair(*(self.sides[side] for side in divmod(at, len(self.sides)))) for at in leading]

    def _shapes(self, side: Term) -> Array:
        """Its leading shapes on the rows, uncorrelated and of variance 1."""
        values = side.on_rows(rows=self.rows)
        variances, directions = np.linalg.eigh(values @ values.T / values.shape[1])
        variances, directions = variances[-SHAPES:], directions[:, -SHAPES:]
        return np.asarray((directions / np.sqrt(np.maximum(variances, 1e-4))).T @ values)
