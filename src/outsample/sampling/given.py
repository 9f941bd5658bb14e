"""Splits that the user made."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError
from outsample.sampling.resampling import Split


def given_splits(
    folds: Any, positions: Array, target: Array, groups: Array | None, rows: int
) -> list[Split]:
    """From a scikit-learn splitter, or from pairs of training and test indices.

    Pairs count the `rows` of the user's table. `positions` says which of those are in use.
    """
    if hasattr(folds, "split") and not isinstance(folds, str):
        try:
            pairs = list(folds.split(np.empty((len(target), 0)), target, groups))
        except ValueError as error:
            raise InputError(
                f"{type(folds).__name__} cannot split this table: {error}",
                "Give another splitter, or a number of folds.",
            ) from None
        positions, rows = np.arange(len(target)), len(target)
    else:
        pairs = list(folds) if isinstance(folds, Iterable) else []
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError(
            "folds is not a number, a splitter or pairs of training and test indices.",
            "For a fold label on each row, use fold=.",
        )
    splits = [Split(*(_in_use(side, positions, rows) for side in pair)) for pair in pairs]
    for number, split in enumerate(splits, 1):
        if not len(split.train) or not len(split.test):
            raise InputError(
                f"split {number} has no training rows or no test rows.",
                "Give each side a row that is in use.",
            )
        if np.isin(split.test, split.train, kind="table").any():
            raise InputError(f"split {number} tests on rows that it trains on.", "Keep them apart.")
    return splits


def _in_use(given: Any, positions: Array, rows: int) -> Array:
    indices: Array = np.asarray(given)
    indices = np.sort(np.flatnonzero(indices) if indices.dtype == bool else indices)
    if len(indices) and (indices.dtype.kind not in "iu" or indices[0] < 0):
        raise InputError("a split holds something other than row indices.", "Count rows from 0.")
    if len(indices) and indices[-1] >= rows:
        raise InputError(
            f"a split holds the index {indices[-1]:,}, but there are only {rows:,} rows to split.",
            "Count rows from 0. A splitter sees only the rows in use; fold= labels every row.",
        )
    if len(positions) == rows:
        return indices.astype(np.int64)
    places: Array = np.searchsorted(positions, indices)
    return np.asarray(places[positions.take(places, mode="clip") == indices])
