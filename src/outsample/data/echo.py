"""A file's rows written out again, as they were typed, with new columns beside them."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from outsample.arrays import Array
from outsample.data.cells import RawTable, holds_any
from outsample.data.files.typed import as_text
from outsample.data.names import folded
from outsample.data.writing import harmless

if TYPE_CHECKING:
    from _typeshed import SupportsWrite

# The user's own cells are changed only if they could run something: -5 kg and @name cannot.
_RUNS = r"(?s)^\s*([=\uff1d].|[-+@\uff0b\uff0d\uff20].*(\w\(|\|.*!))"


@dataclass
class Echo:
    """Writes batch after batch as CSV, or as one JSON document."""

    out: "SupportsWrite[bytes]"
    separator: str = ","
    as_json: bool = False
    rows: int = 0
    renamed: dict[str, str] = field(default_factory=dict)  # our columns whose names were taken

    def write(self, raw: RawTable, added: Mapping[str, Array]) -> None:
        if raw.original is None:
            columns = {cells.name: cells.text() for cells in raw.columns}
        else:
            columns = dict(zip(raw.names, map(as_text, raw.original.get_columns()), strict=True))
        taken = {folded(name) for name in columns}
        for name, values in added.items():
            free, number = name, 1
            while folded(free) in taken or free in columns or (free != name and free in added):
                number += 1
                free = f"{name}_{number}"
            if free != name:
                self.renamed[name] = free
            columns[free] = self._series(values).extend_constant(None, raw.closing_rows)
        self.out.write(self._encoded(pl.DataFrame(columns)))
        self.rows += len(raw)

    def finish(self) -> None:
        if self.as_json:
            self.out.write(b'\n], "rows": %d}\n' % self.rows)

    def _series(self, values: Array) -> pl.Series:
        if values.dtype.kind in "biuf":
            return pl.Series(values, nan_to_null=True)
        labels = values.tolist()
        if labels and isinstance(labels[0], list | dict):
            if self.as_json:
                return pl.Series(labels)
            labels = ["|".join(each.replace("|", r"\|") for each in row) for row in labels]
        spelled = {label: str(label) for label in set(labels)}
        if not self.as_json:
            spelled = {label: harmless(text) for label, text in spelled.items()}
        return pl.Series([spelled[label] for label in labels], dtype=pl.String)

    def _encoded(self, frame: pl.DataFrame) -> bytes:
        buffer = io.BytesIO()
        if not self.as_json:
            inert(frame).write_csv(buffer, include_header=not self.rows, separator=self.separator)
            return buffer.getvalue()
        frame.write_ndjson(buffer)
        start = b",\n" if self.rows else b'{"predictions": [\n'
        return start + buffer.getvalue().rstrip().replace(b"\n", b",\n")


def inert(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before each name or cell that a spreadsheet would run."""
    names = _guarded(pl.Series(frame.columns, dtype=pl.String))
    return pl.DataFrame(dict(zip(names, map(_guarded, frame.get_columns()), strict=True)))


def _guarded(series: pl.Series) -> pl.Series:
    series = series.alias("")  # Polars takes a name like ^a$ for a pattern
    if series.dtype != pl.String or not holds_any(series, "=\uff1d(!"):
        return series
    return ("'" + series).zip_with(series.str.contains(_RUNS).fill_null(False), series)
