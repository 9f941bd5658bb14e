"""Dealing rows into folds and samples, with classes spread evenly and groups kept whole."""

import math
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import places_in_runs
from outsample.errors import InputError
from outsample.sampling.resampling import Split


@dataclass(frozen=True)
class Population:
    """What a split must respect, with one value for each row."""

    strata: Array  # class codes, or zeros
    groups: Array | None = None
    time: Array | None = None

    def __len__(self) -> int:
        return len(self.strata)

    def units(self, rows: Array) -> Array:
        """For each of these rows, a code shared by those that must stay together."""
        together = rows if self.groups is None else self.groups[rows]
        return np.unique(together, return_inverse=True)[1]

    def count_units(self) -> int:
        """How many rows, or groups of rows, there are to deal."""
        return len(self) if self.groups is None else len(np.unique(self.groups))


def deal(population: Population, rows: Array, folds: int, rng: np.random.Generator) -> Array:
    """A fold for each of these rows. Units are dealt in turn, by class and then by size."""
    units = population.units(rows)
    sizes = np.bincount(units)
    strata = np.bincount(units, population.strata[rows]) / sizes
    order = np.lexsort((rng.random(len(sizes)), -sizes, strata.round()))
    turns = np.arange(len(sizes))
    # Going to and fro evens out the sizes of groups, which come largest first.
    backwards = (turns // folds % 2 == 1) & (sizes.max() > 1)
    fold_of_unit = np.empty(len(sizes), np.int64)
    fold_of_unit[order] = np.where(backwards, -1 - turns, turns) % folds
    return fold_of_unit[units]


def splits_of(rows: Array, fold_of_row: Array) -> list[Split]:
    """Hold out each fold in turn."""
    return [Split(rows[fold_of_row != f], rows[fold_of_row == f]) for f in np.unique(fold_of_row)]


def k_fold(
    population: Population, rows: Array, folds: int, rng: np.random.Generator
) -> list[Split]:
    """Stratified K-fold of these rows; fewer folds if there are fewer units."""
    splits = splits_of(rows, deal(population, rows, folds, rng))
    if len(splits) < 2:
        raise InputError(
            "a training set holds only one row or group, so nothing can be tuned on it.",
            "Use more folds, or a table with more rows or groups.",
        )
    return splits


def set_aside(population: Population, share: float, rng: np.random.Generator) -> Split:
    """Hold out about this share of the rows: the latest if there is a time, else a fair sample."""
    rows = np.arange(len(population))
    if population.time is not None:
        held = population.time > np.quantile(population.time, 1 - share, method="lower")
        if population.groups is not None:
            held = np.isin(population.groups, population.groups[held])
    else:
        turns = deal(population, rows, population.count_units(), rng)
        held = np.floor((turns + 1) * share + 0.5) > np.floor(turns * share + 0.5)
    return Split(rows[~held], rows[held])


def sample(rows: Array, strata: Array, size: int, seed: int) -> Array:
    """At most `size` of these rows, with every class in proportion. Smaller samples are nested."""
    if size >= len(rows):
        return rows
    strata = strata[rows]
    order = np.lexsort((np.random.default_rng(seed).random(len(rows)), strata))
    ordered = strata[order]
    share_before = places_in_runs(ordered) / np.bincount(strata)[ordered]
    first = np.argsort(share_before, kind="stable")[:size]
    return np.sort(rows[order[first]])


def sample_whole(rows: Array, strata: Array, units: Array | None, size: int, seed: int) -> Array:
    """About `size` of these rows, and at least one. Any `units`, such as groups, stay whole."""
    size = max(size, 1)
    if units is None or size >= len(rows):
        return sample(rows, strata, size, seed)
    shuffled = np.random.default_rng(seed).permutation(np.unique(units[rows]))
    return rows[np.isin(units[rows], shuffled[: math.ceil(len(shuffled) * size / len(rows))])]
