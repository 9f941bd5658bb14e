"""One tree, grown in full and pruned: every pruning is the top of the same tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.kernels.descending import weakest_links
from outsample.kernels.growing import DEEPEST, Growth
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.printing import Legend, Printout
from outsample.learners.settings import Axes, Parameter, Path
from outsample.learners.trees.binary import (
    MAX_DEPTH,
    MIN_SAMPLES_LEAF,
    MIN_SAMPLES_SPLIT,
    column_count,
    depth_limit,
    grow,
    single_tree_remark,
    tree_seconds,
)
from outsample.learners.trees.ensemble import Trees
from outsample.learners.trees.rules import Node, Wording, tree_printout
from outsample.storage.values import storable
from outsample.views.bins import Ranks, binned, single_tree_bins
from outsample.views.rows import Rows, TrainingSet

ROUNDING = 1e-6  # a split that is worth exactly its price is pruned


@storable("pruned_tree")
@dataclass(frozen=True)
class PrunedTree:
    grown: Trees  # a split's strength is the `cp` at which it falls
    strengths: Annotated[Array, "amount _"]  # that a split needs, for each setting
    gapped: Annotated[Array, "bool _"]  # whether each column had missing values

    def predict(self, test: Rows) -> Array:
        ones = np.ones(len(self.strengths), np.int64)
        return self.grown.sums(test, ones, self.strengths, ones * DEEPEST)

    def pick(self, index: int) -> "PrunedTree":
        top = self.grown.top(1, self.strengths[index], DEEPEST, inner_values=True)
        return replace(self, grown=top, strengths=self.strengths[[index]])

    def sizes(self) -> Array:
        splits = self.grown.nodes["strength"][self.grown.nodes["child"] != 0]
        return np.asarray(np.count_nonzero(splits >= self.strengths[:, None], axis=1))

    def printout(self, legend: Legend) -> Printout:
        nodes = self.pick(0).grown.nodes
        columns = nodes["column"][nodes["child"] != 0].tolist()
        gaps = "A gap or level that neither branch names takes that with more rows, or the second."
        return tree_printout(self.tree(legend.names, legend.labels), legend, columns, gaps)

    def tree(self, names: Names, labels: Sequence[str]) -> Node:
        """The first setting's tree in words."""
        assert isinstance(self.grown.view, Ranks)
        return self.pick(0)._branch(0, "", Wording(names, labels, self.grown.view))

    def _branch(self, index: int, condition: str, wording: Wording) -> Node:
        node = self.grown.nodes[index]
        entries = self.grown.entries[node["first"] :][: node["entries"]]
        values = np.bincount(entries["output"], entries["value"], self.grown.outputs)
        children = []
        for right in (False, True) if node["child"] else ():
            missing = self.gapped[node["column"]] and node["missing_right"] == right
            side = wording.side(int(node["column"]), float(node["threshold"]), right, missing)
            children.append(self._branch(node["child"] + right, *side))
        return wording.node(condition, float(node["weight"]), values, children)


class CART(Learner):
    """A tree of two-way splits by Gini impurity or squared error, pruned by cost and complexity.

    Settings: `cp` and `ccp_alpha` (the price of a leaf; the higher of the two holds), `risk`,
    `max_depth`, `min_samples_split`, `min_samples_leaf`. R's rpart is
    `CART(cp=0.01, risk="errors", min_samples_split=20, min_samples_leaf=7)`.
    """

    name = "cart"
    summary = "one decision tree, readable as rules"
    in_sql = True
    parameters: ClassVar = {
        "cp": Parameter(
            "the share of the root's risk that a split must remove", 0.0, 0, 1,
            larger_is_simpler=True,
        ),
        "ccp_alpha": Parameter(
            "the risk per row that a split must remove", 0.0, 0, larger_is_simpler=True
        ),
        "risk": Parameter(
            "what pruning counts among classes", "impurity", words=("impurity", "errors")
        ),
        "max_depth": MAX_DEPTH,
        "min_samples_split": MIN_SAMPLES_SPLIT,
        "min_samples_leaf": MIN_SAMPLES_LEAF,
    }  # fmt: skip
    along = ("cp", "ccp_alpha")
    votes = True
    screens = True
    time_share = 0.4
    form = "tree"

    def axes(self, shape: Shape) -> Sequence[Axes]:
        leaf = min(max(shape.rows // 60, 1), 5)
        leaves = shape.by_effort([leaf], [leaf], [4 * leaf, leaf, 1])
        if "ccp_alpha" in self.given:
            return [{"min_samples_leaf": leaves}]
        prices = np.geomspace(0.1, min(0.3 / shape.rows, 0.01), shape.by_effort(8, 10, 16))
        return [{"cp": [float(f"{price:.2g}") for price in prices], "min_samples_leaf": leaves}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> PrunedTree:
        growth = Growth(
            0, column_count(train), path["min_samples_split"], path["min_samples_leaf"],
            depth_limit(path["max_depth"]),
        )  # fmt: skip
        bins = single_tree_bins(len(train))
        grown = grow(train, bins, 1, growth)
        gains, root_risk = _gains(grown, train, path["risk"])
        links = np.full((3, len(gains)), -1)
        weakest_links(grown.nodes["child"].astype(np.int64), gains, np.ones(len(gains)), *links)
        grown.nodes["strength"] = gains / root_risk
        alphas = np.array(path.values("ccp_alpha"), float) * len(train) / root_risk
        strengths = np.maximum(path.values("cp"), alphas) * (1 + ROUNDING)
        gapped = train.shared(binned, bins).bins.min(axis=1) == 0
        return PrunedTree(grown, strengths, gapped)

    def cost(self, shape: Shape, path: Path) -> Cost:
        cells = shape.rows * shape.columns
        depth, bins = depth_limit(path["max_depth"]), single_tree_bins(shape.rows)
        seconds = 2 * tree_seconds(shape.rows, shape.columns, shape.classes, depth, bins)
        return Cost(3e-4 + seconds + 1e-7 * cells, 1e-5 * cells + 2e-4 * shape.rows)

    def remark(self, shape: Shape) -> str | None:
        return single_tree_remark(shape.rows)


def _gains(grown: Trees, train: TrainingSet, risk: str) -> tuple[Array, float]:
    """How much risk each split removes, and the root's risk. Both are summed over rows."""
    nodes, values = grown.nodes, grown.entries["value"]
    first, weight = nodes["first"].astype(np.int64), nodes["weight"].astype(float)
    parents = np.flatnonzero(nodes["child"])
    left, right = nodes["child"][parents], nodes["child"][parents] + 1
    gains = np.zeros(len(nodes))
    if train.classes:
        visited = np.argsort(first)
        purity = np.empty(len(nodes))
        purity[visited] = (
            np.maximum.reduceat(values, first[visited])
            if risk == "errors"
            else np.add.reduceat(np.square(values), first[visited])
        )
        risks = weight * (1 - purity)
        gains[parents] = np.maximum(risks[parents] - risks[left] - risks[right], 0)
        return gains, float(risks[0]) or 1.0
    gaps = values[first[left]] - values[first[right]]
    gains[parents] = np.square(gaps) * weight[left] * weight[right] / weight[parents]
    return gains, float(train.weights @ np.square(train.target - values[0])) or 1.0
