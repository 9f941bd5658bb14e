"""Looking a table over for whatever would make the estimate wrong.

A check takes a dataset and returns it with its findings added, and mended where it can be.
"""

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Table
from outsample.findings import (
    blanks,
    constants,
    copies,
    drift,
    follow_up,
    formulas,
    identifiers,
    layout,
    ordered_rows,
    oversampled,
    rare_classes,
    sentinels,
    subjects,
    target_copies,
    too_good,
    wild_cells,
)
from outsample.findings.check import Check, Overrides

CHECKS: tuple[Check, ...] = (
    target_copies.check,
    blanks.check,
    subjects.check,
    identifiers.check,
    oversampled.check,
    copies.check,
    follow_up.check,
    formulas.check,
    drift.check,
    too_good.check,
    ordered_rows.check,
    rare_classes.check,
    constants.check,
    sentinels.check,
    wild_cells.check,
)


def examine(dataset: Dataset, overrides: Overrides) -> Dataset:
    """The dataset with its findings, without leaking columns, and with any groups found."""
    for check in CHECKS:
        dataset = check(dataset, overrides)
    return dataset


def likely_groups(table: Table, overrides: Overrides) -> Array | None:
    """Codes of rows that seem to belong together, judged without labels."""
    suspects = layout.suspects(table)
    if any(overrides.keeps(suspect.name) for suspect in suspects if suspect.may_be_a_subject):
        return None
    if likely := [suspect for suspect in suspects if suspect.may_be_a_subject]:
        return likely[0].codes
    return copies.find(identifiers.without_counters(table))
