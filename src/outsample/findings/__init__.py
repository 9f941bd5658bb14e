"""Looking a table over for whatever would make the estimate wrong.

A check takes a dataset and returns it with its findings added, and mended where it can be.
"""

import importlib

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Table
from outsample.findings import copies, identifiers, layout, picture_copies
from outsample.findings.check import Check, Overrides

# The modules that have a `check`, in the order of running.
CHECKS = (
    "target_copies",
    "blanks",
    "subjects",
    "identifiers",
    "oversampled",
    "copies",
    "picture_copies",
    "follow_up",
    "censoring",
    "formulas",
    "drift",
    "too_good",
    "ordered_rows",
    "rare_classes",
    "constants",
    "sentinels",
    "wild_cells",
)


def examine(dataset: Dataset, overrides: Overrides) -> Dataset:
    """The dataset with its findings, without leaking columns, and with any groups found."""
    for name in CHECKS:
        check: Check = importlib.import_module(f"{__name__}.{name}").check
        dataset = check(dataset, overrides)
    return dataset


def likely_groups(table: Table, overrides: Overrides) -> Array | None:
    """Codes of rows that seem to belong together, judged without labels."""
    groups = _subjects_or_copies(table, overrides)
    pairs = picture_copies.find(table)
    return picture_copies.joined(pairs, len(table), groups) if pairs else groups


def _subjects_or_copies(table: Table, overrides: Overrides) -> Array | None:
    suspects = layout.suspects(table)
    if any(overrides.keeps(suspect.name) for suspect in suspects if suspect.may_be_a_subject):
        return None
    if likely := [suspect for suspect in suspects if suspect.may_be_a_subject]:
        return likely[0].codes
    return copies.find(identifiers.without_counters(table))
