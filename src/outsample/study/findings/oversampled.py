"""A class that was padded before the split, with copies of its rows or with rows between them."""

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.data.table import Table
from outsample.finding import Finding
from outsample.study.findings.check import Wishes, noting, some_rows
from outsample.study.findings.likeness import finely_measured, fingerprints, points

FEWEST_ROWS, MOST_CLASSES = 30, 10
SEARCHED_ROWS, PROBED_ROWS, NEIGHBOURS = 20_000, 100, 20
FEWEST_COLUMNS = 3  # in fewer, three rows often lie on a line by chance
STRAIGHT = 2e-4  # 1 + the cosine of the angle at the middle row, which leaves room for rounding
PARALLEL = 0.8  # a cosine
NOTABLE = 0.2  # of a class's rows
BEYOND_CHANCE = 5  # times the share in another class, and with each column shuffled


def check(dataset: Dataset, wishes: Wishes) -> Dataset:
    if not 2 <= len(dataset.target.labels) <= MOST_CLASSES:
        return dataset
    shuffled = some_rows(len(dataset), len(dataset))
    members = [shuffled[rows[:SEARCHED_ROWS]] for rows in rows_by_code(dataset.y[shuffled])]
    members = [rows for rows in members if len(rows) >= FEWEST_ROWS]
    if len(members) < 2:
        return dataset
    tables = [dataset.table.take(rows) for rows in members]
    for share_of, what, harm in (
        (_interpolated, "lie on a line between two others, as interpolated (SMOTE) rows do", ""),
        (_repeated, "repeat another", " wherever the class's share matters"),
    ):
        shares = [share_of(table, False) for table in tables]
        top = int(np.argmax(shares))
        if shares[top] < max(NOTABLE, BEYOND_CHANCE * min(shares)):
            continue
        if shares[top] >= BEYOND_CHANCE * share_of(tables[top], True):
            label = dataset.target.labels[dataset.y[members[top][0]]]
            message = (
                f'About {shares[top]:.0%} of the "{label}" rows {what}. If the class was '
                f"oversampled, the estimate is too kind{harm}: run the study on the original rows."
            )
            finding = Finding("oversampled", message, (dataset.target.name,), serious=True)
            return noting(dataset, finding)
    return dataset


def _repeated(table: Table, shuffled: bool) -> float:
    """The share of rows that repeat another. A few very common rows are not copies."""
    counts = np.unique(fingerprints(table, shuffled), return_counts=True)[1]
    return float((counts[counts <= len(table) / 5] - 1).sum() / len(table))


def _interpolated(table: Table, shuffled: bool) -> float:
    """The share of rows that lie between two of their neighbours."""
    located = points(table)
    located = located[:, finely_measured(located)]
    if located.shape[1] < FEWEST_COLUMNS:
        return 0.0
    if shuffled:
        located = np.random.default_rng(0).permuted(located, axis=0)
    probes = located[:PROBED_ROWS]
    distances = np.einsum("ij,ij->i", located, located) - 2 * probes @ located.T
    near = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    lines = _lines_through(located[near] - probes[:, None])
    # Columns that are tied to each other put rows on lines too, but on parallel ones.
    if len(lines) < 2 or np.median(np.abs(lines @ lines.T)) > PARALLEL:
        return 0.0
    return len(lines) / len(probes)


def _lines_through(offsets: Array) -> Array:
    """For probes × neighbours × columns, the direction at each probe with one on either side."""
    moves = np.count_nonzero(offsets, axis=2) >= FEWEST_COLUMNS
    directions = offsets / np.where(moves, np.linalg.norm(offsets, axis=2), np.inf)[..., None]
    cosines = (directions @ directions.transpose(0, 2, 1)).min(axis=2)
    between = np.flatnonzero(cosines.min(axis=1) <= STRAIGHT - 1)
    return np.asarray(directions[between, cosines[between].argmin(axis=1)])
