"""The table that is monitored, read as the training table was."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.options import ReadOptions
from outsample.data.roles import read_role
from outsample.data.table import Table
from outsample.monitoring.labels import Labels
from outsample.monitoring.reference import Reference


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    weights: Array | None
    groups: Array | None
    counted: Array  # false for a row of no weight or exposure, which a study leaves out too
    labels: Labels
    unseen: Mapping[str, float]  # by category, the share of its gaps that are new levels


def read_new_rows(reference: Reference, raw: RawTable, options: ReadOptions) -> NewRows:
    schema = reference.model.schema
    table = schema.read(raw, options)

    def role(name: str, column: str | None) -> Array | None:
        cells = schema.find(column, raw) if column else None
        return None if cells is None else read_role(name, cells, raw, options)[0]

    unseen = {
        name: each.tally.count / np.count_nonzero(table.missing(table.position(name)))
        for each in table.findings
        if each.code == "unseen_level" and each.tally
        for name in each.columns
    }
    weights = role("weight", schema.role_names.get("weight"))
    groups = role("group", reference.group_name)
    amounts = (weights, role("exposure", schema.role_names.get("exposure")))
    counted = np.all([np.ones(len(raw)), *(each for each in amounts if each is not None)], axis=0)
    labels = Labels(reference, raw, table, options)
    return NewRows(table, weights, groups, counted, labels, unseen)
