"""A linear ranker: logistic regression on pairs of rows within a query."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import shuffled_by_code
from outsample.errors import CannotFitError
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import decomposing, iterating, ladder
from outsample.learners.lines.losses import Pairs
from outsample.learners.lines.model import LinearModel, linear_model
from outsample.learners.lines.newton import walk
from outsample.learners.lines.objective import PenalisedLoss, Penalty
from outsample.learners.settings import Axes, Parameter, Path
from outsample.views.moments import coordinates, spectrum
from outsample.views.rows import TrainingSet

MOST_PAIRS = 4_000_000
REACH = (4, 100)  # the fewest and the most rows after it that a row is paired with


class Pairwise(Learner):
    """The difference of two rows' scores is the log odds that the first is the more relevant.

    Every query counts alike. A short one gives all its pairs, and a long one a sample.

    C: the inverse of the penalty on squared coefficients. Each starts from the one before.
    """

    name = "pairwise"
    summary = "a linear score that orders pairs of rows within a query"
    in_sql = True
    parameters: ClassVar = {"C": Parameter("the inverse of the penalty", 1.0, 0, above_low=True)}
    along = ("C",)
    tasks = ("rank",)
    form = "line"

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return [{"C": ladder(0.3 / shape.rows, 3000 / shape.rows, shape.by_effort(1, 2, 4))}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        if train.queries is None:
            raise CannotFitError("it needs a query column")
        queries = np.unique(train.queries, return_inverse=True)[1]
        loss = _pairs(train, queries, np.random.default_rng(seed))
        # What a query's rows share cancels in every pair. Without it the solver is quicker.
        columns, sizes = coordinates(train), np.bincount(queries)
        for column in columns:
            column -= (np.bincount(queries, column) / sizes)[queries]
        objective = PenalisedLoss(columns, np.einsum("ij,ij->i", columns, columns), loss)
        solved = walk(objective, [Penalty(0.0, 1 / C) for C in path.values("C")], train.checkpoint)
        slopes = train.shared(spectrum).onto_columns(solved[..., :-1].transpose(2, 0, 1))
        return linear_model(train, slopes, np.zeros(1), "score")

    def cost(self, shape: Shape, path: Path) -> Cost:
        steps, pairs = iterating(shape, len(path), steps=10), min(10 * shape.rows, MOST_PAIRS)
        seconds = decomposing(shape, len(path)).seconds + steps.seconds + 5e-8 * pairs * len(path)
        return Cost(seconds, steps.megabytes + 8e-5 * pairs)


def _pairs(train: TrainingSet, queries: Array, rng: np.random.Generator) -> Pairs:
    """Each row with the next few of its query, in a random order, where their relevance differs."""
    order = shuffled_by_code(queries, rng)
    query, relevance = queries[order], train.target[order]
    found = []
    for gap in range(1, np.clip(MOST_PAIRS // len(train), *REACH) + 1):
        alike = query[gap:] == query[:-gap]
        places = np.flatnonzero(alike & (relevance[gap:] != relevance[:-gap]))
        found.append([order[places], order[places + gap]])
    pairs = np.hstack(found)
    if not pairs.size:
        raise CannotFitError("no query has rows that differ in relevance")
    higher, lower = np.where(train.target[pairs[0]] > train.target[pairs[1]], pairs, pairs[::-1])
    weights = train.weights[pairs].sum(axis=0) / np.bincount(queries[higher])[queries[higher]]
    return Pairs(higher, lower, weights * len(train) / weights.sum(), len(train))
