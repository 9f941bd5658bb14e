"""A table with a target: what a study is run on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.features import Features
from outsample.data.follow_up import FollowUp
from outsample.data.schema import Schema
from outsample.data.table import Table
from outsample.data.target import Target
from outsample.data.unlabelled import Unlabelled
from outsample.finding import Finding

FEWEST_ROWS = 4
ROLE_FIELDS = {
    "group": "groups",
    "time": "time",
    "weight": "weights",
    "query": "queries",
    "fold": "folds",
    "exposure": "exposure",
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows that have a target. Groups, queries and folds are int64 codes from 0."""

    table: Table  # the feature columns, with identifiers and constants
    target: Target
    y: Array  # int64 codes for classes, else float64
    weights: Array | None = None
    groups: Array | None = None
    time: Array | None = None
    queries: Array | None = None
    folds: Array | None = None
    exposure: Array | None = None
    follow_up: FollowUp | None = None  # if rows were censored; `weights` then makes up for them
    censored: Table | None = None  # the features of those rows
    by: Table | None = None
    findings: tuple[Finding, ...] = ()
    role_names: Mapping[str, str] = field(default_factory=dict)  # such as {"group": "patient"}
    source_names: tuple[str, ...] = ()  # every column of a source that had no header
    source_rows: int = 0  # with those that were left out
    index: Mapping[str, Array] = field(default_factory=dict)  # a frame's, for those same rows
    unlabelled: Unlabelled | None = None  # the rows with no target; `take` keeps them all
    raw: RawTable | None = None  # every row of the source, until they have been linked

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def features(self) -> Features:
        """Directions are those of the score of a fit, which speaks for the last class."""
        features = self.table.features()
        if self.target.positive != 0:
            return features
        names = features.names
        turned = replace(names, increasing=names.decreasing, decreasing=names.increasing)
        return replace(features, names=turned)

    @property
    def row_numbers(self) -> Array:
        return self.table.row_numbers

    @cached_property
    def schema(self) -> Schema:
        schema = Schema.of(self.table, self.target)
        by, roles = () if self.by is None else self.by.names, dict(self.role_names)
        return replace(schema, role_names=roles, source_names=self.source_names, by_names=by)

    def take(self, rows: Array) -> "Dataset":
        """These rows, in this order."""
        arrays = {name: getattr(self, name) for name in ("y", *ROLE_FIELDS.values())}
        taken = {name: array[rows] for name, array in arrays.items() if array is not None}
        if self.follow_up is not None:
            follow_up = self.follow_up.take(rows)
            taken |= {"follow_up": follow_up, "weights": follow_up.censoring_weights()}
        by = None if self.by is None else self.by.take(rows)
        return replace(self, table=self.table.take(rows), by=by, **taken)

    def without(self, names: Iterable[str]) -> "Dataset":
        """The dataset without these feature columns."""
        gone = {self.table.position(name) for name in names}
        kept = [place for place in range(len(self.table.columns)) if place not in gone]
        others = self.unlabelled
        others = others and replace(others, table=others.table.select(kept))
        return replace(self, table=self.table.select(kept), unlabelled=others)
