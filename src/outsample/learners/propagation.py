"""Label spreading over a graph of nearest neighbours that takes in the rows with no target.

The larger part of the graph, which is the unlabelled rows as a rule, is searched once for all the
training sets that may see the same ones. One run of the spreading serves every alpha.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.learners import along_links
from outsample.learners.base import Cost, Fitted, Learner, Shape
from outsample.learners.settings import Axes, Parameter, Path
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.graph import DIMENSIONS, Nodes, Space, at_most, edge_weights, nodes_of
from outsample.views.neighbours import nearest, query_seconds
from outsample.views.rows import Rows, TrainingSet
from outsample.views.spreading import normalised, products, spread

FEWEST_UNLABELLED = 100  # to enter by default, which also takes as many as a training set has
UNREACHED = 1e-20  # a node that gets less than this from the labels has their mean
SHARING_FITS = 16  # in a usual study


class Propagation(Learner):
    """Spread the labels along a graph of similar rows, through those that have no target.

    A new row is in no graph: it gets the weighted mean of its nearest nodes. Settings: `alpha`,
    the share of a node's value that comes from its neighbours; `n_neighbors`; `most_unlabelled`.
    Row weights multiply the labels, and each unlabelled row counts the same.
    In a study with links, those are the graph: no feature is read, and only `alpha` applies.
    """

    name = "propagation"
    summary = "labels spread through similar rows, those with no target too"
    parameters: ClassVar = {
        "alpha": Parameter("how far labels spread", 0.9, 0.01, 0.999),
        "n_neighbors": Parameter("how many rows each is joined to", 15, 1, whole=True),
        "most_unlabelled": Parameter(
            "use a sample of this many rows with no target", None, 1, whole=True, words=(None,)
        ),
    }
    along = ("alpha",)
    votes = True
    uses_unlabelled = True
    takes_sparse = True
    takes_links = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        if shape.links:
            return [{"alpha": along_links.alphas(shape)}]
        usual = [0.5, 0.9, 0.98]
        axes: dict[str, Sequence[object]] = {
            "alpha": shape.by_effort(usual, usual, [0.2, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99])
        }
        if shape.effort == "thorough":
            axes["n_neighbors"] = [30, 15, 7]
        if shape.unlabelled > (most := _most_unlabelled(shape)):
            axes["most_unlabelled"] = [most]
        return [axes]

    def by_default(self, shape: Shape) -> bool:
        return bool(shape.links) or shape.unlabelled >= max(shape.rows, FEWEST_UNLABELLED)

    def remark(self, shape: Shape) -> str | None:
        most = _most_unlabelled(shape)
        if shape.unlabelled <= most or "most_unlabelled" in self.given:
            return None
        return f"the graph has a sample of at most {most:,} of the rows with no target."

    def cost(self, shape: Shape, path: Path) -> Cost:
        if shape.links:
            return along_links.cost(shape, path)
        others, k = min(shape.unlabelled, path["most_unlabelled"] or np.inf), path["n_neighbors"]
        width = DIMENSIONS if shape.sparse else min(shape.width, DIMENSIONS)
        nodes, shared = shape.rows + others, shape.same_unlabelled and others >= shape.rows
        searched = 1.25 * shape.rows + others / (SHARING_FITS if shared else 1)
        search = query_seconds(int(nodes), width, k)
        placing = 1e-8 * shape.width + 2e-4 * shape.sparse
        product = 1e-9 * k * (2 + max(shape.classes, 2))
        spreading = 1e-7 * k + product * products(max(path.values("alpha")))
        seconds = 2e-3 + searched * (search + placing + 3e-7 * k) + nodes * spreading
        node_bytes = 30 * width + 60 * k + 16 * len(path) * shape.outputs
        return Cost(seconds, 50 + 1e-6 * nodes * node_bytes)

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Fitted:
        if train.features.nodes is not None:
            return along_links.fit(train, path)
        nodes, labelled = _nodes(train, path["n_neighbors"], path["most_unlabelled"])
        labels, meanings = _as_shares(train)
        seeds = np.zeros((len(nodes.points), labels.shape[1]), np.float32)
        seeds[labelled] = train.weights[:, None] * labels
        masses = spread(normalised(nodes.graph()), seeds, path.values("alpha"), train.checkpoint)
        masses = masses.clip(0) + (UNREACHED * seeds[labelled].mean(axis=0))
        shares = masses / masses.sum(axis=2, keepdims=True)
        values = shares if meanings is None else shares @ meanings
        return Spread(nodes.space, nodes.points, values, nodes.weights.shape[1])


@storable("spread_labels")
@dataclass(frozen=True)
class Spread:
    """The graph's nodes, and for each setting the class shares or the number that reached them."""

    space: Space
    points: Annotated[Array, "finite nodes _"]
    values: Annotated[Array, "finite _ nodes _"]
    n_neighbors: int

    predicts_slowly = True

    def predict(self, test: Rows) -> Array:
        distances, neighbours = nearest(self.points, test.encoded(self.space), self.n_neighbors)
        weights = edge_weights(distances)
        weights /= weights.sum(axis=1, keepdims=True)
        scores = np.zeros((len(self.values), len(test), self.values.shape[2]))
        for weight, neighbour in zip(weights.T, neighbours.T, strict=True):
            scores += weight[:, None] * self.values[:, neighbour]
        return scores

    def pick(self, index: int) -> "Spread":
        return replace(self, values=self.values[[index]])

    def check(self) -> None:
        require(1 <= self.n_neighbors <= len(self.points), "the graph has too few nodes")


def _most_unlabelled(shape: Shape) -> int:
    return shape.by_effort(10_000, 10_000, 50_000)


def _nodes(train: TrainingSet, k: int, most: int | None) -> tuple[Nodes, slice]:
    """The graph's nodes, and where the labelled ones are among them."""
    others = train.unlabelled
    if others is None:
        return train.shared(nodes_of, k), slice(None)
    if most is not None and most < len(others):
        others = others.shared(at_most, most)
    if len(others) < len(train):
        return train.shared(nodes_of, k).joined_by(others.features, train), slice(len(train))
    return others.shared(nodes_of, k).joined_by(train.features, train), slice(len(others), None)


def _as_shares(train: TrainingSet) -> tuple[Array, Array | None]:
    """An indicator of each class. A number is a mixture of its two extremes, which come second."""
    if train.classes:
        return train.target[:, None] == np.arange(train.classes), None
    low, high = train.target.min(), train.target.max()
    upper = (train.target - low) / ((high - low) or 1.0)
    return np.column_stack([1 - upper, upper]), np.array([[low], [high]])
