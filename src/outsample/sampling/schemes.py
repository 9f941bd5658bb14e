"""The resampling plans."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError
from outsample.sampling.folds import Population, deal, k_fold
from outsample.sampling.resampling import OuterFold, Resampling, Split, nest

INNER_FOLDS = 5  # for a training set that no other split of the plan fits inside
PROBED_ROWS = 20_000  # of a holdout's test rows, enough to see how far a refit moves a score
FIRST_TRAINING_SHARE = 1 / 3  # of the rows, in a time-ordered plan


def nested(
    population: Population, folds: int, repeats: int, rng: np.random.Generator
) -> Resampling:
    """K-fold around K-fold, repeated."""
    rows = np.arange(len(population))
    outer_folds = [
        replace(each, repeat=repeat)
        for repeat in range(repeats)
        for each in given(population, k_fold(population, rows, folds, rng), rng).outer_folds
    ]
    return Resampling("nested", tuple(outer_folds), tuple(each.outer for each in outer_folds))


def given(population: Population, splits: Sequence[Split], rng: np.random.Generator) -> Resampling:
    """The user's own outer splits."""
    outer_folds = nest(splits, partial(k_fold, population, folds=INNER_FOLDS, rng=rng))
    scored = np.zeros(len(population), bool)
    repeat = 0
    for at, each in enumerate(outer_folds):
        if scored[each.outer.test].any():  # a repeated or shuffling splitter
            scored[:], repeat = False, repeat + 1
        scored[each.outer.test] = True
        outer_folds[at] = replace(each, repeat=repeat)
    if repeat:
        # Splits that overlap share no training sets, so each repeat is nested by itself.
        parts = [[r.outer for r in outer_folds if r.repeat == at] for at in range(repeat + 1)]
        outer_folds = [
            replace(each, repeat=at)
            for at, part in enumerate(parts)
            for each in given(population, part, rng).outer_folds
        ]
    return Resampling("nested", tuple(outer_folds), tuple(splits))


def holdout(
    population: Population, rng: np.random.Generator, choose_again: bool = False
) -> Resampling:
    """Train on 60%, choose on 20%, then refit on both and score on the last 20%.

    With `choose_again`, the model to save is then chosen on both of those fifths.
    """
    if population.time is None:
        rows = np.arange(len(population))
        fold = deal(population, rows, 5, rng)
        choosing = Split(rows[fold > 1], rows[fold == 1])
        scoring = Split(rows[fold > 0], rows[fold == 0])
    else:
        choosing, scoring = _forward(population, [0.6, 0.8])
    final = (choosing, scoring) if choose_again else (choosing,)
    probed = np.sort(rng.permutation(scoring.test)[:PROBED_ROWS])
    outer_fold = OuterFold(scoring, (choosing,), (Split(choosing.train, probed),))
    return Resampling("holdout", (outer_fold,), final)


def bootstrap(
    population: Population, folds: int, samples: int, rng: np.random.Generator
) -> Resampling:
    """Choose and fit inside each bootstrap sample, and score on the rows that it missed."""
    rows = np.arange(len(population))
    units = population.units(rows)
    count = units.max() + 1
    outer_folds: list[OuterFold] = []
    while len(outer_folds) < samples:
        copies = np.bincount(rng.integers(count, size=count), minlength=count)
        if 2 <= np.count_nonzero(copies) < count:
            outer = Split(np.repeat(rows, copies[units]), rows[copies[units] == 0])
            inner = k_fold(population, outer.train, folds, rng)
            outer_folds.append(OuterFold(outer, tuple(inner), repeat=len(outer_folds)))
    return Resampling("bootstrap", tuple(outer_folds), tuple(k_fold(population, rows, folds, rng)))


def in_time_order(population: Population, folds: int) -> Resampling:
    """Score each period with a model chosen and fitted on the periods before it."""
    shares = np.linspace(FIRST_TRAINING_SHARE, 1, folds + 2)[:-1]
    splits = _forward(population, shares)
    outer_folds = [OuterFold(outer, tuple(splits[:at])) for at, outer in enumerate(splits) if at]
    return Resampling("time", tuple(outer_folds), tuple(splits))


def _forward(population: Population, shares: Sequence[float] | Array) -> list[Split]:
    """Cut time at these shares of the rows. Equal times are never parted."""
    time, groups = population.time, population.groups
    assert time is not None
    cuts = np.unique(np.quantile(time, shares, method="lower"))
    period = np.searchsorted(cuts, time)
    splits = []
    for at in range(len(cuts)):
        past, next_period = period <= at, period == at + 1
        if groups is not None:
            next_period &= ~np.isin(groups, groups[past])
        if next_period.any():
            splits.append(Split(np.flatnonzero(past), np.flatnonzero(next_period)))
    if len(splits) >= 2:
        return splits
    if groups is None:
        raise InputError(
            "--time has too few distinct times to train on the past and score later rows.",
            "It needs at least three, with the rows spread among them.",
        )
    raise InputError(
        "later periods hold no new groups, so --time with --group leaves nothing to score.",
        "Use --time alone to predict these groups' future, or --group alone to predict new groups.",
    )
