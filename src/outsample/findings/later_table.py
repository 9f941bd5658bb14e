"""A test table that overlaps the training table, or differs from it. No label is read."""

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Table
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import some_rows
from outsample.findings.likeness import fingerprints
from outsample.findings.picture_copies import seen_before
from outsample.findings.sketch import SAMPLE, Sketch, comparable, shares_at
from outsample.numerals import percent

NOTABLE_OVERLAP = 0.02
NOTABLE_SHIFT = 0.2  # the largest gap between the two tables' cumulative shares


def examine_test_table(train: Sketch, test: Table) -> tuple[Finding, ...]:
    findings = [*seen_before(train.pictures, test)]
    prints = fingerprints(test)
    prints = prints[prints / 2.0**64 <= train.ceiling]
    overlap = np.isin(prints, train.fingerprints).mean() if len(prints) else 0.0
    # Where training rows repeat each other, new rows will repeat them too. Linked rows have ids.
    if test.nodes is None and overlap >= train.repeats + max(NOTABLE_OVERLAP, train.repeats / 2):
        message = (
            f"{percent(overlap)} of the test rows are also in the training table, so the score is "
            "too kind. They were not removed: test on rows that the study has not seen."
        )
        findings.append(Finding("test_overlap", message, serious=True))
    if shifted := shifted_columns(train, test):
        message = (
            f"The test rows differ from the training rows in {quoted(shifted)}, "
            "so the score is for another population."
        )
        findings.append(Finding("test_shift", message, tuple(shifted)))
    return tuple(findings)


def shifted_columns(train: Sketch, table: Table, grouped: bool = False) -> list[str]:
    """Those that differ notably and beyond chance, the most first.

    If the table's rows are `grouped` as the training rows are, both are worth fewer rows.
    """
    rows = some_rows(len(table), SAMPLE)
    by_name = dict(zip(table.names, table.values, strict=True))
    ordered = (np.sort(comparable(by_name[n][rows], train.centres.get(n))) for n in train.columns)
    shares = np.reshape([*map(shares_at, ordered, train.edges)], train.shares.shape)
    gaps = np.abs(shares - train.shares).max(axis=1, initial=0)
    variance = np.full(len(gaps), 1 / train.rows + 1 / len(rows))
    if grouped and train.likeness is not None:
        variance *= 1 + (train.group_size - 1) * train.likeness
    limits = notable_gap(variance, len(gaps))
    return [train.columns[at] for at in np.argsort(-gaps) if gaps[at] > limits[at]]


def notable_gap(variance: Array | float, columns: int) -> Array:
    """The Kolmogorov-Smirnov bound, for one false alarm in a thousand tables, or more."""
    return np.asarray(np.sqrt(np.log(2000 * max(columns, 1)) / 2 * variance).clip(NOTABLE_SHIFT))
