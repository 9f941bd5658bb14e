"""`outsample.cross_validate`: the engine by itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.loading import load_dataset
from outsample.data.options import ReadOptions
from outsample.data.reading import Source
from outsample.data.roles import Roles
from outsample.engine.cache import PredictionCache
from outsample.engine.workers import working
from outsample.errors import InputError
from outsample.finding import warn_of_serious
from outsample.learners.base import Learner
from outsample.learners.settings import Path
from outsample.learners.steps import shape_for
from outsample.measures.catalogue import MeasureLike
from outsample.sampling.folds import k_fold
from outsample.sampling.resampling import Split
from outsample.study.options import Options
from outsample.study.planning.links import Linking, check_link_options
from outsample.study.planning.plan import objective_of
from outsample.study.planning.request import as_learner
from outsample.study.planning.resampling import users_splits
from outsample.study.planning.rows import job_data, population_of, shape_of
from outsample.study.planning.unlabelled import pool_of
from outsample.tasks.measures import implied_task
from outsample.tasks.objective import Objective


@dataclass(frozen=True)
class GridScores:
    """The best of these scores flatters its setting. For an estimate, use `compare`."""

    settings: list[dict[str, Any]]
    scores: Array  # settings × splits; NaN for a setting that failed on any
    measure: str
    failures: dict[int, str]  # why, by position in `settings`


def cross_validate(
    learner: Learner | str,
    table: Source,
    target: Any,
    *,
    folds: Any = 5,
    measure: MeasureLike | None = None,
    task: str | None = None,
    order: str | Sequence[object] | None = None,
    positive: object = None,
    group: Any = None,
    weight: Any = None,
    query: Any = None,
    links: Source | None = None,
    id: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> GridScores:
    """Score every setting on every split, with no calibration or fences, sharing work.

    The grid is just the values that the learner was given, or its default grid if it was given
    none. `folds` is a number, a scikit-learn splitter, or pairs of training and test indices.

    >>> from outsample.learners import KNN
    >>> grid = cross_validate(KNN(n_neighbors=[1, 3, 5]), "examples/penguins.csv", "species")
    >>> grid.scores.shape
    (3, 5)
    """
    learner = as_learner(learner)
    roles = Roles(group=group, weight=weight, query=query, id=id)
    task = task or (implied_task(measure) if query is None and order is None else None)
    read = ReadOptions(order=order)
    options = Options(table, target, measure=measure, links=links, id=id, seed=seed)
    check_link_options(options)
    dataset = load_dataset(table, target, task=task, positive=positive, roles=roles, options=read)
    if links is not None:
        linking = Linking(dataset, options)
        dataset, _ = linking.finished(linking.dataset)
    warn_of_serious(dataset.findings)
    data = job_data(dataset, pool_of(dataset, dataset) if learner.uses_unlabelled else None)
    task, splits = dataset.target.task, _splits(dataset, folds, seed)
    if reason := learner.unsuited(task, weighted=weight is not None):
        raise InputError(f"{learner.name} cannot be used: {reason}.")
    objective = objective_of(dataset, options)
    shape = shape_for(learner, shape_of(data, splits))
    grid = learner.given_grid() if learner.given else learner.grid(shape, steps=False)
    refused = learner.objections(grid, shape)
    usable = [position for position in range(len(grid)) if position not in refused]
    scores = np.full((len(grid), len(splits)), math.nan)
    with working(data, threads) as workers:
        # No split is met twice, and memory that is used again is quicker than fresh memory.
        data.most_kept = 2 * workers.threads
        data.fenced = False  # the scores are the bare learner's, as `GridSearchCV` gives them
        cache = PredictionCache(workers, learner, seed)
        paths = learner.paths([grid[position] for position in usable])
        cache.fetch((path, split) for split in splits for path in paths)
        for path in filter(cache.works, paths):
            rows = [usable[position] for position in path.positions]
            scores[rows] = _scores(cache, path, splits, objective)
    failures = refused | {usable[position]: reason for position, reason in cache.failures.items()}
    if len(failures) == len(grid):
        raise InputError(f"{learner.name} cannot be used: {next(iter(failures.values()))}.")
    return GridScores([dict(setting) for setting in grid], scores, objective.measure.name, failures)


def _splits(dataset: Dataset, folds: Any, seed: int) -> list[Split]:
    if not isinstance(folds, Integral):
        return users_splits(dataset, folds)
    population = population_of(dataset)
    if not 2 <= int(folds) <= population.count_units():
        raise InputError(f"folds cannot be {folds}.", f"Give from 2 to {population.count_units()}.")
    return k_fold(population, np.arange(len(dataset)), int(folds), np.random.default_rng(seed))


def _scores(cache: PredictionCache, path: Path, splits: list[Split], objective: Objective) -> Array:
    scores = np.full((len(path), len(splits)), math.nan)
    working = [row for row, position in enumerate(path.positions) if position not in cache.failures]
    measure, votes = objective.measure, cache.learner.votes
    for column, split in enumerate(splits):
        truth, raw = objective.truth.take(split.test), cache.scores(path, [split])
        for row in working:
            predictions = objective.task.as_fitted(raw[row], truth, votes, measure.needs)
            scores[row, column] = measure.value(predictions)
    return scores
