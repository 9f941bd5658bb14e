"""A table whose columns have kinds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features, Names
from outsample.data.links.graph import Nodes
from outsample.data.names import find_column
from outsample.data.words import counted
from outsample.encoders.encoder import Encoder
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.storage.values import storable

if TYPE_CHECKING:
    from outsample.encoders.cache import Entry


@storable("column_kind")
class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    IMAGE = "image"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"


_UNUSED = (Kind.IDENTIFIER, Kind.CONSTANT)
LAST_YEAR = 2068  # that two digits mean as a rule, as in POSIX
NO_EXPOSURE = "is not an exposure of 0 or more"


@storable("column")
@dataclass(frozen=True)
class Column:
    """A column's name, its kind, and all that fixes how its cells are read."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()  # sorted; a code is a position
    decimal: str = "."  # the decimal mark, for cells such as 1,234 that could have either
    unit: str = ""  # what follows each number, as in "12 kg"
    date_order: str = ""  # "dmy", "mdy" or "ymd", for cells such as 01/02/03
    timed: bool = False  # dates have a time of day
    notation: str = ""  # "plain", "percent", "duration", "tags", ...; empty in a study of format 1
    currency: str = ""  # the sign that the amounts have
    utc_offset: float | None = None  # in seconds: the zone that times with a zone are moved to
    label_codes: tuple[str, ...] = ()  # the number behind each level, if those are value labels
    large: bool = False  # the bare numbers of training were like 51, not 0.51
    last_year: int = LAST_YEAR  # the latest that a two-digit year can mean
    direction: int = 0  # 1 if the prediction never falls as it grows, -1 if it never rises
    ranks: tuple[int, ...] = ()  # for a category with a direction, each level's place in its order
    exposure: bool = False  # the prediction is in proportion to it
    encoder: Encoder | None = None  # of pictures, or of a text that is embedded

    @property
    def is_feature(self) -> bool:
        return self.kind not in _UNUSED


class Embedded(str):
    """A picture's path or a text, which carries what its encoder made of it."""

    __slots__ = ("content", "entry")
    content: str  # a digest of a picture's file; empty for a text
    entry: "Entry"

    @classmethod
    def of(cls, cell: str, content: str, entry: "Entry") -> "Embedded":
        made = cls(cell)
        made.content, made.entry = content, entry
        return made


def contents_of(cells: Iterable[str]) -> list[str]:
    """What tells cells apart: a text itself, but a picture's bytes and not its path."""
    return [getattr(cell, "content", "") or cell for cell in cells]


