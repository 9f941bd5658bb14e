"""What a row's links say without any label: how many it has, and what linked rows are like.

This is made once for a study, from every row of its graph. Words and wide tables are first reduced
to the few directions that vary most after smoothing, so nothing as wide as they are is made dense.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features, Names
from outsample.data.links.graph import Graph, Neighbours
from outsample.storage.values import storable
from outsample.views.links.walks import Walks, linked_means
from outsample.views.rows import TrainingSet
from outsample.views.sparse import SparseColumns, SparseDesign, sparse_columns
from outsample.views.standard import Standard, softened, standard

ALPHA = 0.8
NARROW = 24  # up to this many standard columns are smoothed one by one
TOPICS = 8, 64  # the fewest and the most; it goes by the square root of the labelled rows
SPARE_TOPICS = 8
MOST_CELLS = 16_000_000  # in the topics of all rows, or of all terms


@storable("linked_topics")
@dataclass(frozen=True)
class Topics:
    """A row's own leading directions, blended with those of the rows around it."""

    view: Standard | SparseColumns | SparseDesign
    directions: Annotated[Array, "finite _ topics"]
    around: Annotated[Array, "finite _ topics"]  # of each row of the graph, smoothed

    def columns(self, features: Features, links: Sparse) -> Array:
        others = linked_means(links, self.around)
        if features.names.monotone or features.names.exposure:
            return others  # a row's own cells may move its prediction only as was asked
        own = _single(self.view.apply(features)) @ self.directions
        share = np.where(np.diff(links.indptr) > 0, ALPHA, 0.0)[:, None]
        return np.asarray((1 - share) * own + share * others)


@storable("smoothed_features")
@dataclass(frozen=True)
class SmoothedFeatures:
    names: tuple[str, ...]
    # For each row of the graph: its standard columns, and then the same after smoothing.
    values: Annotated[Array, "finite _ _"]
    topics: Topics | None

    def columns(self, features: Features, graph: Graph, links: Neighbours) -> list[Array]:
        """Blocks that have a column for each of the names."""
        degrees = np.column_stack([values for _, values in _degrees(graph, links)])
        topics = [self.topics.columns(features, links.either)] if self.topics else []
        return [degrees, linked_means(links.either, self.values), *topics]


class Prepared(NamedTuple):
    """What every fit of a study shares. No label has had a say in it."""

    walks: Walks
    smoothed: SmoothedFeatures


def prepared(features: Features, graph: Graph, labelled: int) -> Prepared:
    """`features` are those of every row of the graph."""
    walks = Walks.of(graph)
    everyone = TrainingSet(features, np.zeros(len(features)), 0)
    dense = standard(everyone)
    names = [name for name, _ in _degrees(graph, graph.neighbours(np.zeros(1, np.int64)))]
    mass = walks.spread(np.ones((len(features), 1)), ALPHA).clip(0.5 * (1 - ALPHA))
    values = np.empty((len(features), 0), np.float32)
    if 0 < dense.width <= NARROW:
        own = softened(dense.apply(features), np.float32)
        values = np.hstack([own, walks.spread(own, ALPHA) / mass])
        columns = dense.column_names(features.names)
        names += [f"{name} {where}" for where in ("in linked rows", "nearby") for name in columns]
    topics = None
    if view := _wide_view(everyone, dense):
        matrix = _single(view.apply(features))
        count = min(int(np.clip(1.4 * math.sqrt(labelled), *TOPICS)), *matrix.shape)
        count = min(count, max(MOST_CELLS // max(matrix.shape), 2))
        directions = _directions(matrix, walks, mass, count)
        topics = Topics(view, directions, walks.spread(matrix @ directions, ALPHA) / mass)
        names += _topic_names(features.names, dense, directions.shape[1])
    return Prepared(walks, SmoothedFeatures(tuple(names), values, topics))


def _degrees(graph: Graph, links: Neighbours) -> Iterator[tuple[str, Array]]:
    """As logarithms, since a few rows have most of the links."""
    ways = {" out": links.outgoing, " in": links.incoming} if graph.directed else {"": links.either}
    for way, matrix in ways.items():
        yield f"log links{way}", np.log1p(np.diff(matrix.indptr))
        if graph.weighted:
            yield f"log weight of links{way}", np.log1p(matrix.sum(axis=1))


def _wide_view(
    everyone: TrainingSet, dense: Standard
) -> Standard | SparseColumns | SparseDesign | None:
    wide = dense if dense.width > NARROW else None
    if not everyone.features.is_sparse:
        return wide
    sparse = sparse_columns(everyone)
    words = tuple(each for each in sparse.vocabularies if each.unit == "words" and len(each.terms))
    if not (words or everyone.features.embeddings) and sparse.factors is None:
        return wide
    sparse = replace(sparse, vocabularies=words)
    return SparseDesign(wide, sparse) if wide else sparse


def _single(matrix: Array | Sparse) -> Array | Sparse:
    if isinstance(matrix, np.ndarray):
        return softened(matrix, np.float32)
    matrix.data = matrix.data.clip(-1e6, 1e6)
    return matrix.astype(np.float32)


def _directions(matrix: Array | Sparse, walks: Walks, mass: Array, count: int) -> Array:
    """The principal axes of the smoothed matrix, which is never formed, by subspace iteration."""

    def smoothed(basis: Array) -> Array:
        scores = walks.spread(matrix @ basis, ALPHA) / mass
        return np.asarray(scores - scores.mean(axis=0))

    size = matrix.shape[1], min(count + SPARE_TOPICS, matrix.shape[1])
    basis = np.random.default_rng(0).standard_normal(size, np.float32)
    for _ in range(2 if walks.is_large else 4):
        basis = np.linalg.qr(matrix.T @ walks.spread(smoothed(basis) / mass, ALPHA)).Q
    scores = smoothed(basis)
    squares, vectors = np.linalg.eigh((scores.T @ scores).astype(float))
    kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1][:count]
    return np.asarray(basis @ vectors[:, kept], np.float32)


def _topic_names(names: Names, dense: Standard, count: int) -> list[str]:
    source = " and ".join(names.unstructured if dense.width <= NARROW else ()) or "columns"
    return [f"{source} nearby, topic {n + 1}" for n in range(count)]
