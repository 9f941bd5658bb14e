"""C4.5, as in Weka's J48. One growing of the tree serves every confidence factor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.kernels.interpreting import soonest
from outsample.kernels.multiway import BRANCHES, COLUMN, CUT, SIZE, add_shares
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.printing import Legend, Printout
from outsample.learners.settings import Axes, Parameter, Path
from outsample.learners.trees.binary import MIN_SAMPLES_LEAF, single_tree_remark
from outsample.learners.trees.multiway import Grower, children_of
from outsample.learners.trees.rules import Node, Wording, tree_printout
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.bins import Ranks, ranks
from outsample.views.rows import Rows, TrainingSet


@storable("multiway_tree")
@dataclass(frozen=True)
class MultiwayTree:
    tests: Annotated[Array, "index nodes 4"]  # as `kernels/multiway.py` describes
    thresholds: Annotated[Array, "float nodes"]  # of the tests on numbers
    counts: Annotated[Array, "amount nodes _"]  # nodes × classes

    def shares(self, matrix: Array) -> Array:
        """Of each class, for each row."""
        require(self.tests[:, COLUMN] < matrix.shape[1], "a tree tests a column that is not there")
        scores, size = np.zeros((len(matrix), self.counts.shape[1])), len(self.tests)
        soonest(add_shares, 1e-4 * len(matrix))(
            self.tests, self.thresholds, self.counts, self.counts.sum(axis=1), matrix,
            np.empty(size, np.int64), np.empty(size), scores,
        )  # fmt: skip
        scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def check(self) -> None:
        """Raise unless the nodes are one tree, listed depth first. The kernel checks no index."""
        sizes: list[int] = []  # of the finished branches that wait for their parent
        for branches, size in self.tests[::-1, [BRANCHES, SIZE]].tolist():
            require(branches <= len(sizes), "a tree has lost a branch")
            require(size == 1 + sum(sizes.pop() for _ in range(branches)), "a tree is tangled")
            sizes.append(size)
        require(len(sizes) == 1, "a tree has no single root")

    def worded(self, index: int, condition: str, wording: Wording, inherited: Array) -> Node:
        """A node in words. One that no row reached has the `inherited` shares."""
        weight, column = self.counts[index].sum(), int(self.tests[index, COLUMN])
        shares = self.counts[index] / weight if weight else inherited
        children = []
        for branch, child in enumerate(children_of(self.tests, index)):
            text, below = (
                wording.side(column, self.thresholds[index], bool(branch), missing=False)
                if self.tests[index, CUT]
                else (wording.level(column, branch), wording)
            )
            children.append(self.worded(child, text, below, shares))
        if not self.tests[index, CUT]:
            children.sort(key=lambda child: child.condition)
        return wording.node(condition, float(weight), shares, children)


@storable("multiway_trees")
@dataclass(frozen=True)
class MultiwayTrees:
    ranks: Ranks
    pruned: tuple[MultiwayTree, ...]  # one for each setting

    def predict(self, test: Rows) -> Array:
        return np.array([tree.shares(test.encoded(self.ranks)) for tree in self.pruned])

    def pick(self, index: int) -> "MultiwayTrees":
        return replace(self, pruned=(self.pruned[index],))

    def sizes(self) -> Array:
        return np.array([np.count_nonzero(t.tests[:, BRANCHES] == 0) - 1 for t in self.pruned])

    def printout(self, legend: Legend) -> Printout:
        tests = self.pruned[0].tests
        gaps = (
            "A gap or a level that no branch names takes every branch. The leaves' class shares "
            "are averaged by the branches' training rows, and calibrated as follows."
        )
        return tree_printout(
            self.tree(legend.names, legend.labels),
            legend,
            tests[tests[:, BRANCHES] > 0, COLUMN].tolist(),
            gaps,
            *legend.about_calibration(),
        )

    def tree(self, names: Names, labels: Sequence[str]) -> Node:
        """The first setting's tree in words."""
        return self.pruned[0].worded(0, "", Wording(names, labels, self.ranks), np.empty(0))


class C45(Learner):
    """A tree with a branch for each level of a category, grown by gain ratio and pruned by the
    upper confidence limit of its errors. A row with a missing value is shared among the branches.

    Settings: `confidence` (lower prunes more), `min_samples_leaf`.
    """

    name = "c45"
    summary = "a C4.5 (J48) decision tree, with a branch for each level of a category"
    in_sql = True
    parameters: ClassVar = {
        "confidence": Parameter("lower prunes more", 0.25, 0, 0.5, above_low=True),
        "min_samples_leaf": replace(
            MIN_SAMPLES_LEAF, meaning="the fewest rows that two branches must each get", default=2
        ),
    }
    along = ("confidence",)
    tasks = ("classify",)
    votes = True
    screens = True
    time_share = 0.4
    form = "tree"
    quick = False

    def axes(self, shape: Shape) -> Sequence[Axes]:
        leaf = min(max(shape.rows // 30, 2), 12)
        leaves = shape.by_effort([leaf], [max(leaf // 2, 2)], [leaf, 2])
        usual = [0.01, 0.25]
        confidences = shape.by_effort([0.25], usual, [0.002, 0.05, 0.25, 0.5])
        return [{"min_samples_leaf": leaves, "confidence": confidences}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> MultiwayTrees:
        grower = Grower(train, path["min_samples_leaf"])
        pruned = tuple(
            MultiwayTree(tests, grower.table.high[tests[:, COLUMN], tests[:, CUT]], counts)
            for tests, counts, _ in grower.trees(path.values("confidence"))
        )
        return MultiwayTrees(train.shared(ranks), pruned)

    def cost(self, shape: Shape, path: Path) -> Cost:
        cells, nodes = shape.rows * shape.columns, 0.2 * shape.rows / path["min_samples_leaf"]
        seconds = 3e-8 * cells * math.log2(shape.rows) + 3e-5 * nodes * (2 + len(path))
        return Cost(seconds, 4e-5 * cells + 2e-5 * nodes * len(path) * (shape.classes + 4))

    def remark(self, shape: Shape) -> str | None:
        return single_tree_remark(shape.rows)
