"""A dataset's rows, as splits and jobs take them."""

import numpy as np

from outsample.data.dataset import Dataset
from outsample.engine.jobs import Bench
from outsample.sampling.folds import Population


def population_of(dataset: Dataset) -> Population:
    """What the splits of this dataset must respect."""
    strata = dataset.y if dataset.target.labels else np.zeros(len(dataset), np.int64)
    groups = dataset.queries if dataset.groups is None else dataset.groups
    return Population(strata, groups, dataset.time)


def bench_of(dataset: Dataset) -> Bench:
    """What jobs need of this dataset."""
    classes, groups = len(dataset.target.labels), population_of(dataset).groups
    queries = dataset.queries if dataset.target.task == "rank" else None
    return Bench(dataset.features, dataset.y, classes, dataset.weights, groups, queries)
