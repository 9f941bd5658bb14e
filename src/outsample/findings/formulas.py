"""A quantity and columns that are tied to it by a formula: a rate and its counts, or its bands."""

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.findings.check import Overrides, plain_features, some_rows
from outsample.findings.too_good import FEWEST_ROWS, warn

SAMPLE, MOST_COLUMNS = 200, 60
SIGNS, POWERS = (1, -1), (1, -1, 2, -2)
MOST_BANDS, BAND_ROWS = 12, 10
ROUNDING = 0.02  # of the target's spread
AGREEMENT = 0.8  # of the rows; real tables have exceptions


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if dataset.target.labels or len(dataset) < FEWEST_ROWS:
        return dataset
    rows = some_rows(len(dataset), 10 * SAMPLE)
    rows = rows[np.argsort(dataset.y[rows], kind="stable")]
    table, y = dataset.table, dataset.y[rows]
    bands = [
        table.names[at]
        for at in plain_features(table)
        if _cuts(table.values[at][rows], y) and not overrides.keeps(table.names[at])
    ]
    if bands:
        verb = "looks" if len(bands) == 1 else "look"
        dataset = warn(dataset, bands, f"{verb} like the target, cut into bands")
    return _with_any_pair(dataset, overrides)


def _cuts(values: Array, y: Array) -> bool:
    """Whether each value has a range of the sorted target to itself, with no space between.

    Kinds of thing that differ greatly in size have ranges of their own too, but far apart.
    """
    known = values == values
    values, y = values[known], y[known]
    edges = np.flatnonzero(values[1:] != values[:-1])
    if not 0 < len(edges) < MOST_BANDS or len(np.unique(values)) <= len(edges):
        return False
    if np.sort(np.diff([-1, *edges, len(y) - 1]))[-2] < BAND_ROWS:
        return False
    distinct = np.unique(y)
    steps, places = np.diff(distinct), np.searchsorted(distinct, y[edges])
    usual = [np.mean(steps[max(at - 5, 0) : at + 6]) for at in places]
    return bool(np.mean((y[edges + 1] - y[edges]) / usual) <= 3)


def _with_any_pair(dataset: Dataset, overrides: Overrides) -> Dataset:
    table, rows = dataset.table, some_rows(len(dataset), 10 * SAMPLE)
    # One row for each value of the target, or a rate that is mostly 100% would fit anything.
    rows = rows[np.sort(np.unique(dataset.y[rows], return_index=True)[1])[:SAMPLE]]
    places = [at for at, c in enumerate(table.columns) if c.kind is Kind.NUMBER][:MOST_COLUMNS]
    if len(rows) < FEWEST_ROWS or len(places) < 2:
        return dataset
    numbers, y = np.array([table.values[at][rows] for at in places]), dataset.y[rows]
    with np.errstate(all="ignore"):  # a cell with no logarithm is a row that does not agree
        forms = (
            (numbers, y, SIGNS, "sum or difference"),
            (np.log(numbers), np.log(y), POWERS, "product or ratio"),
            (np.log(numbers), y, SIGNS, "product or ratio, on a log scale"),
        )
        for terms, total, factors, form in forms:
            pair = [table.names[places[at]] for at in _pair(terms, total, factors)]
            if names := [name for name in pair if not overrides.keeps(name)]:
                verb = "give the target as their" if len(names) == 2 else "gives the target in a"
                return warn(dataset, names, f"{verb} {form}")
    return dataset


def _pair(terms: Array, total: Array, factors: tuple[int, ...]) -> tuple[int, ...]:
    """Two terms whose sum or difference is the total but for a constant, as neither is alone."""
    terms, total = terms[:, np.isfinite(total)], total[np.isfinite(total)]
    if len(total) < FEWEST_ROWS:
        return ()
    tolerance = ROUNDING * np.median(np.abs(np.diff(total)))

    def agreement(residuals: Array) -> Array:
        # Steps from row to row cancel the constant, such as the 100 of a percentage.
        return np.asarray(np.mean(np.abs(np.diff(residuals)) <= tolerance, axis=-1))

    if agreement(total - terms).max() >= AGREEMENT**2 / 2:
        return ()
    for first, term in enumerate(terms):
        agreed = np.max([agreement(total - term - factor * terms) for factor in factors], axis=0)
        agreed[first] = 0
        if agreed.max() >= AGREEMENT**2:
            return tuple(sorted((first, int(agreed.argmax()))))
    return ()
