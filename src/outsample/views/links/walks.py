"""Averages over a row's links, and over all that lies near it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.links.graph import Graph
from outsample.views.spreading import normalised, spread

TOLERANCE = 0.02  # these are features, so a rough sum will do
LARGE = 1_000_000  # links; from here a product takes long, and a short walk reaches many rows
SHORT_REACH = 0.5


@dataclass(frozen=True, eq=False)
class Walks:
    """A graph, ready for values to be spread over it."""

    matrix: Sparse

    @classmethod
    def of(cls, graph: Graph) -> "Walks":
        return cls(normalised(graph.undirected()))

    @property
    def is_large(self) -> bool:
        return bool(self.matrix.nnz > 2 * LARGE)

    def spread(
        self, seeds: Array, alpha: float, checkpoint: Callable[[], None] = lambda: None
    ) -> Array:
        """The larger alpha is, the further the seeds go."""
        alpha = min(alpha, SHORT_REACH) if self.is_large else alpha
        return np.asarray(spread(self.matrix, seeds, [alpha], checkpoint, TOLERANCE)[0])


def linked_means(links: Sparse, values: Array) -> Array:
    """For each row, the weighted mean of its neighbours' values, or 0 if it has none."""
    totals = links.sum(axis=1)
    return np.asarray(links @ values / np.where(totals > 0, totals, 1)[:, None])