def vectors_of(cells: Array, width: int) -> Array:
    """Rows × numbers, of cells that are `Embedded` or empty. An empty one has NaN."""
    gap = np.full(width, np.nan, np.float32)
    return np.array([c.entry.vector if c else gap for c in cells], np.float32).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns of equal length.

    Numbers are float64 and dates are float64 days since 1970, with NaN for missing. Categories and
    identifiers are int32 codes, with -1. Text and the paths of pictures are object arrays of str,
    with "". A constant column keeps the values of whichever kind it would otherwise have.
    """

    source: str  # what to call it in a message
    columns: tuple[Column, ...]
    values: tuple[Array, ...]
    row_numbers: Array  # the data row in the file, from 1
    findings: tuple[Finding, ...] = ()
    sparse: Sparse | None = None  # further number columns, too many to hold densely
    sparse_names: tuple[str, ...] = ()  # empty if those have only positions
    named: bool = True  # false if the names are ours, so that only positions mean anything
    missing_words: tuple[str, ...] = ()  # what the user said means missing
    matrix: Array | None = field(default=None, repr=False)  # `values` as one array, if it is one
    nodes: Nodes | None = None  # where the rows lie in a graph of links

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def position(self, name: str) -> int:
        """Where the column is. Letter case does not matter if only one column fits."""
        return find_column(name, self.names, self.source)

    def missing(self, position: int) -> Array:
        """Which rows have no value in this column."""
        values = self.values[position]
        if values.dtype.kind == "f":
            return np.asarray(np.isnan(values))
        return np.asarray(values == "" if values.dtype.hasobject else values < 0)

    def take(self, rows: Array) -> "Table":
        """These rows, in this order."""
        matrix = None if self.matrix is None else self.matrix[rows]
        return replace(
            self,
            values=tuple(v[rows] for v in self.values) if matrix is None else tuple(matrix.T),
            row_numbers=self.row_numbers[rows],
            sparse=None if self.sparse is None else self.sparse[rows],
            matrix=matrix,
            nodes=self.nodes and self.nodes.take(rows),
        )

    def followed_by(self, other: "Table") -> "Table":
        """These rows and then those of a table with the same columns, without any links."""
        from scipy.sparse import vstack

        return replace(
            self,
            values=tuple(map(np.concatenate, zip(self.values, other.values, strict=True))),
            row_numbers=np.r_[self.row_numbers, other.row_numbers],
            sparse=None if self.sparse is None else vstack([self.sparse, other.sparse], "csr"),
            matrix=None,
            nodes=None,
        )

    def select(self, positions: Iterable[int]) -> "Table":
        """These columns, in this order, and the sparse block if there is one."""
        positions = list(positions)
        return replace(
            self,
            columns=tuple(self.columns[position] for position in positions),
            values=tuple(self.values[position] for position in positions),
            matrix=self.matrix if positions == list(range(len(self.columns))) else None,
        )

    def keeping(self, names: Collection[str]) -> "Table":
        """With any identifier among these columns as a category, so that it is a feature."""
        columns = tuple(
            replace(c, kind=Kind.CATEGORY) if c.name in names and c.kind is Kind.IDENTIFIER else c
            for c in self.columns
        )
        return replace(self, columns=columns)

    def with_values(self, position: int, values: Array) -> "Table":
        """The table with other values in one column."""
        changed = (*self.values[:position], values, *self.values[position + 1 :])
        return replace(self, values=changed, matrix=None)

    def features(self) -> Features:
        """What learners see. Constants and identifiers are skipped."""
        numbers: list[tuple[str, Array]] = []
        dates: list[str] = []
        directed: dict[int, list[str]] = {1: [], -1: []}
        for column, values in zip(self.columns, self.values, strict=True):
            if column.kind is Kind.NUMBER:
                numbers.append((column.name, values))
            elif column.kind is Kind.DATE:
                parts = _date_parts(column, values)
                numbers += parts
                dates += [name for name, _ in parts]
            if column.direction and column.is_feature:
                directed[column.direction].append(column.name if column.ranks else numbers[-1][0])
        categories, texts = self._positions_of(Kind.CATEGORY), self._positions_of(Kind.TEXT)
        encoded = {p: c.encoder.width for p, c in enumerate(self.columns) if c.encoder}
        names = Names(
            numbers=tuple(name for name, _ in numbers),
            categories=tuple(self.columns[position].name for position in categories),
            levels=tuple(self.columns[position].levels for position in categories),
            texts=tuple(self.columns[position].name for position in texts),
            dates=tuple(dates),
            increasing=tuple(directed[1]),
            decreasing=tuple(directed[-1]),
            ranks=tuple((column.name, column.ranks) for column in self.columns if column.ranks),
            exposure=self._exposure(),
            embedded=tuple(self.columns[position].name for position in encoded),
        )
        if self.matrix is not None and len(numbers) == len(self.columns):
            block = np.require(self.matrix, np.float64, ["C", "W"])
        else:
            block = self._side_by_side([values for _, values in numbers], np.float64)
        codes = self._side_by_side([self.values[position] for position in categories], np.int32)
        words = tuple(
            _as_strings(self.values[p]) if p in encoded else self.values[p] for p in texts
        )
        embeddings = tuple(vectors_of(self.values[p], width) for p, width in encoded.items())
        return Features(
            names, block, codes, words, self.sparse, embeddings=embeddings, nodes=self.nodes
        )

    def _exposure(self) -> str | None:
        """The exposure's name. Nothing can be predicted for a row that has none."""
        for column, values in zip(self.columns, self.values, strict=True):
            if column.exposure:
                refuse_rows(~(values >= 0), NO_EXPOSURE, column.name, self.row_numbers)
                return column.name
        return None

    def _positions_of(self, kind: Kind) -> list[int]:
        return [position for position, column in enumerate(self.columns) if column.kind is kind]

    def _side_by_side(self, columns: Sequence[Array], dtype: type) -> Array:
        return np.ascontiguousarray(np.array(columns, dtype).reshape(len(columns), len(self)).T)


def _as_strings(cells: Array) -> Array:
    return np.fromiter(map(str, cells), object, len(cells))


def refuse_rows(bad: Array, what: str, name: str, row_numbers: Array) -> None:
    """Stop if a column that every row needs is wrong in these."""
    if bad.any():
        first = row_numbers[bad.argmax()]
        problem = f'"{name}" {what} in {counted(bad.sum(), "row")}, first in row {first}.'
        raise InputError(problem, "Fill in those cells, or remove the rows.")


def _date_parts(column: Column, days: Array) -> list[tuple[str, Array]]:
    """The trend and the cycles that a date stands for. Monday is weekday 0."""
    if column.direction:  # a cycle would move the prediction back
        return [(f"{column.name} (days)", days)]
    whole = np.floor(days)
    months = np.nan_to_num(whole).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    parts = {
        "days": days,
        "month": np.where(np.isnan(days), np.nan, months % 12 + 1),
        "weekday": (whole + 3) % 7,
    }
    if column.timed:
        parts["hour"] = np.round((days - whole) * 86_400) / 3_600
    return [(f"{column.name} ({part})", values) for part, values in parts.items()]
