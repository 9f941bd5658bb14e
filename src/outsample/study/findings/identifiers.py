"""A column that only names or counts the rows. In a sorted table it gives the target away."""

import re

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.study.findings.check import Wishes, can_lose, noting

ID_WORDS = {"id", "uid", "uuid", "key", "index", "idx", "row", "serial", "unnamed", "mrn"}
# An experiment or a series may take each value of these once.
QUANTITY_WORDS = {
    *("year", "quarter", "month", "week", "day", "hour", "minute", "time", "period", "trend"),
    *("age", "dose", "concentration", "temp", "temperature", "pressure", "speed", "depth"),
    *("distance", "length", "height", "weight", "size"),
}
FEWEST_ROWS = 20  # in fewer, a run of whole numbers may well be a measurement
FEWEST_WITH_GAPS = 80  # in fewer, so may a sorted column that has no repeats


def check(dataset: Dataset, wishes: Wishes) -> Dataset:
    table = dataset.table
    names = [column.name for column in table.columns if column.kind is Kind.IDENTIFIER]
    counters = [
        name
        for name in row_counters(table)
        if not wishes.keeps(name) and name != dataset.role_names.get("time")
    ]
    if counters and can_lose(table, counters):
        dataset, names = dataset.without(counters), names + counters
    for name in names:
        dataset = noting(dataset, left_out(name))
    return dataset


def left_out(name: str) -> Finding:
    """What is said of such a column."""
    message = f"Left out {quoted([name])}, which only names the rows. --keep overrules this."
    return Finding("identifier", message, (name,))


def row_counters(table: Table) -> list[str]:
    """The number columns that count or name the rows."""
    return [
        column.name
        for column, values in zip(table.columns, table.values, strict=True)
        if column.kind is Kind.NUMBER
        and is_whole(values)
        and _counts_rows(column.name, values, table.row_numbers)
    ]


def without_counters(table: Table) -> Table:
    """The table without its row counters, unless it has nothing else."""
    counters = row_counters(table)
    if not can_lose(table, counters):
        return table
    return table.select(at for at, name in enumerate(table.names) if name not in counters)


def words_in(name: str) -> set[str]:
    """The words of `PassengerId` or `patient_no`, in lower case."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def is_whole(values: Array) -> bool:
    """Whether every value present is a whole number. Most columns fail on their first few."""
    return not any((part % 1 > 0).any() for part in (values[:20], values))


def _counts_rows(name: str, values: Array, row_numbers: Array) -> bool:
    words = words_in(name)
    named = bool(words & ID_WORDS) and (len(words) == 1 or "index" not in words)
    if len(values) < (5 if named else FEWEST_ROWS) or not np.ptp(values) >= 0.8 * len(values) - 1:
        return False
    distinct = np.unique(values)
    if named:
        return len(distinct) >= 0.9 * len(values)
    if len(distinct) < len(values) or np.diff(distinct).min() > 1:
        return False
    if QUANTITY_WORDS & {word.removesuffix("s") for word in words}:
        return False
    in_order = (np.diff(values) > 0).all() or (np.diff(values) < 0).all()
    # Rows that were filtered out before the table was saved leave gaps.
    filtered = in_order and len(values) >= FEWEST_WITH_GAPS
    return bool(np.ptp(values) < np.ptp(row_numbers) * (3 if filtered else 1.5))
