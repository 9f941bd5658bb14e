"""A dataset's rows, as splits and jobs take them, and the rows that are sealed away."""

from dataclasses import replace

import numpy as np

from outsample.data.dataset import FEWEST_ROWS, Dataset
from outsample.data.target import with_positive
from outsample.engine.jobs import JobData
from outsample.errors import InputError
from outsample.findings import likely_groups
from outsample.sampling.folds import Population, set_aside
from outsample.study.options import Options
from outsample.tasks import task_of


def population_of(dataset: Dataset) -> Population:
    """What the splits of this dataset must respect."""
    strata = task_of(dataset.target).strata(dataset.y)
    groups = dataset.queries if dataset.groups is None else dataset.groups
    return Population(strata, groups, dataset.time)


def job_data(dataset: Dataset) -> JobData:
    """What jobs need of this dataset."""
    classes, groups = len(dataset.target.labels), population_of(dataset).groups
    queries = task_of(dataset.target).truth(dataset).queries
    return JobData(dataset.features, dataset.y, classes, dataset.weights, groups, queries)


def seal(dataset: Dataset, options: Options) -> tuple[Dataset, Dataset | None]:
    """The rows to work with, and the sealed ones. No label has a say in which are which."""
    if options.seal is None:
        return dataset, None
    population = replace(population_of(dataset), strata=np.zeros(len(dataset), np.int64))
    found = None
    if population.groups is None and population.time is None:
        found = likely_groups(dataset.table, options.overrides)
        population = replace(population, groups=found)
    split = set_aside(population, options.seal, np.random.default_rng([options.seed, 1]))
    if len(split.train) < FEWEST_ROWS or not len(split.test):
        raise InputError(
            f"--seal {options.seal} seals {len(split.test)} of the {len(dataset)} rows.",
            f"It must seal at least one, and leave at least {FEWEST_ROWS}.",
        )
    y = dataset.y[split.train]
    if y.min() == y.max():
        raise InputError(
            f'the rows that --seal leaves all have the same "{dataset.target.name}".',
            "Seal fewer rows, or none.",
        )
    # Sealed labels have no say in which class is the rarer, and so the positive one.
    dataset = replace(dataset, target=with_positive(dataset.target, options.positive, y))
    sealed = dataset if found is None else replace(dataset, groups=found)
    return dataset.take(split.train), sealed.take(split.test)
