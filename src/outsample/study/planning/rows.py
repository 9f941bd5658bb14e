"""A dataset as splits, jobs and learners meet it, and the rows that are sealed away."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import FEWEST_ROWS, Dataset
from outsample.data.target import with_positive
from outsample.engine.jobs import JobData
from outsample.engine.unlabelled import Pool
from outsample.errors import InputError
from outsample.findings import likely_groups
from outsample.learners.base import Effort, Shape, TargetRange
from outsample.sampling.folds import Population, set_aside
from outsample.sampling.resampling import Resampling, Split
from outsample.study.options import Options
from outsample.tasks import task_of
from outsample.views.standard import flag_count
from outsample.views.steps.link_columns import added_columns


def population_of(dataset: Dataset) -> Population:
    """What the splits of this dataset must respect."""
    strata = task_of(dataset.target).strata(dataset.y)
    groups = dataset.queries if dataset.groups is None else dataset.groups
    return Population(strata, groups, dataset.time)


def job_data(dataset: Dataset, pool: Pool | None = None) -> JobData:
    """What jobs need of this dataset, and of its rows with no target."""
    classes, groups = len(dataset.target.labels), population_of(dataset).groups
    queries = task_of(dataset.target).truth(dataset).queries
    roles = (dataset.weights, groups, queries, dataset.follow_up, pool)
    return JobData(dataset.features, dataset.y, classes, *roles)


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


def shape_of(data: JobData, splits: Sequence[Split], effort: Effort = "standard") -> Shape:
    """The shape of a study that trains on these splits."""
    features = data.features
    exposed = features.exposure is not None  # learners meet it as weights, and not as a column
    numbers, sizes = features.numbers.shape[1] - exposed, [len(split.train) for split in splits]
    numbers += added_columns(features.nodes, data.classes)
    return Shape(
        rows=max(sizes),
        fewest_rows=min(sizes),
        columns=numbers + features.codes.shape[1],
        width=numbers + flag_count(features.names),
        classes=data.classes,
        effort=effort,
        weighted=data.weights is not None or exposed,
        sparse=features.is_sparse,
        nonzeros=2 ** round(math.log2(features.nonzeros + 1)),  # coarse, as it steers the grids
        target=_target_range(data, data.target),
        monotone=features.names.monotone,
        exposed=exposed,
        unlabelled=len(data.pool or ()),
        same_unlabelled=data.pool is None or not data.pool.is_split,
        links=features.nodes.graph.count if features.nodes else 0,
    )


def study_shape(data: JobData, resampling: Resampling, effort: Effort) -> Shape:
    """The shape of a whole study. No outer fold's grid depends on its test labels."""
    shape = shape_of(
        data, [split for splits in resampling.inner_splits for split in splits], effort
    )
    seen = (data.target[each.outer.train] for each in resampling.outer_folds)
    ranges = (*(_target_range(data, target) for target in seen), shape.target)
    return replace(shape, target_by_selection=ranges)


def _target_range(data: JobData, target: Array) -> TargetRange:
    if data.classes or data.queries is not None or target.min() < 0:
        return "any"
    if (target == np.floor(target)).all():
        return "counts"
    return "positive" if target.min() > 0 else "non_negative"
