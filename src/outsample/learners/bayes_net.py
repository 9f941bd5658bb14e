"""Tree-augmented naive Bayes. The tree is found once, and smoothing is added afterwards."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.bayes.network import BayesianNetwork, Variable
from outsample.learners.bayes.structure import (
    MOST_STATES,
    StateColumn,
    link_gains,
    spanning_forest,
    telling_columns,
)
from outsample.learners.settings import Axes, Parameter, Path
from outsample.views.rows import TrainingSet, class_counts, class_shares

PRIOR_ROWS = 2.0  # that a class borrows from all the classes, for a column alone
FEW_ROWS = 750  # a class; with fewer, useful columns often earn no cut at the full price
FEW_COLUMNS, MANY_COLUMNS = 12, 100
PAGE_COLUMNS = 1, 2, 3, 5  # whose tables may fit on a page


class BayesNet(Learner):
    """Each column depends on the class and on at most one other column. Gaps are summed out.

    Numbers are cut into supervised bins, and one that gets no cut is left out.
    Settings: `alpha`, all from one fit; `max_features`, `cut_penalty`, `link_penalty`.
    """

    name = "bayes_net"
    summary = "naive Bayes with a tree of links between the columns"
    in_sql = True
    parameters: ClassVar = {
        "alpha": Parameter(
            "rows that a table borrows from the same without its link", 10.0, 0, above_low=True,
            larger_is_simpler=True,
        ),
        "max_features": Parameter(
            "use this many columns, those that say most of the class", MANY_COLUMNS, 1, whole=True
        ),
        "cut_penalty": Parameter(
            "the share of its description length that a cut in a number must gain", 1.0, 0,
            larger_is_simpler=True,
        ),
        "link_penalty": Parameter(
            "the log-likelihood that a link must gain for each parameter", 0.0, 0,
            larger_is_simpler=True,
        ),
    }  # fmt: skip
    along = ("alpha",)
    tasks = ("classify",)
    time_share = 0.4
    blend_prior = 0.0
    form = "rules"

    def axes(self, shape: Shape) -> Sequence[Axes]:
        fewer = (*PAGE_COLUMNS, FEW_COLUMNS) if self.plain else (FEW_COLUMNS,)
        counts = [*(count for count in fewer if count < shape.columns), MANY_COLUMNS]
        penalties = [1.0, 0.5] if shape.rows < FEW_ROWS * shape.classes else [1.0]
        alphas = [300.0, 100.0, 30.0, 10.0, 3.0, 1.0]
        return [{"max_features": counts, "cut_penalty": penalties, "alpha": alphas}]

    def by_default(self, shape: Shape) -> bool:
        return shape.effort == "thorough"

    def fit(self, train: TrainingSet, path: Path, seed: int) -> BayesianNetwork:
        columns = train.shared(telling_columns, path["cut_penalty"])[: path["max_features"]]
        alphas = np.array(path.values("alpha"), float)
        shares = np.tile(class_shares(train), (len(path), 1))
        if not columns:
            return BayesianNetwork(shares, ())
        gains, parameters = link_gains(train, columns)
        parents = spanning_forest(gains - path["link_penalty"] * parameters)
        places = {column: place for place, column in enumerate(parents)}
        variables = []
        for column, parent in parents.items():
            table = _table(
                train, columns[column], None if parent is None else columns[parent], alphas
            )
            above = None if parent is None else places[parent]
            variables.append(Variable(columns[column].states, above, table))
        return BayesianNetwork(shares, tuple(variables))

    def cost(self, shape: Shape, path: Path) -> Cost:
        used = min(shape.columns, path["max_features"])
        width = min(used * (3 + shape.width / max(shape.columns, 1)), MOST_STATES)
        cells, scores = shape.rows * shape.columns, shape.rows / 4 * shape.classes * len(path)
        pairs = width**2 * (1.5e-11 * shape.rows + 1e-8 * shape.classes)
        seconds = 1e-3 + 1e-7 * cells + used * (1e-4 + 2e-9 * scores) + pairs
        return Cost(seconds, 4e-5 * (cells + scores) + 4e-5 * width**2)


def _table(
    train: TrainingSet, column: StateColumn, parent: StateColumn | None, alphas: Array
) -> Array:
    """Parent's states × states × settings × classes. A large alpha leaves naive Bayes."""
    overall = column.counts.sum(axis=1, keepdims=True) / column.counts.sum()
    alone = (column.counts + PRIOR_ROWS * overall) / (column.counts.sum(axis=0) + PRIOR_ROWS)
    if parent is None:
        return np.repeat(alone[None, :, None], len(alphas), axis=2)
    above, own = len(parent.states) + 1, len(column.states) + 1
    counts = class_counts(train, parent.rows * own + column.rows, above * own)
    counts = counts.reshape(above, own, 1, -1)[:-1, :-1]
    smoothed = counts + alphas[:, None] * alone[:, None]
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))
