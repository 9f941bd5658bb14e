"""Which resampling plan suits the table, and why."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from outsample.data.dataset import Dataset
from outsample.engine.jobs import Bench
from outsample.errors import InputError
from outsample.sampling import plans
from outsample.sampling.folds import Population, splits_of
from outsample.sampling.given import given_splits
from outsample.sampling.plan import Plan, Split, thinned
from outsample.study.options import Options

FOLDS = 5
BOOTSTRAP_SAMPLES = 20
HOLDOUT_ROWS = 10_000  # from here a fifth of the rows gives a narrow interval...
HOLDOUT_RARE_ROWS = 1_000  # ...if it has enough of the rarer classes
HOLDOUT_UNITS = 1_000  # ...and enough groups
COSTLY_CELLS = 1_000_000  # from here half those rows will do, to leave time for every learner
NESTED_ROWS = 200_000  # beyond this, nesting costs too much whatever it buys
REPEATED_ROWS, REPEATED_CELLS = 250, 15_000  # below both, repeats are cheap and steady the estimate
JUDGED_ROWS = 50_000  # more do not change a choice
KEPT_SCORES = 1_500_000  # for each setting, which bounds the memory for predictions


@dataclass(frozen=True)
class Resampling:
    plan: Plan
    description: str
    reason: str
    folds: int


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


def users_splits(dataset: Dataset, folds: Any) -> list[Split]:
    """The splits that a splitter, or pairs of indices, make of this dataset."""
    groups = population_of(dataset).groups
    return given_splits(folds, dataset.row_numbers - 1, dataset.y, groups, dataset.source_rows)


def resampling(dataset: Dataset, options: Options) -> Resampling:
    """The plan that was asked for, or the one that suits."""
    population, rng = population_of(dataset), np.random.default_rng(options.seed)
    own = _own_splits(dataset, options)
    if own is not None:
        _check_own(own, population, options)
        plan = plans.given(population, own, rng)
        found = Resampling(plan, f"nested on your {len(own)} splits", "you gave them", len(own))
    else:
        found = _built(population, dataset, options, rng)
    judged = len(np.unique(np.concatenate([split.test for split in found.plan.final])))
    copies = sum(len(s.test) for splits in found.plan.choices for s in splits) / judged
    most = min(JUDGED_ROWS, max(5_000, KEPT_SCORES / copies / max(len(dataset.target.labels), 2)))
    if judged <= most:
        return found
    units = np.arange(len(dataset)) if dataset.queries is None else dataset.queries
    return replace(
        found, plan=thinned(found.plan, rng.random(units.max() + 1)[units] < most / judged)
    )


def _built(
    population: Population, dataset: Dataset, options: Options, rng: np.random.Generator
) -> Resampling:
    units = population.count_units()
    what = "rows" if population.groups is None else "groups"
    if units < 3 or units < (options.folds or 0):
        raise InputError(
            f"{dataset.table.source} has {units} {what}, too few for {options.folds or 3} folds.",
            "Ask for fewer --folds."
            if units >= 3
            else "Choosing and then judging takes at least 3.",
        )
    folds = int(options.folds or min(FOLDS, units))
    name, reason = options.resample, "you asked for it"
    if name == "auto":
        name, reason = _automatic(population, dataset, options)
    ordered = population.time is not None
    if options.repeats and options.repeats > 1 and (ordered or name == "holdout"):
        plan_name = "time order" if ordered else "a holdout"
        raise InputError(f"--repeats cannot be used with {plan_name}.", "Leave it out.")
    if name == "holdout":
        order = " in time order" if ordered else ""
        description = f"a 60/20/20 train, validation and test split{order}"
        return Resampling(plans.holdout(population, rng), description, reason, 1)
    if name == "bootstrap":
        if ordered:
            raise InputError(
                "a bootstrap would train on the future.", "Leave out --time or --resample."
            )
        samples = options.repeats or BOOTSTRAP_SAMPLES
        description = f"{samples} bootstrap samples, with {folds}-fold choosing inside each"
        return Resampling(
            plans.bootstrap(population, folds, samples, rng), description, reason, folds
        )
    if ordered:
        plan = plans.in_time_order(population, folds)
        description = f"{len(plan.rounds)} periods, each predicted from those before it"
        return Resampling(plan, description, reason, len(plan.rounds))
    small = (
        len(dataset) < REPEATED_ROWS and len(dataset) * len(dataset.table.columns) < REPEATED_CELLS
    )
    repeats = options.repeats or (3 if small and units > folds and options.effort != "quick" else 1)
    description = f"nested {folds}-fold cross-validation" + f", repeated {repeats} times" * (
        repeats > 1
    )
    return Resampling(plans.nested(population, folds, repeats, rng), description, reason, folds)


def _automatic(population: Population, dataset: Dataset, options: Options) -> tuple[str, str]:
    rows = len(dataset)
    if options.folds or options.repeats:
        return "nested", "you asked for folds or repeats"
    rarer = rows - np.bincount(population.strata).max() if dataset.target.labels else rows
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


def _own_splits(dataset: Dataset, options: Options) -> list[Split] | None:
    if dataset.folds is not None:
        if options.folds is not None:
            raise InputError("--fold and --folds both say how to split.", "Give only one.")
        if dataset.folds.min() == dataset.folds.max():
            raise InputError("the --fold column has only one value.", "It needs at least two.")
        return splits_of(np.arange(len(dataset)), dataset.folds)
    if options.folds is None or isinstance(options.folds, Integral):
        return None
    return users_splits(dataset, options.folds)


def _check_own(splits: list[Split], population: Population, options: Options) -> None:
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
