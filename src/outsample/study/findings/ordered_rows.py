"""Neighbouring rows that resemble each other. Random splits train on a row's neighbours."""

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.finding import Finding
from outsample.study.findings.check import Wishes, named_by, noting
from outsample.study.findings.likeness import FINE_VALUES, ranks, some_features
from outsample.study.findings.trials import trial

FEWEST_ROWS = 60
BLOCKS = 8
STRETCHES, STRETCH_ROWS = 30, 100  # the sample of a longer table
ALIKE = 0.4  # the correlation of one row with the next
SORTED = 0.9  # of the steps go the same way
HARMFUL = 0.15  # in AUC or R²


def check(dataset: Dataset, wishes: Wishes) -> Dataset:
    # Keeping near-copies together does not part a series from its past.
    copies = any(each.code == "copies" for each in dataset.findings)
    roles = (None if copies else dataset.groups, dataset.queries, dataset.time)
    if wishes.own_folds or any(role is not None for role in roles) or len(dataset) < FEWEST_ROWS:
        return dataset
    if named_by(dataset, "drift", "oversampled"):
        return dataset  # the likeness has been explained
    sample, blocks = _sample(dataset)
    if not _target_lingers(sample) or not _features_linger(sample, wishes):
        return dataset
    tried = trial(sample, blocks)
    if tried is None or not tried.matters(HARMFUL):
        return dataset
    figures = tried.sentence("whole stretches of the file held out", "rows held out at random")
    message = (
        "Neighbouring rows resemble each other, as in a series, and the splits ignore their order. "
        f"The estimate is too kind for later rows, or rows from elsewhere. {figures} "
        "Give --time a column that orders the rows, or --group one that names their batch."
    )
    return noting(dataset, Finding("ordered_rows", message, serious=True))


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
        return not _is_sorted(order) and _lag_correlation(order) >= ALIKE
    changes, shares = np.count_nonzero(np.diff(y)), np.bincount(y) / len(y)
    by_chance = len(y) * (1 - shares @ shares)
    return bool(np.count_nonzero(shares) <= changes <= (1 - ALIKE) * by_chance)


def _features_linger(sample: Dataset, wishes: Wishes) -> bool:
    """Whether a model could tell a row's neighbours, by a column that is not sorted."""
    places = some_features(sample.table)
    columns = ranks(sample.table, places).astype(float)
    lingering = [at for at, column in enumerate(columns) if _lag_correlation(column) >= ALIKE]
    names = {sample.table.names[places[at]] for at in lingering}
    if any(map(wishes.keeps, names)) or names & named_by(sample, "possible_group"):
        return False  # the estimate is known to be for units already seen
    # The factors of an experiment linger too, but have few values.
    unsorted = [
        at for at in lingering if columns[at].max() >= FINE_VALUES and not _is_sorted(columns[at])
    ]
    # What a column shares with the target lingers only because the target does.
    order = np.unique(sample.y, return_inverse=True)[1]
    bands = order if sample.target.labels else order * 10 // (order.max() + 1)
    for rows in rows_by_code(bands):
        columns[:, rows] -= columns[:, rows].mean(axis=1, keepdims=True)
    return any(_lag_correlation(columns[at]) >= ALIKE for at in unsorted)


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= SORTED * np.count_nonzero(steps))


def _lag_correlation(values: Array) -> float:
    return float(1 - np.mean(np.diff(values) ** 2.0) / (2 * values.var())) if values.var() else 0.0
