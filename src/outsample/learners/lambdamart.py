"""LambdaMART: boosting on pairs within a query, weighted by what swapping them does to NDCG."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.data.codes import places_in_runs, shuffled_by_code
from outsample.errors import CannotFitError
from outsample.learners.base import Cost, Shape
from outsample.learners.boosting import Boosting, Labels, Problem, bins
from outsample.learners.boosting_grid import portfolio
from outsample.learners.settings import Axes, Path
from outsample.views.rows import TrainingSet

LONGEST_LIST = 10_000  # LightGBM's limit; a longer query is cut into several lists


class LambdaMART(Boosting):
    """Boosted trees that order the rows of each query.

    Its settings are those of `Boosting`, but for `objective` and `generate`.
    A row's gain is its relevance, or 0 if that is negative, as in the `ndcg` measure.
    """

    name = "lambdamart"
    summary = "boosted trees that order each query's rows (LightGBM)"
    tasks = ("rank",)
    time_share = 8.0
    blend_prior = 4.0
    parameters: ClassVar = {
        n: p for n, p in Boosting.parameters.items() if n not in ("objective", "generate")
    }
    likes = ()

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return portfolio(shape, amounts=False, leading=True)

    def problem(self, train: TrainingSet, path: Path) -> Problem:
        return train.shared(_lists, path["max_bin"])

    def cost(self, shape: Shape, path: Path) -> Cost:
        trees = super().cost(shape, path)
        pairs = 2e-7 * shape.rows * max(path.values("n_estimators"))
        return Cost(trees.seconds + pairs, trees.megabytes + 16e-6 * shape.rows * shape.columns)


def _lists(train: TrainingSet, max_bin: int) -> Problem:
    if train.queries is None:
        raise CannotFitError("it needs a query column")
    # Rows start out tied, and LightGBM breaks ties by position: the file's order must not count.
    grouped = train.take(shuffled_by_code(train.queries, np.random.default_rng(0)))
    place = places_in_runs(np.sort(train.queries))
    lengths = np.diff(np.flatnonzero(place % LONGEST_LIST == 0), append=len(train))
    # LightGBM takes whole grades, and a table of their gains.
    relevance = np.maximum(grouped.target, 0)
    gains, grades = np.unique(np.round(relevance / (relevance.max() or 1), 4), return_inverse=True)
    objective = {"objective": "lambdarank", "label_gain": ",".join(map(str, gains))}
    binned = bins(grouped, max_bin, label=grades, group=lengths)
    return Problem(binned, objective, Labels(0, np.empty(0, np.int64)))
