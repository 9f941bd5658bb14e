"""Which resampling suits the table, and why, unless the user gave their own splits."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from outsample.data.dataset import Dataset
from outsample.errors import InputError
from outsample.sampling import schemes
from outsample.sampling.folds import Population, splits_of
from outsample.sampling.given import given_splits
from outsample.sampling.resampling import Resampling, Split, thinned
from outsample.study.options import Options
from outsample.study.planning.rows import population_of

FOLDS = 5
FOUR_FOLD_ROWS = (
    2_000  # from here a fifth fold adds little, and over half as much again to the time
)
BOOTSTRAP_SAMPLES = 20
HOLDOUT_ROWS = 10_000  # from here a fifth of the rows gives a narrow interval...
HOLDOUT_RARE_ROWS = 1_000  # ...if it has enough of the rarer classes
HOLDOUT_UNITS = 1_000  # ...and enough groups
COSTLY_CELLS = 1_000_000  # from here half those rows will do, to leave time for every learner
CHOOSE_AGAIN_ROWS = 100_000  # below this, what wins on 60% of the rows suits all of them less
NESTED_ROWS = 200_000  # beyond this, nesting costs too much whatever it buys
REPEATED_ROWS, REPEATED_CELLS = 250, 15_000  # below both, repeats are cheap and steady the estimate
JUDGED_ROWS = 50_000  # more do not change a selection
KEPT_SCORES = 1_500_000  # for each setting, which bounds the memory for predictions


def choose_resampling(dataset: Dataset, options: Options) -> Resampling:
    """The plan that was asked for, or the one that suits."""
    population, rng = population_of(dataset), np.random.default_rng(options.seed)
    if (own := own_splits(dataset, options)) is not None:
        resampling = schemes.given(population, own, rng)
        words = f"nested on your {len(own)} splits"
        found = replace(resampling, description=words, reason="you gave them", folds=len(own))
    else:
        found = _built(population, dataset, options, rng)
    return _within_memory(found, dataset, rng)


def _within_memory(
    resampling: Resampling, dataset: Dataset, rng: np.random.Generator
) -> Resampling:
    """The plan, with its selections judged on a sample if every row's scores would be too many."""
    judged = len(np.unique(np.concatenate([split.test for split in resampling.final])))
    copies = sum(len(split.test) for splits in resampling.inner_splits for split in splits) / judged
    most = min(JUDGED_ROWS, max(5_000, KEPT_SCORES / copies / max(len(dataset.target.labels), 2)))
    if judged <= most:
        return resampling
    units = np.arange(len(dataset)) if dataset.queries is None else dataset.queries
    return thinned(resampling, rng.random(units.max() + 1)[units] < most / judged)


def _built(
    population: Population, dataset: Dataset, options: Options, rng: np.random.Generator
) -> Resampling:
    folds, ordered = _folds(population, dataset, options), population.time is not None
    name, reason = options.resample, "you asked for it"
    if name == "auto":
        name, reason = _automatic(population, dataset, options)
    _check_compatible(name, ordered, options)
    if name == "holdout":
        again = len(dataset) < CHOOSE_AGAIN_ROWS and options.effort != "quick"
        resampling, folds = schemes.holdout(population, rng, again), 1
        words = "a 60/20/20 train, validation and test split" + " in time order" * ordered
    elif name == "bootstrap":
        samples = options.repeats or BOOTSTRAP_SAMPLES
        resampling = schemes.bootstrap(population, folds, samples, rng)
        words = f"{samples} bootstrap samples, with {folds}-fold choosing inside each"
    elif ordered:
        resampling = schemes.in_time_order(population, folds)
        folds = len(resampling.outer_folds)
        words = f"{folds} periods, each predicted from those before it"
    else:
        repeats = options.repeats or _usual_repeats(population, dataset, options, folds)
        resampling = schemes.nested(population, folds, repeats, rng)
        repeated = f", repeated {repeats} times" if repeats > 1 else ""
        words = f"nested {folds}-fold cross-validation{repeated}"
    return replace(resampling, description=words, reason=reason, folds=folds)


