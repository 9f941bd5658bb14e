"""How the methods that only label their own rows place new ones."""

from dataclasses import dataclass

from outsample.arrays import Array
from outsample.storage.values import storable
from outsample.views.neighbours import nearest


@storable("cluster_examples")
@dataclass(frozen=True)
class Examples:
    """A row belongs with the nearest of the rows that were clustered."""

    points: Array
    labels: Array

    def assign(self, points: Array) -> Array:
        return self.labels[nearest(self.points, points, 1)[1][:, 0]]

    def refitted(self, points: Array) -> "Examples":
        """These methods need memory for every pair of rows, so they keep to their sample."""
        return self
