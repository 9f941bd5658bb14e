"""Nearest neighbours. One search for the largest k serves every k and both kinds of vote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.features import Features
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.storage.values import storable
from outsample.views.neighbours import METRICS, nearest, query_seconds
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, standard

NEIGHBOURS_AT_ONCE = 2**21


class KNN(Learner):
    """Let the nearest training rows vote, or average their targets. Columns are standardised.

    Settings: `n_neighbors`; `weights` ("uniform", or "distance" for votes that fall off as
    1 / distance); `metric` ("euclidean", "manhattan" or "cosine"). Row weights multiply votes.
    """

    name = "knn"
    summary = "the vote or the mean of the nearest rows"
    parameters: ClassVar = {
        "n_neighbors": Parameter("how many rows vote", 5, 1, whole=True, larger_is_simpler=True),
        "weights": Parameter("how votes count", "uniform", words=("uniform", "distance")),
        "metric": Parameter("how distance is measured", "euclidean", words=METRICS),
    }
    along = ("n_neighbors", "weights")
    votes = True
    likes = ("transform", "select", "pca")

    def axes(self, shape: Shape) -> Sequence[Axes]:
        usual = [48, 24, 12, 6, 3, 1]
        counts = shape.by_effort([24, 8, 3], usual, [96, 64, 44, 30, 20, 14, 10, 7, 5, 3, 2, 1])
        axes: Axes = {
            "n_neighbors": [k for k in counts if k <= max(shape.fewest_rows // 2, 1)],
            "weights": ["uniform", "distance"],
        }
        return [axes]

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        if setting["n_neighbors"] <= shape.fewest_rows:
            return None
        return (
            f"n_neighbors is {setting['n_neighbors']}, "
            f"but the smallest training set has {shape.fewest_rows} rows"
        )

    def cost(self, shape: Shape, path: Path) -> Cost:
        k = max(path.values("n_neighbors"))
        search = query_seconds(shape.rows, shape.width, k, path["metric"])
        per_query = search + k * (2.5e-7 + 2e-9 * shape.width)
        megabytes = 24e-6 * shape.rows * shape.width + 50
        further = search + k * (6e-8 + 5e-10 * shape.width)  # votes are cheaper in large batches
        return Cost(1e-3 + shape.rows / 4 * per_query, megabytes, further)

    def fit(self, train: TrainingSet, path: Path, seed: int) -> "Examples":
        view = train.shared(standard)
        return Examples(
            view,
            train.encoded(view),
            train.target,
            train.weights,
            train.classes,
            path["metric"],
            tuple(path.values("n_neighbors")),
            tuple(weights == "distance" for weights in path.values("weights")),
        )


@storable("nearest_neighbours")
@dataclass(frozen=True)
class Examples:
    """The training rows themselves, and for each setting how they vote."""

    view: Standard
    points: Annotated[Array, "finite rows view.width"]
    target: Annotated[Array, "target rows"]
    weights: Annotated[Array, "amount rows"]
    classes: int
    metric: str
    n_neighbors: tuple[int, ...]
    by_distance: tuple[bool, ...]

    predicts_slowly = True

    def predict(self, test: Rows) -> Array:
        queries = test.encoded(self.view)
        k = min(max(self.n_neighbors), len(self.points))
        scores = np.empty((len(self.n_neighbors), len(queries), self.classes or 1))
        size = max(NEIGHBOURS_AT_ONCE // k, 1)
        for block in slices(len(queries), size):
            distances, indices = nearest(self.points, queries[block], k, self.metric)
            targets, weights = self.target[indices], self.weights[indices]
            for by_distance in set(self.by_distance):
                votes = weights * _closeness(distances) if by_distance else weights
                self._count(targets, votes, by_distance, scores[:, block])
        return scores

    def pick(self, index: int) -> "Examples":
        return replace(
            self, n_neighbors=(self.n_neighbors[index],), by_distance=(self.by_distance[index],)
        )

    def with_examples(self, features: Features, target: Array) -> "Examples":
        """A model that also knows these rows, each of average weight. Scales stay as they were.

        `target` holds class codes or numbers, as in training.
        """
        return replace(
            self,
            points=np.vstack([self.points, self.view.apply(features)]),
            target=np.concatenate([self.target, target], dtype=self.target.dtype),
            weights=np.concatenate([self.weights, np.ones(len(features))]),
        )

    def _count(self, targets: Array, votes: Array, by_distance: bool, scores: Array) -> None:
        """Write the scores of one kind of vote. Each k adds to the tally of the k before it."""
        rows, outputs = scores.shape[1:]
        cells = np.arange(rows)[:, None] * outputs + (targets if self.classes else 0)
        cells = np.broadcast_to(cells, votes.shape)
        amounts = votes if self.classes else votes * targets
        totals = votes.cumsum(axis=1)
        tally, counted = np.zeros(rows * outputs), 0
        for position in np.argsort(self.n_neighbors):
            if self.by_distance[position] == by_distance:
                k = min(self.n_neighbors[position], votes.shape[1])
                # Adding vote by vote gives the same sums whichever other k are on the path.
                np.add.at(tally, cells[:, counted:k].ravel(), amounts[:, counted:k].ravel())
                np.divide(tally.reshape(rows, outputs), totals[:, k - 1 : k], out=scores[position])
                counted = k


def _closeness(distances: Array) -> Array:
    """In proportion to 1 / distance. Where some rows match exactly, they alone count."""
    closest = distances[:, :1]
    return np.divide(closest, distances, out=np.ones_like(distances), where=distances > closest)
