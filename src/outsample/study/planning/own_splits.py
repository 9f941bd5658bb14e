"""The user's own folds: a column, a splitter, or pairs of indices."""

from numbers import Integral
from typing import Any

import numpy as np

from outsample.data.dataset import Dataset
from outsample.errors import InputError
from outsample.sampling.folds import Population, splits_of
from outsample.sampling.given import given_splits
from outsample.sampling.resampling import Split
from outsample.study.options import Options
from outsample.study.planning.rows import population_of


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
