"""A row's links as numbers: its degrees, the features around it, and the labels around it.

Only the training set's labels travel. Its own rows get them cross-fitted, as with level effects:
spread without the row's fold, so that its label cannot come back to it by way of a neighbour.
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features, Names
from outsample.data.links.graph import Graph, Neighbours, Nodes
from outsample.storage.values import storable
from outsample.views.links.seeds import nodes_in, seeds_of, shrunk
from outsample.views.links.smoothing import SmoothedFeatures
from outsample.views.links.walks import linked_means
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.step import FOLDS, Learned, folds, outcome_names

ALPHA = 0.9
PRIOR_LINKS = 0.5  # shrinks the mean of a few linked labels towards that of all
PRIOR_MASS = 0.05  # the same further out, as a share of what reaches an average row


@storable("labels_around")
@dataclass(frozen=True)
class LabelsAround:
    """The values of `Seeds`, before and after spreading."""

    seeds: Annotated[Array, "finite nodes outcomes"]
    spread: Annotated[Array, "finite nodes outcomes"]  # in units of the mean weight

    @classmethod
    def of(cls, train: TrainingSet, weights: Array) -> "LabelsAround":
        """From the training rows that have any of these weights."""
        nodes = nodes_in(train)
        seeds = seeds_of(train, weights).values
        spread = nodes.prepared.walks.spread(seeds, ALPHA, train.checkpoint)
        return cls(seeds, spread / (spread[:, -1].mean() or np.float32(1)))

    def columns(self, graph: Graph, links: Neighbours) -> Array:
        """The mean outcomes of linked rows, and then of all that are near."""
        ways = links[:2] if _by_direction(graph, self.seeds.shape[1] - 1) else [links.either]
        linked = [self._linked(way) for way in ways]
        return np.hstack([*linked, shrunk(linked_means(links.either, self.spread), PRIOR_MASS)])

    def _linked(self, links: Sparse) -> Array:
        counts = np.diff(links.indptr)[:, None]
        return shrunk(linked_means(links, self.seeds) * counts, PRIOR_LINKS)


@storable("link_columns")
@dataclass(frozen=True)
class LinkColumns:
    smoothed: SmoothedFeatures
    labels: LabelsAround
    label_names: tuple[str, ...]

    def apply(self, features: Features) -> Rows:
        assert features.nodes is not None
        links = features.nodes.neighbours()
        return Rows(self.added(features, links, self.labels.columns(features.nodes.graph, links)))

    def renamed(self, names: Names) -> Names:
        return replace(names, numbers=(*names.numbers, *self.smoothed.names, *self.label_names))

    def added(self, features: Features, links: Neighbours, labels: Array) -> Features:
        """The features with numbers in place of the links."""
        assert features.nodes is not None
        smoothed = self.smoothed.columns(features, features.nodes.graph, links)
        numbers = np.hstack([features.numbers, *smoothed, labels], dtype=float)
        return replace(features, names=self.renamed(features.names), numbers=numbers, nodes=None)


def link_columns(train: TrainingSet) -> Learned:
    """Learn the step. The training rows' own labels are cross-fitted."""
    if (nodes := train.features.nodes) is None:
        return None
    source = train.travelling or train
    labels, cross_fitted = source.shared(_labels_around)
    if len(source) > len(train):
        rows = np.empty(len(nodes.graph), np.int64)
        rows[nodes_in(source).places] = np.arange(len(source))
        cross_fitted = cross_fitted[rows[nodes.places]]
    step = LinkColumns(nodes.prepared.smoothed, labels, _label_names(nodes.graph, train.classes))
    return step, train.with_features(step.added(train.features, nodes.neighbours(), cross_fitted))


def added_columns(nodes: Nodes | None, classes: int) -> int:
    """How many numbers the step adds."""
    if nodes is None:
        return 0
    return len(nodes.prepared.smoothed.names) + len(_label_names(nodes.graph, classes))


def _labels_around(train: TrainingSet) -> tuple[LabelsAround, Array]:
    """From all the rows, and each row's columns from the other folds."""
    nodes = nodes_in(train)
    own = np.empty((len(train), len(_label_names(nodes.graph, train.classes))), np.float32)
    for fold in range(FOLDS):
        if (held_out := train.shared(folds) == fold).any():
            others = LabelsAround.of(train, train.weights * ~held_out)
            own[held_out] = others.columns(nodes.graph, nodes.take(held_out).neighbours())
    return LabelsAround.of(train, train.weights), own


def _by_direction(graph: Graph, outputs: int) -> bool:
    """Paying a fraud is not being paid by one. Many classes would make too many columns."""
    return graph.directed and outputs == 1


def _label_names(graph: Graph, classes: int) -> tuple[str, ...]:
    outputs = classes if classes > 2 else 1
    split = _by_direction(graph, outputs)
    places = ("in rows linked to", "in rows linked from") if split else ("in linked rows",)
    names = (outcome_names(f"target {where}", outputs) for where in (*places, "nearby"))
    return tuple(name for each in names for name in each)
