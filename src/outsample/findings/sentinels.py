"""Numbers such as -999 that stand for "no data"."""

from collections import defaultdict

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import counted
from outsample.errors import listing
from outsample.finding import Finding
from outsample.findings.check import Overrides, noting
from outsample.numerals import typed
from outsample.tasks import task_of

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
# These are codes even if they come once. Others must repeat, as a true 98 may stand alone.
PLAIN = frozenset({*_NINES, *(-n for n in _NINES), 99.9, 999.9, 9999.9, -99.9, -999.9, -9999.9})
CODES = PLAIN | {
    *(sign * (n - less) for n in _NINES for less in (1, 2) for sign in (1, -1)),
    *(sign * digit * n / 9 for n in _NINES for digit in (7, 8) for sign in (1, -1)),
    *(9.0, -9.0, -8.0, -7.0, -1.0),
}
FEWEST_REPEATS = 3
FEWEST_STEPS = 4  # of the column's own, in a wide gap: 97 is no code after 95 and 96
FEWEST_VALUES = 10  # that are not negative, for a small negative number to be out of place


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    table = dataset.table
    columns = {
        column.name: values
        for column, values in zip(table.columns, table.values, strict=True)
        if column.kind is Kind.NUMBER and not overrides.keeps(column.name)
    }
    if task_of(dataset.target).predicts_amounts:
        columns[dataset.target.name] = dataset.y
    found: dict[tuple[float, bool], list[str]] = defaultdict(list)
    for name, values in columns.items():
        for code in codes_in(values):
            found[code, name == dataset.target.name].append(name)
    for (code, in_target), names in found.items():
        counts = {name: int(np.sum(values == code)) for name, values in columns.items()}
        places = (f'"{name}" ({counted(counts[name], "row")})' for name in names)
        elsewhere = {name for name, count in counts.items() if count} - {
            *found.get((code, True), ()),
            *found.get((code, False), ()),
        }
        remedy = "blank those cells" if elsewhere else f"add --missing {typed(code, 12)}"
        message = (
            f"{typed(code, 12)} stands apart from the other values of {listing(places, 4)}, like "
            f"a code for no data, but is used as a number. If it is a code, {remedy}."
        )
        dataset = noting(dataset, Finding("sentinel", message, tuple(names), serious=in_target))
    return dataset


def codes_in(values: Array) -> list[float]:
    """The codes at either end of a column that a wide gap, or their sign, parts from the rest."""
    if CODES.isdisjoint((np.fmin.reduce(values), np.fmax.reduce(values))):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    coded = np.isin(distinct, list(CODES)) & (
        np.isin(distinct, list(PLAIN)) | (counts >= FEWEST_REPEATS)
    )
    ordinary = np.flatnonzero(~coded)
    if len(ordinary) < 2:
        return []
    low, high = float(distinct[ordinary[0]]), float(distinct[ordinary[-1]])
    wide = (high - low) * max(1, FEWEST_STEPS / (len(ordinary) - 1))
    unsigned = low >= 0 and len(ordinary) >= FEWEST_VALUES

    def stands_apart(code: float, count: int) -> bool:
        if unsigned and (code < -1 or (code == -1 and count == counts.max())):
            return True
        return max(low - code, code - high) >= wide

    found = zip(distinct[coded].tolist(), counts[coded], strict=True)
    return [code for code, count in found if stands_apart(code, count)]
