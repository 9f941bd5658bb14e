"""Two columns from which the target was worked out: a rate and its counts, a net and its gross."""

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.study.findings.check import Wishes, named_by, some_rows
from outsample.study.findings.too_good import FEWEST_ROWS, warn

SAMPLE, MOST_COLUMNS = 200, 60
ROUNDING = 0.02  # of the target's spread
AGREEMENT = 0.8  # of the rows; real tables have exceptions


def check(dataset: Dataset, wishes: Wishes) -> Dataset:
    if dataset.target.labels or named_by(dataset, "target_copy", "too_good"):
        return dataset
    table, rows = dataset.table, some_rows(len(dataset), 10 * SAMPLE)
    # One row for each value of the target, or a rate that is mostly 100% would fit anything.
    rows = rows[np.sort(np.unique(dataset.y[rows], return_index=True)[1])[:SAMPLE]]
    places = [at for at, c in enumerate(table.columns) if c.kind is Kind.NUMBER][:MOST_COLUMNS]
    if len(rows) < FEWEST_ROWS or len(places) < 2:
        return dataset
    numbers, y = np.array([table.values[at][rows] for at in places]), dataset.y[rows]
    with np.errstate(all="ignore"):  # a cell with no logarithm is a row that does not agree
        forms = (
            (numbers, y, "sum or difference"),
            (np.log(numbers), np.log(y), "product or ratio"),
            (np.log(numbers), y, "product or ratio, on a log scale"),
        )
        for terms, total, form in forms:
            pair = [table.names[places[at]] for at in _pair(terms, total)]
            if names := [name for name in pair if not wishes.keeps(name)]:
                verb = "give the target as their" if len(names) == 2 else "gives the target in a"
                return warn(dataset, names, f"{verb} {form}")
    return dataset


def _pair(terms: Array, total: Array) -> tuple[int, ...]:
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
        agreed = np.maximum(agreement(total - term - terms), agreement(total - term + terms))
        agreed[first] = 0
        if agreed.max() >= AGREEMENT**2:
            return tuple(sorted((first, int(agreed.argmax()))))
    return ()
