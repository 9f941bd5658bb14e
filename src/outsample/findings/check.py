"""What the checks have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.finding import Finding
from outsample.views.steps.fences import ordinary_ranges


@dataclass(frozen=True)
class Overrides:
    """What the user said, which overrules a check."""

    keep: Sequence[str] = ()
    own_folds: bool = False

    def keeps(self, name: str) -> bool:
        return name.casefold() in (kept.strip().casefold() for kept in self.keep)


Check: TypeAlias = Callable[[Dataset, Overrides], Dataset]


def noting(dataset: Dataset, finding: Finding) -> Dataset:
    """The dataset with one more finding."""
    return replace(dataset, findings=(*dataset.findings, finding))


def can_lose(table: Table, names: Sequence[str]) -> bool:
    """Whether a feature is left without these columns. Links are one."""
    others = (column for column in table.columns if column.name not in names)
    blocks = table.sparse is not None or table.nodes is not None
    return blocks or any(column.is_feature for column in others)


def plain_features(table: Table) -> list[int]:
    """The positions of the features other than text and pictures."""
    plain = (Kind.NUMBER, Kind.CATEGORY, Kind.DATE)
    return [at for at, column in enumerate(table.columns) if column.kind in plain]


def some_rows(count: int, most: int) -> Array:
    """Up to `most` row positions in random order, the same every time."""
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def named_by(dataset: Dataset, *codes: str) -> set[str]:
    """The columns that findings with these codes are about."""
    return {name for each in dataset.findings if each.code in codes for name in each.columns}


def could_be_codes(table: Table, position: int) -> bool:
    """Whether a column holds whole numbers that were not written as times, amounts or the like."""
    column = table.columns[position]
    bare = column.notation in ("", "plain") and not (column.unit or column.currency)
    return column.kind is Kind.NUMBER and bare and is_whole(table.values[position])


def is_whole(values: Array) -> bool:
    """Whether every value present is a whole number. Most columns fail on their first few."""
    if len(values) and float(values[0]) % 1 > 0:
        return False
    return not any((np.floor(part) < part).any() for part in (values[:20], values))


def tamed(values: Array) -> Array:
    """A column, or rows × columns, with wild cells clipped and scaled to lie between -1 and 1."""
    ends = ordinary_ranges(values.reshape(len(values), -1)).ends
    size = np.abs(ends).max(axis=0)
    return np.asarray(np.clip(values, *ends) / np.where(size > 0, size, 1))


def auc(marked: Array, values: Array) -> float:
    """How often a marked row has a higher value than an unmarked one."""
    others = np.sort(values[~marked])
    below = np.searchsorted(others, values[marked]) + others.searchsorted(values[marked], "right")
    return float(below.mean() / (2 * len(others))) if len(below) and len(others) else 0.5


def shared_target(codes: Array, dataset: Dataset) -> float:
    """How alike the targets of rows with one code are: 1 if identical, 0 if as any two rows."""
    y, sizes = dataset.y, np.bincount(codes).astype(float)
    repeats = len(y) - np.count_nonzero(sizes)
    if not repeats:
        return 0.0
    if dataset.target.labels:
        classes = len(dataset.target.labels)
        cells, counts = np.unique(codes * classes + y, return_counts=True)
        within = len(y) - np.sum(counts**2 / sizes[cells // classes])
        total = len(y) - np.sum(np.bincount(y) ** 2) / len(y)
    else:
        y = tamed(y)
        y = y - y.mean()
        total = y @ y
        within = total - np.sum(np.bincount(codes, y) ** 2 / np.maximum(sizes, 1))
    return float(1 - (within / repeats) / (total / (len(y) - 1))) if total else 0.0
