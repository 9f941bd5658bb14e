"""Label spreading over a study's own links, which `propagation` does where there are some."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Cost, Shape
from outsample.learners.settings import Path
from outsample.storage.values import storable
from outsample.views.links.seeds import nodes_in, seeds_of, shrunk
from outsample.views.links.walks import LARGE, linked_means
from outsample.views.rows import Rows, TrainingSet
from outsample.views.spreading import products, spread

TOLERANCE = 1e-3
PRIOR_MASS = 0.02  # as a share of what reaches an average row: with less, a row tends to the mean


@storable("spread_along_links")
@dataclass(frozen=True)
class AlongLinks:
    """For each setting and row of the graph, the `Seeds` that reached it."""

    reached: Annotated[Array, "finite _ _ _"]
    centre: Annotated[Array, "finite _"]
    scale: float
    classes: int

    def predict(self, test: Rows) -> Array:
        links = nodes_in(test).neighbours().either
        offsets = np.array([shrunk(linked_means(links, each), PRIOR_MASS) for each in self.reached])
        means = self.centre + self.scale * offsets.astype(float)
        if not self.classes:
            return np.asarray(means)
        shares = (np.concatenate([1 - means, means], axis=2) if self.classes == 2 else means).clip(
            0
        )
        return np.asarray(shares / shares.sum(axis=2, keepdims=True))

    def pick(self, index: int) -> "AlongLinks":
        return replace(self, reached=self.reached[[index]])


def fit(train: TrainingSet, path: Path) -> AlongLinks:
    """One run serves every alpha."""
    nodes = nodes_in(train)
    source = train.travelling or train
    seeds, graph = seeds_of(source, source.weights), nodes.prepared.walks.matrix
    reached = spread(graph, seeds.values, path.values("alpha"), train.checkpoint, TOLERANCE)
    reached /= reached[:, :, -1:].mean(axis=1, keepdims=True)
    return AlongLinks(reached, seeds.centre, seeds.scale, train.classes)


def alphas(shape: Shape) -> list[float]:
    """A large graph is left at those that take few products."""
    return [0.2, 0.5, 0.8] if shape.links > LARGE else [0.2, 0.5, 0.8, 0.9, 0.95, 0.98]


def cost(shape: Shape, path: Path) -> Cost:
    """It goes by the links, however few rows are labelled."""
    product = 2e-5 + 2e-9 * shape.links * (3 + shape.outputs)
    steps = products(max(path.values("alpha")), TOLERANCE)
    return Cost(1e-3 + product * (steps + len(path)), 50.0)
