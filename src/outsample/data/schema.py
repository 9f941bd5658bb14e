"""How the training table was read, so that every later table is read the same way."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data import sparse
from outsample.data.cells import Cells, RawTable, counted_from_one, side_by_side
from outsample.data.dates import read_dates
from outsample.data.features import Names
from outsample.data.indexes import check_numbered_columns
from outsample.data.kinds import clean_matrix, read_text, table_of
from outsample.data.levels import Lookup
from outsample.data.memory import IN_MEMORY, number_matrix
from outsample.data.names import match_column
from outsample.data.numbers import has_fractions, read_numbers
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.picture_columns import COLUMNS, read_paths
from outsample.data.quantities import TIMES, are_large
from outsample.data.reading import Source, read_raw
from outsample.data.table import Column, Kind, Table
from outsample.data.target import Target
from outsample.data.words import counted, quoted
from outsample.errors import InputError, listing, suggestion
from outsample.finding import Finding
from outsample.storage.values import storable


@storable("schema")
@dataclass(frozen=True)
class Schema:
    """The feature columns and the target, which a clustering does not have."""

    columns: tuple[Column, ...]
    target: Target | None = None
    sparse_width: int = 0
    sparse_names: tuple[str, ...] = ()
    has_names: bool = True  # if not, columns are matched by position
    missing: tuple[str, ...] = ()  # the words that the user said mean missing
    role_names: Mapping[str, str] = field(default_factory=dict)
    source_names: tuple[str, ...] = ()
    by_names: tuple[str, ...] = ()  # the columns that results are broken down by

    @classmethod
    def of(cls, table: Table, target: Target | None = None) -> "Schema":
        """Identifiers lose their levels: a model has no use for them, and they may be private."""
        columns = tuple(c if c.is_feature else Column(c.name, c.kind) for c in _sized(table))
        width = 0 if table.sparse is None else table.sparse.shape[1]
        return cls(columns, target, width, table.sparse_names, table.named, table.missing_words)

    def read(self, source: Source, options: ReadOptions = AS_FOUND) -> Table:
        """New rows, with this schema's columns. Identifiers and constants need not be there."""
        if isinstance(source, Table):
            return source
        source = self._as_table(source)
        check_numbered_columns(source, self._names)
        options = self.reading(options)
        if self._all_numbers and not self.sparse_width and not options.missing:
            # Taking a wide frame apart by column would cost many times what predicting does.
            matrix = number_matrix(source, self._names)
            if matrix is not None and matrix.size and not np.isinf(matrix).any():
                rows = counted_from_one(len(matrix))
                return Table(IN_MEMORY, self.columns, tuple(matrix.T), rows, matrix=matrix)
        raw = self.named(read_raw(source, options, every_row=True))
        raw = raw if isinstance(source, RawTable) else _noting_closing_rows(raw)
        raw = raw.noting(*self._unknown_percents(raw)) if raw.from_workbook else raw
        as_trained = self._all_numbers and raw.names == self._names
        if as_trained and (matrix := clean_matrix(raw, options)) is not None:
            return table_of(raw, self.columns, tuple(matrix.T), options, matrix)
        cells = self._feature_cells(raw)
        if len(cells) == len(self.columns) and self._all_numbers:
            matrix = clean_matrix(replace(raw, matrix=side_by_side(cells.values())), options)
            if matrix is not None:
                return table_of(raw, self.columns, tuple(matrix.T), options, matrix)
        numeric = [place for place in cells if self.columns[place].kind is Kind.NUMBER]
        read = read_numbers(
            [cells[p] for p in numeric],
            [self.columns[p] for p in numeric],
            options,
            raw.likely_decimal,
            trained=True,
        )
        numbers = dict(zip(numeric, read, strict=True))
        values, findings = [], []
        for place in range(len(self.columns)):
            if place in numbers:
                array, notes = numbers[place].values, numbers[place].findings()
            elif place in cells:
                array, notes = self._read_other(place, cells[place], raw.directory, options)
            else:
                array, notes = np.full(len(raw), -1, np.int32), []
            values.append(array)
            findings += notes
        table = table_of(raw.noting(*findings), self.columns, tuple(values), options)
        return with_embeddings(table, options)

    def feature_names(self) -> Names:
        """What the columns of each block of features are called."""
        nothing = tuple(np.empty(0) for _ in self.columns)
        return Table("", self.columns, nothing, np.empty(0, np.int64)).features().names

    def directed(self, direction: int) -> list[str]:
        """The columns that are increasing (1) or decreasing (-1)."""
        return [column.name for column in self.columns if column.direction == direction]

    def reading(self, options: ReadOptions) -> ReadOptions:
        """The options, with what the user said about the training table still in force."""
        if set(self.missing) <= set(options.missing):
            return options
        return replace(options, missing=(*self.missing, *options.missing))

    def named(self, raw: RawTable) -> RawTable:
        """The table under the training table's names, which positions give if either has none."""
        if self.sparse_width:
            return sparse.as_block(raw, self.sparse_width, self.sparse_names)
        if self.only_picture and raw.names == COLUMNS:
            pictures, folders = raw.columns
            if self.target and not set(self.target.labels).isdisjoint(folders.values):
                folders = replace(folders, name=self.target.name)
            return replace(raw, columns=(replace(pictures, name=self.only_picture), folders))
        if raw.sparse is not None and raw.named:
            raw = sparse.as_columns(raw, self._names)
        elif raw.sparse is not None:
            self._check_width(raw.sparse.shape[1], raw.source)
            raw = sparse.as_columns(raw, sparse.block_names(raw))
        if raw.named and (self.has_names or set(self._names) <= set(raw.names)):
            return raw
        self._check_width(len(raw.columns), raw.source)
        names = self._names if len(raw.columns) == len(self.columns) else self.source_names
        if names == raw.names:
            return replace(raw, named=True)
        columns = (replace(c, name=name) for c, name in zip(raw.columns, names, strict=True))
        return replace(raw, columns=tuple(columns), named=True)

    def find(self, name: str, raw: RawTable) -> Cells | None:
        """The raw table's column for one of ours, never one that is exactly another of ours."""
        place = match_column(name, raw.names)
        if place is None or (raw.names[place] != name and raw.names[place] in self._names):
            return None
        return raw.columns[place]

    def _as_table(self, source: Source) -> Source:
        """A model of pictures alone also takes a list of their paths."""
        listed = self.only_picture and isinstance(source, list | tuple)
        if listed and all(isinstance(each, str | os.PathLike) for each in source):
            return {self.only_picture: source}
        return source

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def only_picture(self) -> str | None:
        """The name of the column of pictures, if there is no other feature."""
        used = [column for column in self.columns if column.is_feature]
        return used[0].name if [column.kind for column in used] == [Kind.IMAGE] else None

    @cached_property
    def _all_numbers(self) -> bool:
        """Whether numbers that come as numbers need no second look."""
        kinds = (Kind.NUMBER, Kind.CONSTANT)
        return all(c.kind in kinds and c.notation not in ("percent", *TIMES) for c in self.columns)

    @cached_property
    def _lookups(self) -> dict[int, Lookup]:
        columns = enumerate(self.columns)
        return {p: Lookup(c.levels, c.label_codes) for p, c in columns if c.kind is Kind.CATEGORY}

    def _check_width(self, width: int, source: str) -> None:
        if width not in (len(self.columns), len(self.source_names)):
            raise InputError(
                f"{source} has {counted(width, 'column')}; the model needs {len(self.columns)}.",
                f"Columns without names are matched by position: {listing(self._names)}",
            )

    def _feature_cells(self, raw: RawTable) -> dict[int, Cells]:
        exact = {cells.name: cells for cells in raw.columns}
        found, absent = {}, []
        for place, column in enumerate(self.columns):
            if not column.is_feature:
                continue
            cells = exact[column.name] if column.name in exact else self.find(column.name, raw)
            if cells is None:
                absent.append(column.name)
            else:
                found[place] = cells
        if absent:
            spare = sorted(set(raw.names) - set(self._names))
            hint = f"{suggestion(absent[0], spare)}Its columns are: {listing(raw.names)}"
            if not found and len(raw.columns) == len(self.columns):
                hint += ". If those are data and not names, use --header 0."
            raise InputError(
                f"{raw.source} lacks {counted(len(absent), 'column')} that the model needs: "
                f"{quoted(absent, 12)}.",
                hint,
            )
        return found

    def _unknown_percents(self, raw: RawTable) -> Iterator[Finding]:
        """A study of format 1 read 51% as 51, and kept no record of where it had done so."""
        for place, cells in self._feature_cells(raw).items():
            column = self.columns[place]
            if column.kind is not Kind.NUMBER or column.notation or cells.is_text or cells.is_date:
                continue
            if has_fractions(cells.values) and np.nanmedian(np.abs(cells.values)) <= 1:
                message = (
                    f'If the workbook shows "{column.name}" in percent, it holds 0.51 for 51%. '
                    "This study is from a release that read 51% in a text file as 51. If it was "
                    "trained on such a file, the predictions are wrong: run the study again."
                )
                yield Finding("percent_units", message, (column.name,), serious=True)

    def _read_other(
        self, place: int, cells: Cells, directory: str, options: ReadOptions
    ) -> tuple[Array, list[Finding]]:
        column = self.columns[place]
        if column.kind is Kind.TEXT:
            return read_text(cells, column, options), []
        if column.kind is Kind.IMAGE:
            return read_paths(cells, directory, options), []
        if column.kind is Kind.DATE:
            dates = read_dates(cells, column, options, trained=True)
            return dates.values, dates.findings()
        return self._lookups[place].read(cells, options)


def with_embeddings(table: Table, options: ReadOptions) -> Table:
    """The table with its pictures and texts encoded as they were in training."""
    if not any(column.encoder for column in table.columns):
        return table
    from outsample.data.embeddings import as_in_training

    return as_in_training(table, options)


def _noting_closing_rows(raw: RawTable) -> RawTable:
    """An array of predictions cannot leave a file's totals blank, as the command does."""
    last = counted(raw.closing_rows, "row")
    message = f"Every row of the file gets a result, so ignore that of the last {last}."
    return raw.noting(Finding("totals_row", message)) if raw.closing_rows else raw


def _sized(table: Table) -> list[Column]:
    """The columns, with a record of what size their bare numbers have, for reading 51% later."""
    columns, step = list(table.columns), 1 + len(table) // 200
    bare = [p for p, c in enumerate(columns) if c.kind is Kind.NUMBER and c.notation == "plain"]
    for at in np.flatnonzero(are_large(np.array([table.values[p][::step] for p in bare]))):
        columns[bare[at]] = replace(columns[bare[at]], large=True)
    return columns
