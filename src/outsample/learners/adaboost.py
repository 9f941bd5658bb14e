"""AdaBoost (SAMME). The first rounds of one fit are the smaller ensembles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.kernels.growing import DEEPEST, Growth
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.outputs import seen_classes
from outsample.learners.settings import Axes, Parameter, Path
from outsample.learners.trees.binary import MAX_DEPTH, column_count, depth_limit, grow, tree_seconds
from outsample.learners.trees.ensemble import Trees
from outsample.storage.values import storable
from outsample.views.bins import COARSE_BINS
from outsample.views.rows import Rows, TrainingSet


@storable("adaboost")
@dataclass(frozen=True)
class Rounds:
    grown: Trees  # a leaf holds one class, and its tree's say
    counts: Annotated[Array, "index settings"]  # of rounds, for each setting
    # Whether each class was among the training rows.
    present: Annotated[Array, "bool grown.outputs"]

    predicts_slowly = True

    def predict(self, test: Rows) -> Array:
        whole = np.full(len(self.counts), DEEPEST)
        votes = self.grown.sums(test, self.counts, np.zeros(len(whole)), whole)
        votes[..., ~self.present] = -np.inf
        return votes

    def pick(self, index: int) -> "Rounds":
        top = self.grown.top(self.counts[index], 0, DEEPEST)
        return Rounds(top, self.counts[[index]], self.present)


class AdaBoost(Learner):
    """A weighted vote of small trees, each fitted with more weight on the rows missed so far.

    Settings: `n_estimators`, `learning_rate`, and the trees' `max_depth`.
    """

    name = "adaboost"
    summary = "small trees in turn, each attending to the mistakes so far"
    in_sql = True
    parameters: ClassVar = {
        "n_estimators": Parameter("the number of rounds", 50, 1, 100_000, whole=True),
        "learning_rate": Parameter("a factor on each round's say", 1.0, 0, 10, above_low=True),
        "max_depth": replace(MAX_DEPTH, default=1),
    }
    along = ("n_estimators",)
    tasks = ("classify",)
    screens = True
    time_share = 0.4
    quick = False

    def axes(self, shape: Shape) -> Sequence[Axes]:
        rounds = shape.by_effort([5, 15, 40], [5, 12, 25, 50], [5, 10, 20, 35, 60, 100])
        # A tree must have leaves enough to name every class.
        least = max(shape.classes - 1, 1).bit_length()
        least += 3 if shape.classes > 2 and shape.rows > 5_000 else 0
        depths = shape.by_effort([least + 1], [least + 1], [least, least + 2])
        return [{"max_depth": depths, "n_estimators": rounds}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Rounds:
        counts = np.array(path.values("n_estimators"))
        growth = Growth(
            0, column_count(train), split_rows=2, leaf_rows=1,
            depth=depth_limit(path["max_depth"]), learning_rate=float(path["learning_rate"]),
        )  # fmt: skip
        grown = grow(train, COARSE_BINS, int(counts.max()), growth)
        return Rounds(grown, counts, seen_classes(train))

    def cost(self, shape: Shape, path: Path) -> Cost:
        cells, rounds = shape.rows * shape.columns, max(path.values("n_estimators"))
        depth = depth_limit(path["max_depth"])
        each = tree_seconds(shape.rows, shape.columns, shape.classes, depth, COARSE_BINS)
        return Cost(5e-4 + rounds * each + 1e-7 * cells, 4e-6 * cells)
