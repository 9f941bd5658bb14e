"""Giving the refitted model its prediction intervals or sets, from the held-out predictions."""

from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import random_blocks
from outsample.data.dataset import Dataset
from outsample.measures.predictions import Predictions
from outsample.model.conformal import LEVEL
from outsample.model.coverage import Coverage
from outsample.model.intervals import FEWEST_ROWS, Intervals
from outsample.model.model import Model
from outsample.model.sets import Sets
from outsample.model.spread import fit_spread
from outsample.sampling.folds import sample, splits_of
from outsample.sampling.resampling import Split
from outsample.tasks import task_of
from outsample.views.steps.fences import target_range

MOST_ROWS = 20_000
FOLDS = 5
HALVINGS = 3  # with time order, the weight of a row halves so often from the latest to the earliest
FEWEST_TO_FADE = 100  # rows


def conformalised(
    model: Model, dataset: Dataset, held_out: Predictions, rows: Array
) -> tuple[Model, Coverage | None]:
    """The model, and how it covers `held_out`, which predicts these rows of the dataset."""
    task = task_of(dataset.target)
    usable = np.arange(len(rows)) if held_out.weights is None else np.flatnonzero(held_out.weights)
    kept = sample(usable, task.strata(held_out.truth), MOST_ROWS, seed=0)
    held_out, rows = held_out.take(kept), rows[kept]
    weights = np.ones(len(rows)) if held_out.weights is None else held_out.weights
    weights = weights / weights.mean()
    progress = None if dataset.time is None else _progress(dataset.time[rows])
    if progress is not None and len(rows) >= FEWEST_TO_FADE:
        weights = weights * 2 ** (HALVINGS * (progress - 1))

    if labels := dataset.target.labels:
        predictions = held_out.class_scores, held_out.answers
        sets = Sets.of(*predictions, held_out.truth, weights, held_out.groups, task.ordered)
        coverage = Coverage.of_sets(sets.members(*predictions, LEVEL), held_out, labels)
        return replace(model, sets=sets), coverage
    if not task.predicts_amounts or len(rows) < FEWEST_ROWS:
        return model, None

    splits = _splits(held_out.groups, progress, len(rows))
    features, errors = dataset.features.take(rows), held_out.truth - held_out.answers
    spread, spreads = fit_spread(features, held_out.answers, errors, weights, splits)
    at = np.concatenate([split.test for split in splits])
    scored, bounds = held_out.take(at), target_range(dataset.y)
    if len(at) < len(rows):  # each period's spreads were learned from those before it
        growth = np.log(spread.of(features, held_out.answers)[at] / spreads)
        spreads = spreads * _jumps(growth, weights[at], [len(split.test) for split in splits])
    intervals = Intervals.of(
        spread, scored.answers, errors[at] / spreads, weights[at], scored.groups
    )
    if dataset.exposure is not None:  # with enough of it, any count can be reached
        seen = float(dataset.exposure.min()), float(dataset.exposure.max())
        intervals, bounds = replace(intervals, exposures=seen), (0.0, np.inf)
    limits = intervals.around(scored.answers, spreads, LEVEL).clip(*bounds)
    model = replace(model, intervals=intervals, target_range=bounds)
    return model, Coverage.of_intervals(limits, scored)


def _jumps(growth: Array, weights: Array, lengths: list[int]) -> Array:
    """For each row, how many times further its period's errors grew than a typical period's.

    The saved spread has learned of such a jump, so scores that kept it would count it twice. They
    do keep the typical growth, which the next rows may have too.
    """
    periods = np.repeat(np.arange(len(lengths)), lengths)
    means = np.bincount(periods, weights * growth) / np.bincount(periods, weights)
    typical = max(float(np.quantile(means, 0.5, method="lower")), 0.0)
    return np.asarray(np.exp(np.maximum(means - typical, 0))[periods])


def _progress(time: Array) -> Array:
    """For each row, the share of rows that are earlier."""
    return np.asarray(np.sort(time).searchsorted(time) / len(time))


def _splits(groups: Array | None, progress: Array | None, count: int) -> list[Split]:
    """Groups stay whole. With time order, a row's spread is learned from earlier rows alone."""
    rows = np.arange(count)
    if progress is not None and count >= FEWEST_TO_FADE:
        blocks = (progress * FOLDS).astype(int)
        if np.count_nonzero(blocks) >= count / 2:
            later = np.unique(blocks)[1:]
            return [Split(rows[blocks < block], rows[blocks == block]) for block in later]
    several = groups is not None and groups.min() < groups.max()
    return splits_of(rows, random_blocks(count, groups if several else None, FOLDS))
