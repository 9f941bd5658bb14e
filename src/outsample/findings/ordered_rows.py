"""Neighbouring rows that resemble each other. Random splits train on a row's neighbours."""

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, named_by, noting, tamed
from outsample.findings.likeness import FINE_VALUES, ranks, some_features
from outsample.findings.stakes import stakes_of

FEWEST_ROWS = 60
BLOCKS = 8
STRETCHES, STRETCH_ROWS = 30, 100  # the sample of a longer table
ALIKE = 0.4  # the correlation of one row with the next
SORTED = 0.9  # of the steps go the same way
HARMFUL = 0.15  # in AUC or R²
SMOOTH, LASTING = 0.9, 0.7  # that correlation in a trend, and in what a column misses of it
OWN_STEPS = 0.1  # of the variance of the target's steps is not the column's


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    # Keeping near-copies together does not part a series from its past.
    copies = any(each.code == "copies" for each in dataset.findings)
    roles = (None if copies else dataset.groups, dataset.queries, dataset.time)
    if overrides.own_folds or any(role is not None for role in roles) or len(dataset) < FEWEST_ROWS:
        return dataset
    if named_by(dataset, "drift", "oversampled", "ordered_rows"):
        return dataset  # the likeness has been explained
    sample, blocks = _sample(dataset)
    if not _target_lingers(sample) or not _features_linger(sample, overrides):
        return dataset
    tried = stakes_of(sample, blocks)
    if tried is None or not tried.matters(HARMFUL):
        return dataset
    figures = tried.sentence("whole stretches of the file held out", "rows held out at random")
    message = (
        "Neighbouring rows resemble each other, as in a series, and the splits ignore their order. "
        f"The estimate is too kind for later rows, or rows from elsewhere. {figures} "
        "Give --time a column that orders the rows, or --group one that names their batch."
    )
    return noting(dataset, Finding("ordered_rows", message, serious=True))


def trending(dataset: Dataset, names: list[str]) -> list[str]:
    """Those of the columns that follow the target only as series with a common trend do.

    What such a column misses of the target lasts from row to row, and their steps disagree.
    A leak errs anew in each row, or takes the same steps as the target.
    """
    if dataset.target.labels or dataset.groups is not None or not names:
        return []
    rows = np.arange(len(dataset)) if dataset.time is None else dataset.time.argsort(kind="stable")
    sample = dataset.take(rows[:: 1 + len(rows) // (STRETCHES * STRETCH_ROWS)])
    if _lag_correlation(tamed(sample.y)) < SMOOTH or is_sorted(sample.y, 1.0):
        return []
    columns = {name: sample.table.position(name) for name in names}
    series = {
        name: sample.table.values[at]
        for name, at in columns.items()
        if sample.table.columns[at].kind is Kind.NUMBER
        and _shares_only_a_trend(sample.table.values[at], sample.y)
    }
    # Sorting by a column makes the target smooth too.
    return [] if all(is_sorted(values, 1.0) for values in series.values()) else list(series)


def _shares_only_a_trend(values: Array, y: Array) -> bool:
    known = ~np.isnan(values)
    if len(np.unique(values[known])) < FINE_VALUES:
        return False
    x, y = tamed(values[known]), tamed(y[known])
    basis = np.vander(x - x.mean(), 4)
    missed = y - basis @ np.linalg.lstsq(basis, y)[0]
    unexplained = np.var(np.diff(missed)) > OWN_STEPS * np.var(np.diff(y))
    return bool(unexplained) and _lag_correlation(missed) >= LASTING


def warn_of_trend(dataset: Dataset, names: list[str], overrides: Overrides) -> Dataset:
    """The dataset with a warning that it is a series, unless its splits allow for that."""
    if not names or dataset.time is not None or overrides.own_folds or named_by(dataset, "drift"):
        return dataset
    message = (
        f"The target and {quoted(names)} move together down the file, as series with a trend do, "
        "and the splits ignore the rows' order. The estimate is too kind for later rows. "
        "Give --time a column that orders the rows."
    )
    return noting(dataset, Finding("ordered_rows", message, tuple(names), serious=True))


def _sample(dataset: Dataset) -> tuple[Dataset, Array]:
    """Rows in file order, and the stretch that each is in."""
    if len(dataset) <= STRETCHES * STRETCH_ROWS:
        return dataset, np.arange(len(dataset)) * BLOCKS // len(dataset)
    starts = np.arange(STRETCHES) * (len(dataset) // STRETCHES)
    rows = (starts[:, None] + np.arange(STRETCH_ROWS)).ravel()
    return dataset.take(rows), np.arange(len(rows)) // STRETCH_ROWS


def _target_lingers(sample: Dataset) -> bool:
    """Whether each row's target is like the last one's, other than by sorting."""
    y = sample.y
    if not sample.target.labels:
        order = np.unique(y, return_inverse=True)[1]
        return not is_sorted(order) and _lag_correlation(order) >= ALIKE
    changes, shares = np.count_nonzero(np.diff(y)), np.bincount(y) / len(y)
    by_chance = len(y) * (1 - shares @ shares)
    return bool(np.count_nonzero(shares) <= changes <= (1 - ALIKE) * by_chance)


def _features_linger(sample: Dataset, overrides: Overrides) -> bool:
    """Whether a model could tell a row's neighbours, by a column that is not sorted."""
    places = some_features(sample.table)
    columns = ranks(sample.table, places).astype(float)
    lingering = [at for at, column in enumerate(columns) if _lag_correlation(column) >= ALIKE]
    names = {sample.table.names[places[at]] for at in lingering}
    if any(map(overrides.keeps, names)) or names & named_by(sample, "possible_group"):
        return False  # the estimate is known to be for units already seen
    # The factors of an experiment linger too, but have few values.
    unsorted = [
        at for at in lingering if columns[at].max() >= FINE_VALUES and not is_sorted(columns[at])
    ]
    # What a column shares with the target lingers only because the target does.
    order = np.unique(sample.y, return_inverse=True)[1]
    bands = order if sample.target.labels else order * 10 // (order.max() + 1)
    for rows in rows_by_code(bands):
        columns[:, rows] -= columns[:, rows].mean(axis=1, keepdims=True)
    return any(_lag_correlation(columns[at]) >= ALIKE for at in unsorted)


def is_sorted(values: Array, share: float = SORTED) -> bool:
    steps = np.diff(values)
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= share * np.count_nonzero(steps))


def _lag_correlation(values: Array) -> float:
    return float(1 - np.mean(np.diff(values) ** 2.0) / (2 * values.var())) if values.var() else 0.0
