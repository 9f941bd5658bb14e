"""The model that a clustering saves."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np

from outsample.arrays import Array, slices
from outsample.clustering.space import Space
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.data.schema import Schema
from outsample.data.table import Table
from outsample.finding import warn_of
from outsample.storage.layouts import parts_must_agree
from outsample.storage.values import storable

if TYPE_CHECKING:
    from outsample.clustering.sweep import Partition

BATCH_ROWS = 50_000


@storable("cluster_model")
@dataclass(frozen=True, repr=False)
class ClusterModel:
    """Places new rows, which are read as the clustered table was. Columns are matched by name."""

    schema: Schema
    space: Space
    partition: "Partition"
    # What each of the partition's clusters is called.
    numbers: Annotated[Array, "index _ < numbers"]

    def __repr__(self) -> str:
        return f"ClusterModel(k={len(self.numbers)})"

    def predict(self, rows: Source, options: ReadOptions = AS_FOUND) -> Array:
        """The cluster of each row of a path, a frame, an Arrow table or an array."""
        table = self.schema.read(rows, options)
        warn_of(table.findings)
        return self.outputs(table)["predicted"]

    @parts_must_agree()
    def outputs(self, table: Table) -> dict[str, Array]:
        """The column that `outsample predict` adds."""
        points = self.space.points(table.features())
        return {"predicted": self.numbers[assigned(self.partition, points)]}


def assigned(partition: "Partition", points: Array) -> Array:
    """`partition.assign` in bounded memory."""
    labels = np.empty(len(points), np.int64)
    for rows in slices(len(points), BATCH_ROWS):
        labels[rows] = partition.assign(points[rows])
    return labels