def _folds(population: Population, dataset: Dataset, options: Options) -> int:
    units = population.count_units()
    if units < 3 or units < (options.folds or 0):
        what = "rows" if population.groups is None else "groups"
        hint = "Choosing and then judging takes at least 3."
        raise InputError(
            f"{dataset.table.source} has {units} {what}, too few for {options.folds or 3} folds.",
            hint if units < 3 else "Ask for fewer --folds.",
        )
    plenty = units >= FOUR_FOLD_ROWS and population.time is None and options.effort != "thorough"
    return int(options.folds or min(FOLDS - plenty, units))


def _check_compatible(name: str, ordered: bool, options: Options) -> None:
    if options.repeats and options.repeats > 1 and (ordered or name == "holdout"):
        resampling = "time order" if ordered else "a holdout"
        raise InputError(f"--repeats cannot be used with {resampling}.", "Leave it out.")
    if name == "bootstrap" and ordered:
        raise InputError(
            "a bootstrap would train on the future.", "Leave out --time or --resample."
        )


def _usual_repeats(population: Population, dataset: Dataset, options: Options, folds: int) -> int:
    rows = len(dataset)
    small = rows < REPEATED_ROWS and rows * len(dataset.table.columns) < REPEATED_CELLS
    if population.count_units() <= folds or options.effort == "quick":
        return 1
    return 3 if small else 1


def _automatic(population: Population, dataset: Dataset, options: Options) -> tuple[str, str]:
    rows = len(dataset)
    if options.folds or options.repeats:
        return "nested", "you asked for folds or repeats"
    rarer = rows - np.bincount(population.strata).max() or rows  # all, if there is one stratum
    plenty = rarer >= HOLDOUT_RARE_ROWS and population.count_units() >= HOLDOUT_UNITS
    # One late period may be unlike the next, so time order needs more rows to do without nesting.
    enough = HOLDOUT_ROWS * (1 if population.time is None else 5)
    cells = rows * len(dataset.table.columns) * max(1, len(dataset.target.labels) / 4)
    enough //= 2 if cells > COSTLY_CELLS else 1
    if (rows >= enough and plenty) or (rows > NESTED_ROWS and population.count_units() >= 5):
        return "holdout", f"a fifth of {rows:,} rows is enough to judge on"
    if rows >= enough:
        return "nested", "a single test set would hold too few groups or rows of a rare class"
    return "nested", f"with {rows:,} rows, every one is needed for judging"


def users_splits(dataset: Dataset, folds: Any) -> list[Split]:
    """The splits that a splitter, or pairs of indices, make of this dataset."""
    groups = population_of(dataset).groups
    return given_splits(folds, dataset.row_numbers - 1, dataset.y, groups, dataset.source_rows)


def own_splits(dataset: Dataset, options: Options) -> list[Split] | None:
    """The splits that the user gave, if any. They must not undo what the other options ask for."""
    splits = _given(dataset, options)
    if splits is not None:
        _check(splits, population_of(dataset), options)
    return splits


def _given(dataset: Dataset, options: Options) -> list[Split] | None:
    if dataset.folds is not None:
        if options.folds is not None:
            raise InputError("--fold and --folds both say how to split.", "Give only one.")
        if dataset.folds.min() == dataset.folds.max():
            raise InputError("the --fold column has only one value.", "It needs at least two.")
        return splits_of(np.arange(len(dataset)), dataset.folds)
    if options.folds is None or isinstance(options.folds, Integral):
        return None
    return users_splits(dataset, options.folds)


def _check(splits: list[Split], population: Population, options: Options) -> None:
    if options.resample not in ("auto", "nested") or options.repeats:
        raise InputError("your own folds are the plan.", "Leave out --resample and --repeats.")
    groups, time = population.groups, population.time
    for number, split in enumerate(splits, 1):
        named = options.group is not None or options.query is not None
        if named and groups is not None and np.isin(groups[split.test], groups[split.train]).any():
            raise InputError(
                f"your split {number} has rows of one group on both sides.",
                "Give folds that keep groups whole, or leave the splitting to us.",
            )
        if time is not None and time[split.train].max() > time[split.test].min():
            raise InputError(
                f"your split {number} trains on rows that are later than some it is scored on.",
                "Leave out either --time or your own folds.",
            )
