"""A column that gives the target away by which of its cells are filled."""

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.findings.check import Overrides, some_rows
from outsample.findings.target_copies import AGREEMENT, leave_out
from outsample.findings.too_good import warn

SAMPLE = 100_000
FEWEST_ROWS = 10  # filled, and blank
CLOSE = 0.9  # agreement that is worth a warning
PURE, COVERED = 0.99, 0.5  # or nearly all filled cells are in one class, and in half of its rows


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    table, rows = dataset.table, some_rows(len(dataset), SAMPLE)
    classes = _classes(dataset)[rows]
    sizes = np.bincount(classes)
    copies, close = [], []
    for at, column in enumerate(table.columns):
        if not column.is_feature or not (blank := table.missing(at)).any():
            continue
        blanks = np.bincount(classes[blank[rows]], minlength=len(sizes))
        if (
            overrides.keeps(column.name)
            or min(blanks.sum(), len(rows) - blanks.sum()) < FEWEST_ROWS
        ):
            continue
        agreement = _agreement(blanks, sizes)
        # With more classes, a measurement may just not apply to one of them.
        if agreement >= AGREEMENT and len(dataset.target.labels) == 2:
            copies.append(column.name)
        elif agreement >= CLOSE or _marks_a_class(sizes - blanks, sizes):
            close.append(column.name)
    if copies:
        dataset = leave_out(dataset, copies, "filled for one class and blank for the other")
    if close:
        verb = "gives" if len(close) == 1 else "give"
        dataset = warn(dataset, close, f"{verb} the target away by which cells are filled")
    return dataset


def _classes(dataset: Dataset) -> Array:
    """A quantity has two: its lowest value, which is often 0 for "none", and the rest."""
    return dataset.y if dataset.target.labels else (dataset.y > dataset.y.min()).astype(np.int64)


def _agreement(blanks: Array, sizes: Array) -> float:
    """1 if each class is all blank or all filled; 0 if the class says nothing about that."""
    mismatches = np.minimum(blanks, sizes - blanks).sum()
    return float(1 - mismatches / min(blanks.sum(), sizes.sum() - blanks.sum()))


def _marks_a_class(filled: Array, sizes: Array) -> bool:
    """Whether cells are filled for one class only, as a cause of death is, if not for all of it."""
    top = filled.argmax()
    by_chance = (sizes[top] / sizes.sum()) ** filled[top]
    pure = filled[top] >= PURE * filled.sum() and sizes[top] <= 0.8 * sizes.sum()
    return bool(pure and filled[top] >= COVERED * sizes[top] and by_chance < 1e-6)
