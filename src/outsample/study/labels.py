"""A dataset's labels, roles and costs, as measures take them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.target import Target
from outsample.errors import InputError
from outsample.measures.predictions import Predictions

TIME_BLOCKS = 30  # neighbours in time err alike, so intervals count blocks and not rows


def labels_of(dataset: Dataset, costs: Array | None = None) -> Predictions:
    """The truth, with no predictions beside it yet."""
    classes = len(dataset.target.labels)
    groups = dataset.groups
    if groups is None and dataset.queries is None and dataset.time is not None:
        edges = np.quantile(dataset.time, np.linspace(0, 1, TIME_BLOCKS + 1)[1:-1], method="lower")
        groups = np.searchsorted(edges, dataset.time)
    if costs is not None and len(costs) < classes:  # a class that training never saw
        costs = np.pad(costs, (0, classes - len(costs)), constant_values=1.0)
    return Predictions(
        dataset.y,
        classes=classes,
        positive=dataset.target.positive if classes == 2 else None,
        weights=dataset.weights,
        groups=groups,
        queries=dataset.queries if dataset.target.task == "rank" else None,
        costs=costs,
    )


def cost_matrix(costs: Any, target: Target) -> Array | None:
    """True × predicted, from a matrix or from {(true, predicted): cost}. Other mistakes cost 1."""
    if costs is None or not len(costs):
        return None
    classes = len(target.labels)
    if not classes:
        raise InputError(
            "costs are for classes, and this target is a number.",
            "Use --task classify, or leave out --cost.",
        )
    if isinstance(costs, Mapping):
        matrix = 1 - np.eye(classes)
        for (true, predicted), amount in costs.items():
            matrix[target.code(true), target.code(predicted)] = amount
    else:
        matrix = np.array(costs, float)
    if matrix.shape != (classes, classes) or not math.isfinite(matrix.sum()):
        raise InputError(
            f"the costs are not {classes} × {classes} finite numbers.",
            "Give {(true, predicted): cost}, or a matrix with the true classes in rows.",
        )
    return matrix
