"""The target itself among the features: under other names or units, or split into parts."""

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, can_lose, noting, some_rows, tamed
from outsample.findings.ordered_rows import is_sorted
from outsample.findings.too_good import SAMPLE, skills
from outsample.views.steps.fences import ordinary_ranges

FEWEST_ROWS = 20
AGREEMENT = 0.99
MOST_PARTS = 8
ROUNDING = 1e-3  # of the target's spread, left over when the parts are added
OFF_THE_LINE = 1e-5  # of the variance


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if len(dataset) < FEWEST_ROWS:
        return dataset
    sample = dataset.take(some_rows(len(dataset), SAMPLE))
    promising = [name for name, skill in skills(sample).items() if skill > 0.3]
    if copies := [
        name for name in promising if not overrides.keeps(name) and _is_copy(name, dataset)
    ]:
        dataset = leave_out(dataset, copies, "the target again, in another form")
        sample = sample.without(copies)
    parts = [] if dataset.target.labels else _parts(sample)
    if unwanted := [name for name in parts if not overrides.keeps(name)]:
        dataset = leave_out(dataset, unwanted, "parts that add up to the target")
    return dataset


def leave_out(dataset: Dataset, names: list[str], what: str) -> Dataset:
    """The dataset without columns that are the target again, unless it has no others."""
    if can_lose(dataset.table, names):
        message = f"Left out {quoted(names)}: {what}. --keep overrules this."
        return noting(dataset.without(names), Finding("target_copy", message, tuple(names)))
    message = f"{quoted(names)}: {what}. With no other column to predict from, it stays in."
    return noting(dataset, Finding("too_good", message, tuple(names), serious=True))


def _is_copy(name: str, dataset: Dataset) -> bool:
    position = dataset.table.position(name)
    known = ~dataset.table.missing(position)
    values, y = dataset.table.values[position][known], dataset.y[known]
    if len(y) < max(FEWEST_ROWS, len(dataset) / 2):
        return False
    if not dataset.target.labels:
        if values.dtype.kind != "f":
            return False
        ranks, target_ranks = (np.unique(each, return_inverse=True)[1] for each in (values, y))
        if np.mean(values == y) >= AGREEMENT:
            return True
        if max(np.mean(each == target_ranks) for each in (ranks, ranks.max() - ranks)) < AGREEMENT:
            return False
        # Any two series that only ever rise share their ranks, with each other and with the year.
        return not is_sorted(y, AGREEMENT) or _on_a_line(values, y)
    codes, classes = np.unique(values, return_inverse=True)[1], len(dataset.target.labels)
    if codes.max() >= 2 * classes or len(y) < 3 * classes:
        return False
    table = np.bincount(codes * classes + y, minlength=(codes.max() + 1) * classes)
    table = table.reshape(-1, classes)
    # Mismatches count against the rows outside the largest class, so that a rare class matters.
    mismatches = len(y) - min(table.max(axis=0).sum(), table.max(axis=1).sum())
    return bool(mismatches <= (1 - AGREEMENT) * (len(y) - table.sum(axis=0).max()))


def _on_a_line(values: Array, y: Array) -> bool:
    """Whether one gives the other but for rounding, as they are or on log scales."""
    first, second = (
        [tamed(each), *([np.log(each + (each.min() == 0))] if each.min() >= 0 else [])]
        for each in (values, y)
    )
    return any(1 - np.corrcoef(a, b)[0, 1] ** 2 <= OFF_THE_LINE for a in first for b in second)


def _parts(sample: Dataset) -> list[str]:
    """Columns whose sum or difference is the target, found by forward selection."""
    table = sample.table
    places = [at for at, column in enumerate(table.columns) if column.kind is Kind.NUMBER]
    if len(places) < 2:
        return []
    cells = np.nan_to_num(np.column_stack([*(table.values[at] for at in places), sample.y]))
    cells = _without_wild_rows(cells)
    cells -= cells.mean(axis=0)
    numbers, y = cells[:, :-1], cells[:, -1]
    chosen = _exact_fit(numbers, y)
    if not chosen:
        return []
    slopes = np.linalg.lstsq(numbers[:, chosen], y)[0]
    needed = np.abs(slopes) * numbers[:, chosen].std(axis=0) > ROUNDING * y.std()
    if needed.sum() < 2 or not np.allclose(np.abs(slopes[needed]), 1, atol=0.01):
        return []
    return [table.names[places[at]] for at in sorted(np.array(chosen)[needed])]


def _without_wild_rows(cells: Array) -> Array:
    """One mistyped cell would spoil an exact sum. The last column is the target."""
    low, high = ordinary_ranges(cells).ends
    wild = (cells < low) | (cells > high)
    # A wide table has such a cell in most rows, and few of them are in the parts.
    kept = ~wild.any(axis=1) if wild.any(axis=1).mean() < 0.5 else ~wild[:, -1]
    cells = cells[kept].clip(low, high)
    # A cell far larger than any target is no part of one, and might overflow.
    return np.where(np.abs(cells) / 1e30 > np.abs(cells[:, -1]).max(), 0.0, cells)


def _exact_fit(numbers: Array, y: Array) -> list[int]:
    left, unexplained = numbers.copy(), y.copy()
    sizes = np.einsum("ij,ij->j", left, left)
    chosen: list[int] = []
    while len(chosen) < min(MOST_PARTS, len(y) // 4):
        remaining = np.einsum("ij,ij->j", left, left)
        usable = remaining > 1e-12 * sizes
        if not usable.any():
            break
        gains = (unexplained @ left) ** 2 / np.where(usable, remaining, np.inf)
        chosen.append(int(gains.argmax()))
        if not gains.max():
            break
        direction = left[:, chosen[-1]] / np.sqrt(remaining[chosen[-1]])
        unexplained -= direction * (direction @ unexplained)
        left -= np.outer(direction, direction @ left)
        if unexplained.std() <= ROUNDING * y.std():
            return chosen
    return []
