"""A dataset's labels, roles and costs, as measures take them."""

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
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
