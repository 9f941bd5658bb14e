"""Permutation importance: how much worse held-out rows are predicted with a column shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.explain.context import Context
from outsample.explain.explanation import Importance
from outsample.inference.estimates import Estimate
from outsample.inference.paired import difference
from outsample.learners.catalogue import BASELINE
from outsample.measures.predictions import Predictions
from outsample.model.columns import Placed, swapped
from outsample.model.model import Model
from outsample.sampling.folds import sample_whole
from outsample.sampling.resampling import Split

MOST_COLUMNS = 64  # a wider table is screened down to half as many
FEWEST_ROWS, MOST_ROWS = 100, 2_000  # held out
FEWEST_TRAINING_ROWS = 2_000
MOST_SHUFFLES = 5
SCREENING_ROWS, SCREENING_BLOCKS = 16, 48


@dataclass(frozen=True)
class Shuffler:
    """One outer fold's model, and held-out rows on which to shuffle its columns."""

    model: Model
    rows: Features  # repeated, once for each shuffle
    donors: Features

    def outputs(self, columns: Sequence[Placed]) -> Array:
        return self.model.scores_of(swapped(self.rows, columns, self.donors))


def importance(context: Context, columns: Sequence[Placed]) -> Importance | None:
    """For the winner, as each outer fold tuned and fitted it without the shuffled rows."""
    winner = context.final.winner
    if not columns or winner == BASELINE:
        return None
    shuffled = len(columns) if len(columns) <= MOST_COLUMNS else MOST_COLUMNS // 2
    splits, shuffles = _affordable(context, shuffled)
    folds = list(splits)
    models = context.workers.map(lambda at: context.fit(at, winner, splits[at].train), folds)
    tests = [split.test for split in splits.values()]
    few = _some(context, tests[0], SCREENING_ROWS)
    kept = _screened(context, _shuffler(context, models[0], few, 1), columns)
    shufflers = [_shuffler(context, *pair, shuffles) for pair in zip(models, tests, strict=True)]
    truth = context.objective.truth_on(list(splits.values()))

    def predictions(changed: Sequence[Placed]) -> list[Predictions]:
        context.data.clock.check()
        by_fold = [np.split(shuffler.outputs(changed), shuffles) for shuffler in shufflers]
        return [context.pooled(folds, winner, each, truth) for each in zip(*by_fold, strict=True)]

    def harm(column: Placed) -> Estimate:
        pair = (predictions([column]), intact)
        measure = context.objective.measure
        return difference(measure, *(pair[::-1] if measure.greater_is_better else pair)).estimate

    intact = predictions([])
    harms = dict(zip((c.name for c in kept), context.workers.map(harm, kept), strict=True))
    ranked = sorted(harms.items(), key=lambda item: -(item[1].value or 0))
    unshuffled = context.objective.measure.value(intact[0])
    trained_on = len(splits[folds[0]].train)
    return Importance(dict(ranked), len(truth), trained_on, len(columns), unshuffled)


def _affordable(context: Context, columns: int) -> tuple[dict[int, Split], int]:
    """The outer folds to use, cut down to what the allowance buys, and how often to shuffle."""
    resampling, seconds = context.resampling, context.allowance
    folds = resampling.repeats[0][::-1]  # in time order, the last is the most like the saved model
    size = len(resampling.outer_folds[folds[0]].outer.train)
    while size > FEWEST_TRAINING_ROWS and context.fitting_seconds(folds[0], size) > seconds:
        size = max(FEWEST_TRAINING_ROWS, int(0.8 * size))
    cut = size < len(resampling.outer_folds[folds[0]].outer.train)
    predictions = seconds / context.predicting_seconds(folds[0], size) / (columns + 1)
    wanted = int(np.clip(predictions, FEWEST_ROWS, MOST_ROWS))
    splits: dict[int, Split] = {}
    held_out, spent = 0, 0.0
    for at in folds:
        spent += context.fitting_seconds(at, size)
        if splits and (held_out > 0.9 * wanted or spent > seconds):
            break
        outer = resampling.outer_folds[at].outer
        train = _some(context, outer.train, size) if cut else outer.train
        splits[at] = Split(train, _some(context, outer.test, wanted - held_out))
        held_out += len(splits[at].test)
    return splits, int(np.clip(min(predictions, 2 * MOST_ROWS) // held_out, 1, MOST_SHUFFLES))


def _some(context: Context, rows: Array, size: int) -> Array:
    """About `size` of the rows. Queries stay whole."""
    data, seed = context.data, context.seed
    return sample_whole(rows, data.strata, data.queries, size, seed)


def _shuffler(context: Context, model: Model, rows: Array, shuffles: int) -> Shuffler:
    """Each row takes its value from another, so that none keeps its own by chance."""
    features, rng = context.data.features, np.random.default_rng(context.seed)
    donors = np.empty((shuffles, len(rows)), np.int64)
    for shuffle in donors:
        order = rng.permutation(len(rows))
        shuffle[order] = rows[np.roll(order, 1)]
    return Shuffler(model, features.take(np.tile(rows, shuffles)), features.take(donors.ravel()))


def _screened(context: Context, shuffler: Shuffler, columns: Sequence[Placed]) -> Sequence[Placed]:
    """Shuffle blocks of columns, keep those that move the outputs most, and split them again.

    No label is read, so the columns that are kept are not flattered by having been picked.
    """
    if len(columns) <= MOST_COLUMNS:
        return columns
    intact, wanted = shuffler.outputs([]), MOST_COLUMNS // 2

    def movement(block: Sequence[Placed]) -> float:
        context.data.clock.check()
        return float(np.square(shuffler.outputs(block) - intact).sum())

    while len(columns) > wanted:
        count = len(columns) if len(columns) <= 2 * MOST_COLUMNS else SCREENING_BLOCKS
        blocks = [columns[start::count] for start in range(count)]
        order = np.argsort(-np.array(context.workers.map(movement, blocks)), kind="stable")
        ranked = [column for block in order for column in blocks[block]]
        columns = ranked[
            : wanted if count == len(columns) else max(len(columns) // 4, MOST_COLUMNS)
        ]
    return columns
