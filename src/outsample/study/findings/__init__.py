"""Looking a table over for whatever would make the estimate wrong."""

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.roles import Roles
from outsample.data.table import Table
from outsample.finding import Finding


def examine(dataset: Dataset, roles: Roles) -> Dataset:
    """The dataset with its findings, without leaking columns, and with any groups found."""
    return dataset


def likely_groups(table: Table, roles: Roles) -> Array | None:
    """Codes of rows that seem to belong together, judged without labels."""
    return None


def examine_test_table(train: Table, test: Table) -> tuple[Finding, ...]:
    """How a test table overlaps or differs from the training table, judged without labels."""
    return ()
