"""A test table that overlaps the training table, or differs from it. No label is read."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Table
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import plain_features, some_rows
from outsample.findings.likeness import fingerprints
from outsample.storage.values import storable

MOST_FINGERPRINTS, MOST_COLUMNS, SAMPLE = 50_000, 300, 5_000
NOTABLE_OVERLAP = 0.02
NOTABLE_SHIFT = 0.2  # the largest gap between the two tables' cumulative shares
QUANTILES = np.linspace(0.05, 0.95, 19)


@storable("table_sketch")
@dataclass(frozen=True)
class Sketch:
    """Enough of the training table to compare a later one with, and none of its rows."""

    # The smallest ones, which makes a fair sample of any table.
    fingerprints: Annotated[Array, "bits _"]
    ceiling: float  # their limit, as a share of the largest possible
    repeats: float  # the share of training rows that have a twin
    rows: int
    columns: tuple[str, ...]
    edges: Annotated[Array, "float columns quantiles"]
    shares: Annotated[Array, "float columns quantiles"]  # of the rows at or below each edge


def sketch(table: Table) -> Sketch:
    prints, counts = np.unique(fingerprints(table), return_counts=True)
    ceiling = 1.0 if len(prints) <= MOST_FINGERPRINTS else prints[MOST_FINGERPRINTS] / 2.0**64
    names = tuple(table.columns[at].name for at in plain_features(table)[:MOST_COLUMNS])
    values = _sample(table, names)
    edges = np.sort(values)[:, (QUANTILES * values.shape[1]).astype(int)]
    repeats = float(counts[counts > 1].sum() / len(table))
    return Sketch(
        prints[:MOST_FINGERPRINTS],
        float(ceiling),
        repeats,
        values.shape[1],
        names,
        edges,
        _shares(values, edges),
    )


def examine_test_table(train: Sketch, test: Table) -> tuple[Finding, ...]:
    findings = []
    prints = fingerprints(test)
    prints = prints[prints / 2.0**64 <= train.ceiling]
    overlap = np.isin(prints, train.fingerprints).mean() if len(prints) else 0.0
    # Where training rows repeat each other, new rows will repeat them too.
    if overlap >= train.repeats + max(NOTABLE_OVERLAP, train.repeats / 2):
        message = (
            f"{overlap:.0%} of the test rows are also in the training table, so the score is too "
            "kind. They were not removed: test on rows that the study has not seen."
        )
        findings.append(Finding("test_overlap", message, serious=True))
    values = _sample(test, train.columns)
    gaps = np.abs(_shares(values, train.edges) - train.shares).max(axis=1, initial=0)
    # The Kolmogorov-Smirnov bound, for one false alarm in a thousand tables.
    chance = np.sqrt(np.log(2000 * max(len(gaps), 1)) / 2 * (1 / train.rows + 1 / values.shape[1]))
    shifted = [
        train.columns[at] for at in np.argsort(-gaps) if gaps[at] > max(chance, NOTABLE_SHIFT)
    ]
    if shifted:
        message = (
            f"The test rows differ from the training rows in {quoted(shifted)}, "
            "so the score is for another population."
        )
        findings.append(Finding("test_shift", message, tuple(shifted)))
    return tuple(findings)


def _sample(table: Table, names: tuple[str, ...]) -> Array:
    rows, by_name = some_rows(len(table), SAMPLE), dict(zip(table.names, table.values, strict=True))
    values = np.array([by_name[name][rows] for name in names], float).reshape(len(names), len(rows))
    return np.where(np.isnan(values), np.inf, values)


def _shares(values: Array, edges: Array) -> Array:
    return np.asarray((values[:, None] <= edges[:, :, None]).mean(axis=2))
