"""Who is linked to whom, and where some rows lie in that graph."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.storage.layouts import require
from outsample.storage.values import storable


@storable("link_matrix")
@dataclass(frozen=True)
class LinkMatrix:
    """The parts of a CSR matrix of weights, with a column for each row of the study's graph."""

    width: int
    weights: Annotated[Array, "positive links"]
    targets: Annotated[Array, "index links < width"]
    starts: Annotated[Array, "index _"]

    @classmethod
    def of(cls, matrix: Sparse) -> "LinkMatrix":
        return cls(int(matrix.shape[1]), matrix.data, matrix.indices, matrix.indptr)

    def check(self) -> None:
        require(self.starts[0] == 0 and self.starts[-1] == len(self.targets), "links are missing")
        require(np.diff(self.starts) >= 0, "the links are out of order")

    @cached_property
    def matrix(self) -> Sparse:
        from scipy.sparse import csr_array

        shape = len(self.starts) - 1, self.width
        return csr_array((self.weights, self.targets, self.starts), shape)


class Neighbours(NamedTuple):
    """Some rows' links, each as rows × the graph's rows."""

    outgoing: Sparse
    incoming: Sparse
    either: Sparse


@storable("link_graph")
@dataclass(frozen=True)
class Graph:
    """The links among a study's rows. New rows come after those, and link only to them."""

    links: LinkMatrix
    directed: bool  # otherwise each link is there in both directions
    weighted: bool
    unit: float = 1.0  # of the weights, which are kept near 1
    from_new: LinkMatrix | None = None
    to_new: LinkMatrix | None = None  # transposed, so that it too has a row for each new row

    def __len__(self) -> int:
        return self.links.width

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def check(self) -> None:
        require(len(self.links.starts) == len(self) + 1, "the graph is not square")

    @property
    def count(self) -> int:
        """How many links there are."""
        return len(self.links.targets) // (1 if self.directed else 2)

    def unlinked(self) -> Array:
        """Which of the study's rows have no link."""
        arriving = np.bincount(self.links.targets, minlength=len(self))
        return np.asarray(arriving + np.diff(self.links.starts) == 0)

    def undirected(self) -> Sparse:
        """The symmetric matrix of the study's rows."""
        return self._either(self.links.matrix, self.links.matrix.T.tocsr())

    def neighbours(self, places: Array) -> Neighbours:
        outgoing, incoming = (_rows_of(matrix, places) for matrix in self._by_direction)
        if not self.directed:  # a new row's links may be listed in either direction, or in both
            outgoing = incoming = outgoing.maximum(incoming)
        return Neighbours(outgoing, incoming, self._either(outgoing, incoming))

    def _either(self, outgoing: Sparse, incoming: Sparse) -> Sparse:
        adds_up = self.weighted and self.directed
        return outgoing + incoming if adds_up else outgoing.maximum(incoming)

    @cached_property
    def _by_direction(self) -> tuple[Sparse, Sparse]:
        from scipy.sparse import vstack

        outgoing = self.links.matrix
        incoming = outgoing.T.tocsr() if self.directed else outgoing
        if self.from_new is None or self.to_new is None:
            return outgoing, incoming
        pairs = [outgoing, self.from_new.matrix], [incoming, self.to_new.matrix]
        return vstack(pairs[0], format="csr"), vstack(pairs[1], format="csr")


def _rows_of(matrix: Sparse, places: Array) -> Sparse:
    rows = matrix[places.clip(0)]
    if (places < 0).any():
        rows.data *= np.repeat(places >= 0, np.diff(rows.indptr))
        rows.eliminate_zeros()
    return rows


@dataclass(frozen=True, eq=False)
class Nodes:
    """Some rows' places in a graph. A row that is not in it has -1, and no links."""

    graph: Graph
    places: Array
    prepared: Any = None  # in a study, what all its fits share: see `views.links.smoothing`

    def take(self, rows: Array) -> "Nodes":
        return self.at(self.places[rows])

    def at(self, places: Array) -> "Nodes":
        """Other rows of the same graph."""
        return replace(self, places=places)

    def neighbours(self) -> Neighbours:
        return self.graph.neighbours(self.places)
