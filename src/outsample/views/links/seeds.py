"""A training set's labels, placed on the graph so that they can be spread."""

from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.data.links.graph import Nodes
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.step import outcomes


class Seeds(NamedTuple):
    """The outcomes are less their `centre`, and divided by `scale`."""

    values: Array  # for each row of the graph: its outcomes times its weight, and then that weight
    centre: Array
    scale: float


def nodes_in(rows: Rows) -> Nodes:
    """The places of rows that are known to have links."""
    assert rows.features.nodes is not None
    return rows.features.nodes


def seeds_of(train: TrainingSet, weights: Array) -> Seeds:
    """A row with a weight of 0 has no say in any of it. With an exposure, outcomes are rates."""
    nodes = nodes_in(train)
    rows = np.flatnonzero(weights)
    targets, weights = outcomes(train)[rows], weights[rows]
    if (exposure := train.features.exposure) is not None:
        targets, weights = targets / exposure[rows, None], weights * exposure[rows]
    values = np.zeros((len(nodes.graph), targets.shape[1] + 1), np.float32)
    if not len(rows):
        return Seeds(values, np.zeros(targets.shape[1]), 1.0)
    centre = np.average(targets, axis=0, weights=weights)
    scale = 1.0 if train.classes else float(np.abs(targets - centre).mean()) or 1.0
    weights = weights[:, None] / weights.mean()
    np.add.at(
        values, nodes.places[rows], np.hstack([(targets - centre) / scale * weights, weights])
    )
    return Seeds(values, centre, scale)


def shrunk(totals: Array, prior: float) -> Array:
    """The mean outcomes, from sums of seeds, as if `prior` more weight lay at the centre."""
    return np.asarray(totals[:, :-1] / (totals[:, -1:].clip(0) + prior))
