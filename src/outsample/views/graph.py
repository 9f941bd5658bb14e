"""Rows as the nodes of a nearest-neighbour graph. No label is read."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features
from outsample.storage.values import storable
from outsample.views.axes import principal_axes
from outsample.views.neighbours import nearest
from outsample.views.rows import TrainingSet, without_labels
from outsample.views.sparse import SparseColumns, sparse_columns
from outsample.views.spreading import neighbour_graph
from outsample.views.standard import Standard, softened, standard
from outsample.views.steps.condensing import leading_topics
from outsample.views.steps.fences import Fences
from outsample.views.text import ROW_LENGTH

DIMENSIONS = 32
SPACE_ROWS = 3_000  # enough to learn scales, topics and axes from
BATCH_CELLS = 4_000_000
SHARPNESS = 8.0  # the last neighbour weighs e^-8 times as much as an exact match


@storable("graph_space")
@dataclass(frozen=True)
class Space:
    """Standardised columns and the topics of any text, or their leading principal components."""

    fences: Fences
    view: Standard
    sparse: SparseColumns | None = None
    topics: Annotated[Array | None, "float _ _"] = None
    axes: Annotated[Array | None, "finite _ _"] = None

    def apply(self, features: Features) -> Array:
        size = max(BATCH_CELLS // max(self.view.width, 100), 1)
        if len(features) > size:
            batches = np.array_split(np.arange(len(features)), -(-len(features) // size))
            return np.vstack([self.apply(features.take(rows)) for rows in batches])
        points = softened(self.view.apply(self.fences.apply(features).features))
        if self.sparse is not None:
            topics = self.sparse.apply(features) @ self.topics
            lengths = np.linalg.norm(topics, axis=1, keepdims=True) / ROW_LENGTH
            points = np.hstack([points, topics / np.where(lengths > 0, lengths, 1)])
        return points if self.axes is None else points @ self.axes


@dataclass(frozen=True)
class Nodes:
    """Rows as points, each with its nearest others and the weights of its edges to them."""

    space: Space
    points: Array
    weights: Array
    neighbours: Array

    def joined_by(self, features: Features, rows: TrainingSet) -> "Nodes":
        """With these rows last. Each finds its nearest among all, and the others keep theirs."""
        points = np.vstack([self.points, self.space.apply(features)])
        weights, neighbours = _edges(points, len(self.points), self.weights.shape[1], rows)
        edges = np.vstack([self.weights, weights]), np.vstack([self.neighbours, neighbours])
        return Nodes(self.space, points, *edges)

    def graph(self) -> Sparse:
        """Symmetric: an edge joins two rows if either is among the other's nearest."""
        directed = neighbour_graph(self.weights, self.neighbours)
        return directed + directed.T


def nodes_of(rows: TrainingSet, count: int) -> Nodes:
    """The rows in a space that is learned from them alone, each with `count` neighbours."""
    space = rows.shared(space_of)
    points = rows.encoded(space)
    return Nodes(space, points, *_edges(points, 0, min(count + 1, len(points)), rows))


def space_of(rows: TrainingSet) -> Space:
    """Learn the space. It fences the columns itself, so that it needs no labelled rows."""
    features = (at_most(rows, SPACE_ROWS) if len(rows) > SPACE_ROWS else rows).features
    fences = Fences.of(features)
    sample = without_labels(fences.apply(features).features, rows.checkpoint)
    space = Space(fences, standard(sample))
    if features.is_sparse:
        sparse = sparse_columns(sample)
        topics = leading_topics(sparse.apply(features).astype(np.float32), DIMENSIONS)
        space = replace(space, sparse=sparse, topics=topics)
    points = space.apply(features)
    if points.shape[1] <= DIMENSIONS:
        return space
    return replace(space, axes=principal_axes(points - points.mean(axis=0), DIMENSIONS)[0])


def at_most(rows: TrainingSet, most: int) -> TrainingSet:
    """A random sample of fewer than all the rows, the same every time."""
    return rows.take(np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False)))


def edge_weights(distances: Array) -> Array:
    """A Gaussian kernel, whose width for each row follows the distance to its last neighbour."""
    reach = distances[:, -1:]
    return np.asarray(np.exp(-SHARPNESS * np.square(distances / np.where(reach > 0, reach, 1))))


def _edges(points: Array, first: int, count: int, rows: TrainingSet) -> tuple[Array, Array]:
    """For the points from `first` on. Each finds itself too, and that edge weighs nothing."""
    distances, neighbours = nearest(points, points[first:], count, checkpoint=rows.checkpoint)
    others = neighbours != np.arange(first, len(points))[:, None]
    return (edge_weights(distances) * others).astype(np.float32), neighbours.astype(np.int32)
