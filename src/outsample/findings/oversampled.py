"""A class that was padded before the split, with copies of its rows or with rows between them."""

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.finding import Finding
from outsample.findings.check import Overrides, is_whole, noting, some_rows
from outsample.findings.likeness import finely_measured, fingerprints, points, some_features
from outsample.numerals import percent

FEWEST_ROWS, MOST_CLASSES = 30, 10
SEARCHED_ROWS, PROBED_ROWS, NEIGHBOURS = 20_000, 100, 80
FEWEST_COLUMNS = 3  # in fewer, three rows often lie on a line by chance
STRAIGHT = 2e-5  # 1 + the cosine of the angle at the middle row, which leaves room for rounding
INTERPOLATED, REPEATED = 0.15, 0.3  # of a class's rows
PADDED = 0.2  # of the largest class; a smaller one was not made up to match it
BEYOND_CHANCE = 4  # times the share in another class, and with each column shuffled


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if not 2 <= len(dataset.target.labels) <= MOST_CLASSES:
        return dataset
    shuffled = some_rows(len(dataset), len(dataset))
    members = [shuffled[rows[:SEARCHED_ROWS]] for rows in rows_by_code(dataset.y[shuffled])]
    fewest = max(FEWEST_ROWS, PADDED * max(map(len, members)))
    members = [rows for rows in members if len(rows) >= fewest]
    if len(members) < 2:
        return dataset
    tables = [dataset.table.take(rows) for rows in members]
    for share_of, notable, what, harm in (
        (_interpolated, INTERPOLATED, "look interpolated between two others, as by SMOTE", ""),
        (_repeated, REPEATED, "repeat another", " wherever the class's share matters"),
    ):
        shares = [share_of(table, False) for table in tables]
        top = int(np.argmax(shares))
        if shares[top] < max(notable, BEYOND_CHANCE * min(shares)):
            continue
        if shares[top] >= BEYOND_CHANCE * share_of(tables[top], True):
            label = dataset.target.labels[dataset.y[members[top][0]]]
            message = (
                f'About {percent(shares[top])} of the "{label}" rows {what}. If the class was '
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
    # Whole numbers lie on a lattice, which has lines of its own, or were rounded off the line.
    fractional = [
        at
        for at in some_features(table)
        if table.columns[at].kind is Kind.NUMBER and not is_whole(table.values[at])
    ]
    if len(fractional) < FEWEST_COLUMNS:
        return 0.0
    located = points(table.select(fractional))
    located = located[:, finely_measured(located)]
    if located.shape[1] < FEWEST_COLUMNS:
        return 0.0
    if shuffled:
        located = np.random.default_rng(0).permuted(located, axis=0)
    probes = located[:PROBED_ROWS]
    distances = np.einsum("ij,ij->i", located, located) - 2 * probes @ located.T
    near = np.argpartition(distances, min(NEIGHBOURS, len(located) - 1), axis=1)[:, :NEIGHBOURS]
    return float(np.mean(_between(located[near] - probes[:, None])))


def _between(offsets: Array) -> Array:
    """For probes × neighbours × columns, whether two neighbours lie in opposite directions."""
    moves = np.count_nonzero(offsets, axis=2) >= FEWEST_COLUMNS
    directions = offsets / np.where(moves, np.linalg.norm(offsets, axis=2), np.inf)[..., None]
    cosines = directions @ directions.transpose(0, 2, 1)
    return np.asarray(cosines.min(axis=(1, 2)) <= STRAIGHT - 1)
