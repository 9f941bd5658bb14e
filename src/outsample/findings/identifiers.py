"""A column that only names or counts the rows. In a sorted table it gives the target away."""

import re

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, can_lose, could_be_codes, named_by, noting
from outsample.findings.vocabulary import COUNTERS, IDS, NAMING, QUANTITIES, mentions, words_in

FEWEST_ROWS = 20  # in fewer, a run of whole numbers may well be a measurement
FEWEST_WITH_GAPS = 80  # in fewer, so may a sorted column that has no repeats
# Whole numbers that should repeat this often, and never do, are ids. A name like `pid` helps.
EXPECTED_TIES, HINTED_TIES = 8, 3
LARGEST_ID = 1e19
ONLY_NAMES = "which only names the rows"


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    table = dataset.table
    names = [column.name for column in table.columns if column.kind is Kind.IDENTIFIER]
    counters = [
        name
        for name in row_counters(table)
        if not overrides.keeps(name) and name != dataset.role_names.get("time")
    ]
    if counters and can_lose(table, counters):
        dataset, names = dataset.without(counters), names + counters
    described = named_by(dataset, "digits_and_marks")  # the reader has said what these look like
    for name in names:
        why = "whose cells nearly all differ" if name in described else ONLY_NAMES
        dataset = noting(dataset, left_out(name, why))
    return dataset


def left_out(name: str, why: str = ONLY_NAMES) -> Finding:
    """What is said of such a column."""
    message = f"Left out {quoted([name])}, {why}. --keep overrules this."
    return Finding("identifier", message, (name,))


def row_counters(table: Table) -> list[str]:
    """The number columns that count or name the rows."""
    return [
        name
        for at, name in enumerate(table.names)
        if could_be_codes(table, at) and _counts_rows(name, table.values[at], table.row_numbers)
    ]


def without_counters(table: Table) -> Table:
    """The table without its row counters, unless it has nothing else."""
    counters = row_counters(table)
    if not can_lose(table, counters):
        return table
    return table.select(at for at, name in enumerate(table.names) if name not in counters)


def _counts_rows(name: str, values: Array, row_numbers: Array) -> bool:
    words = words_in(name)
    named = bool(words & (IDS | COUNTERS)) and (len(words) == 1 or "index" not in words)
    # A stray blank or wild cell does not turn a counter into a measurement.
    usable = values[np.abs(values) < LARGEST_ID]
    if len(usable) < max(5 if named else FEWEST_ROWS, 0.95 * len(values)):
        return False
    if np.ptp(usable) < 0.8 * len(usable) - 1:
        return False
    distinct = np.unique(usable)
    if named:
        return len(distinct) >= 0.9 * len(usable)
    if len(distinct) < len(usable) or mentions(name, QUANTITIES):
        return False
    steps = np.diff(distinct)
    hinted = words & NAMING or any(re.search("^id|(id|no|nr|num)$", word) for word in words)
    ties = _expected_ties(steps)
    if ties >= HINTED_TIES if hinted else ties >= EXPECTED_TIES and len(usable) >= FEWEST_WITH_GAPS:
        return True
    return bool(steps.min() == 1 and np.ptp(usable) < 1.5 * np.ptp(row_numbers))


def _expected_ties(steps: Array) -> float:
    """How many repeats a measurement would have, if its sorted values were this close together."""
    if np.gcd.reduce(steps.clip(max=2**62).astype(np.int64)) > 1:
        return 0.0  # the settings of an experiment
    return float(np.sum(0.5 / np.convolve(steps, np.full(8, 1 / 8), "valid")))
