"""A table as its source gave it, before any column has a kind."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.lazy_polars import pl, require_polars
from outsample.data.names import find_column
from outsample.data.table import Kind
from outsample.finding import Finding

_FEW = 2_000  # up to this many cells, a Python loop beats a call to Polars


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: an array of numbers or of datetime64, or else text.

    Text is a Polars series or an object array, with None where there is nothing.
    """

    name: str
    values: Any
    declared: Kind | None = None  # by a source that has types of its own
    python_type: str = ""  # the NumPy name of the values' own type; "" for text from a file
    date_order: str = ""  # if the source states it
    decimal: str = ""  # likewise
    utc_offsets: Array | None = None  # seconds by which each datetime64 is ahead of UTC, or NaN
    in_seconds: bool = False  # the numbers were typed durations
    codes: Array | None = None  # the numbers that a file's value labels stand for
    order: tuple[str, ...] = ()  # of its levels, if the source keeps one
    is_ordinal: bool = False  # the source says that this order is a scale

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_text(self) -> bool:
        return not isinstance(self.values, np.ndarray) or self.values.dtype.hasobject

    @property
    def is_date(self) -> bool:
        return not self.is_text and self.values.dtype.kind == "M"

    def take(self, rows: Array) -> "Cells":
        offsets = None if self.utc_offsets is None else self.utc_offsets[rows]
        codes = None if self.codes is None else self.codes[rows]
        return replace(self, values=self.values[rows], utc_offsets=offsets, codes=codes)

    def text(self) -> "pl.Series":
        require_polars(f'reading "{self.name}"')
        if isinstance(self.values, pl.Series):
            return self.values
        if self.is_text:
            return pl.Series(self.values.tolist(), dtype=pl.String)
        spellings, codes = self.spellings()
        return pl.Series([*spellings, None], dtype=pl.String).gather(codes % (len(spellings) + 1))

    def sample(self, size: int = 60) -> list[str]:
        """Filled cells from all parts of a text column, without their padding."""
        values = self.values
        if isinstance(values, np.ndarray):
            values = values[np.not_equal(values, None)]  # type: ignore[call-overload]
        elif values.null_count():
            values = values.drop_nulls()
        if len(values) > size:
            # Golden-ratio steps cannot fall in with a pattern that repeats down the rows.
            values = values[(np.arange(size) * 0.6180339887 % 1 * len(values)).astype(np.int64)]
        return [cell.strip() for cell in listed(values) if cell.strip()]

    def has_any(self, characters: str) -> bool:
        """Whether some cell of a text column has one of these characters."""
        if isinstance(self.values, np.ndarray) or len(self) <= _FEW:
            return not set(characters).isdisjoint("".join(filter(None, listed(self.values))))
        return holds_any(self.text(), characters)

    def holding(self, words: Collection[str]) -> set[str]:
        """Those of the words that some cell of a text column is."""
        if isinstance(self.values, np.ndarray) or len(self) <= _FEW:
            return set(words).intersection(cell.strip() for cell in listed(self.values) if cell)
        text = self.text().str.strip_chars()
        return set(text.filter(text.is_in(list(words))).unique())

    def spellings(self) -> tuple[list[str], Array]:
        """The distinct cells as text, and each row's position among them, or -1 if it is empty."""
        if not self.is_text:
            return _spell_values(self.values)
        if isinstance(self.values, np.ndarray) or len(self) <= _FEW:
            seen: dict[str | None, int] = {None: -1}
            codes = [seen.setdefault(cell, len(seen) - 1) for cell in listed(self.values)]
            return [cell for cell in seen if cell is not None], np.array(codes, np.int32)
        # The first rows usually hold every level, which saves a pass over all the others.
        for rows in (self.values.head(20_000), self.values):
            distinct = rows.drop_nulls().unique(maintain_order=True)
            found = self.values.cast(pl.Enum(distinct), strict=False)
            if found.null_count() == self.values.null_count():
                break
        return distinct.to_list(), found.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()


@dataclass(frozen=True, eq=False)
class RawTable:
    """Columns of cells. The fields that it shares with `Table` mean the same."""

    source: str
    columns: tuple[Cells, ...]
    row_numbers: Array
    findings: tuple[Finding, ...] = ()
    sparse: Sparse | None = None
    sparse_names: tuple[str, ...] = ()
    named: bool = True
    matrix: Array | None = field(default=None, repr=False)
    open_ended: bool = False  # the sparse block stops at its last nonzero column, as in LIBSVM
    likely_decimal: str = "."  # a file with semicolons probably has decimal commas
    has_margins: bool = False  # it was laid out for people, so it may end with totals
    original: "pl.DataFrame | None" = None  # a typed file's own values, for writing them out again
    from_workbook: bool = False  # so a cell that shows 51% has come as 0.51
    gap_words: tuple[str, ...] = ()  # those that the reader itself took as missing numbers
    closing_rows: int = 0  # the last ones are totals, footnotes or empty, and get no prediction
    directory: str = ""  # of its file, which its paths to pictures start from
    uncut: tuple[Cells, ...] = field(default=(), repr=False)  # before `take` or `select`

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(cells.name for cells in self.columns)

    def position(self, name: str) -> int:
        return find_column(name, self.names, self.source)

    def take(self, rows: Array) -> "RawTable":
        return replace(
            self,
            columns=tuple(cells.take(rows) for cells in self.columns),
            row_numbers=self.row_numbers[rows],
            sparse=None if self.sparse is None else self.sparse[rows],
            matrix=None,
            original=None,
            uncut=self.uncut or self.columns,
        )

    def select(self, positions: Sequence[int]) -> "RawTable":
        if list(positions) == list(range(len(self.columns))):
            return self
        columns = tuple(self.columns[place] for place in positions)
        uncut = self.uncut or self.columns
        return replace(self, columns=columns, matrix=None, original=None, uncut=uncut)

    def noting(self, *findings: Finding) -> "RawTable":
        return replace(self, findings=self.findings + findings)


def holds_any(text: "pl.Series", characters: str) -> bool:
    """Whether some cell has one of the characters. One search of all costs half of one for each."""
    joined = text.str.join("").item()
    return any(character in joined for character in characters)


def side_by_side(columns: Collection[Cells]) -> Array | None:
    """The columns as one matrix, if there are some and they all hold numbers."""
    if not columns or any(cells.is_text or cells.is_date for cells in columns):
        return None
    return np.ascontiguousarray(np.array([cells.values for cells in columns], np.float64).T)


def counted_from_one(rows: int) -> Array:
    return np.arange(1, rows + 1)


def spell(value: object) -> str:
    """A value as a label. A whole number is spelled alike whether it is an int or a float."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def listed(values: Any) -> list[Any]:
    return list(values.tolist() if isinstance(values, np.ndarray) else values.to_list())


def _spell_values(values: Array) -> tuple[list[str], Array]:
    filled = ~np.isnan(values)
    distinct, found = np.unique(values[filled], return_inverse=True)
    codes = np.full(len(values), -1, np.int32)
    codes[filled] = found
    if values.dtype.kind == "M":
        return np.datetime_as_string(distinct, unit="auto").tolist(), codes
    return [spell(value) for value in distinct], codes
