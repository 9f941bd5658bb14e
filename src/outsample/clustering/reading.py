"""A table with no target: the columns to cluster on, and any known labels set aside."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.data import sparse
from outsample.data.cells import RawTable
from outsample.data.indexes import check_indexes
from outsample.data.kinds import typed_table
from outsample.data.known_labels import known_labels
from outsample.data.options import ReadOptions
from outsample.data.reading import Source, label_columns, read_raw, with_encoders
from outsample.data.roles import Roles, is_name
from outsample.data.schema import Schema
from outsample.data.table import Kind, Table
from outsample.data.target import Outcomes
from outsample.data.words import quoted
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.findings import identifiers
from outsample.numerals import number

LARGEST_VALUE = 1e145  # sums of squares of larger ones overflow
LARGEST_RATIO = 1e30  # of the sizes in a column that is large as a whole


@dataclass(frozen=True)
class Subject:
    """`table` has only the columns that count, and `raw` every cell as it was typed."""

    raw: RawTable
    table: Table
    truth: Outcomes | None
    findings: tuple[Finding, ...]

    @property
    def schema(self) -> Schema:
        names = () if self.raw.named else self.raw.names
        return replace(Schema.of(self.table), source_names=names)


def read_subject(source: Source, truth: Any, roles: Roles, options: ReadOptions) -> Subject:
    """`truth` is a column's name, an array beside the table, or None."""
    check_indexes(table=source, truth=truth)
    raw = sparse.settled(read_raw(source, options))
    set_aside = [*roles.drop, *([truth] if is_name(truth) else [])]
    gone = {raw.names[raw.position(str(name))] for name in set_aside}
    gone |= set(label_columns(source)) - set(roles.keep)
    whole = typed_table(raw, options)
    table, names_rows = _usable(whole, gone, {raw.names[raw.position(n)] for n in roles.keep})
    _refuse_huge_numbers(table)
    table = with_encoders(table, options)
    findings = [f for f in table.findings if not f.columns or not gone.issuperset(f.columns)]
    findings += map(identifiers.left_out, names_rows)
    known = None
    if truth is not None:
        known = known_labels(raw, truth, options)
        findings += known.findings
    return Subject(raw, table, known, tuple(findings))


def _refuse_huge_numbers(table: Table) -> None:
    for column, values in zip(table.columns, table.values, strict=True):
        if column.kind is Kind.NUMBER and (huge := np.abs(values) > LARGEST_VALUE).any():
            if np.nanmin(np.abs(values[values != 0])) > np.nanmax(np.abs(values)) / LARGEST_RATIO:
                continue  # the whole column is in a tiny unit, which scaling undoes
            row = huge.argmax()
            raise InputError(
                f"{quoted([column.name])} is {number(values[row])} in row "
                f"{table.row_numbers[row]}, which is too large to measure distances with.",
                "If it stands for a missing value, name it with --missing.",
            )


def _usable(whole: Table, gone: set[str], kept: set[str]) -> tuple[Table, list[str]]:
    """The columns that may drive clusters, and the names of those that only name the rows."""
    whole = whole.keeping(kept)
    columns = whole.columns
    offered = [place for place, c in enumerate(columns) if c.name not in gone]
    table = whole.select(p for p in offered if columns[p].is_feature)
    if not table.columns and table.sparse is None:
        raise InputError(
            f"{whole.source} has no column to cluster on.",
            "Constant, identifier, dropped and --truth columns do not count. "
            "`outsample inspect` shows the kinds.",
        )
    used = kept.union(identifiers.without_counters(table).names)
    left_out = [columns[p] for p in offered if columns[p].name not in used]
    table = table.select(place for place, name in enumerate(table.names) if name in used)
    return table, [column.name for column in left_out if column.kind is not Kind.CONSTANT]
