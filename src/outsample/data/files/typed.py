"""Formats that carry their own types: Parquet, Arrow and JSON."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from outsample.data import limits
from outsample.data.cells import Grid
from outsample.data.files.blocks import with_last
from outsample.data.memory import grid_of
from outsample.data.words import quoted
from outsample.errors import InputError

_PARQUET, _ARROW, _ARROW_STREAM = SIGNATURES = (b"PAR1\x15", b"ARROW1\0\0", b"\xff\xff\xff\xff")


def is_columnar_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8).startswith((_PARQUET, _ARROW))


def read(data: bytes, source: str) -> Grid:
    with _reading(source):
        if data.startswith(_ARROW_STREAM):
            return _grid(pl.read_ipc_stream(io.BytesIO(data)), source)
        lazy = (pl.scan_parquet if data.startswith(_PARQUET) else pl.scan_ipc)(io.BytesIO(data))
        rows = lazy.select(pl.len()).collect().item()
        limits.check_shape(rows, len(lazy.collect_schema()), source)
        return _grid(lazy.collect(), source)


def scan(path: Path, source: str, size: int) -> Iterator[Grid]:
    with _reading(source), path.open("rb") as file:
        opener = pl.scan_parquet if file.peek(8).startswith(_PARQUET) else pl.scan_ipc
        lazy = opener(file)
        step = max(1, size // (4 * max(1, len(lazy.collect_schema()))))
        for start in range(0, lazy.select(pl.len()).collect().item() or 1, step):
            yield _grid(lazy.slice(start, step).collect(), source, start)


def read_json(blocks: Iterator[bytes], source: str, one_array: bool) -> Iterator[Grid]:
    """An object on each line, or one array of objects."""
    with _reading(source):
        if one_array:
            yield _grid(pl.read_json(b"".join(blocks), infer_schema_length=None), source)
            return
        names: list[str] = []
        rest, rows = b"", 0
        for block, last in with_last(blocks):
            data, _, rest = (rest + block + b"\n" * last).rpartition(b"\n")
            limits.check_cell(len(rest), source)
            if not data.strip():
                continue
            frame = pl.read_ndjson(data, infer_schema_length=None)
            names = names or frame.columns
            if late := [name for name in frame.columns if name not in names]:
                problem = f"{source} first has {quoted(late)} after row {rows:,}."
                raise InputError(problem, "Give the first row every key, with null for no value.")
            nothing = pl.repeat(None, len(frame), dtype=pl.String, eager=True)
            columns = {name: frame.get_column(name, default=nothing) for name in names}
            yield _grid(pl.DataFrame(columns), source, rows)
            rows += len(frame)


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{source} is damaged or cut short: {reason}", "Copy or export it again."
        ) from error


def _grid(frame: pl.DataFrame, source: str, before: int = 0) -> Grid:
    grid = grid_of(frame, source)
    return replace(grid, row_numbers=grid.row_numbers + before, original=frame)


def as_text(series: pl.Series) -> pl.Series:
    """A column of any type, as it would be written in a CSV file."""
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Duration, pl.Object):
        spell = (lambda v: json.dumps(v, default=str)) if series.dtype.is_nested() else str
        return pl.Series([v if v is None else spell(v) for v in series.to_list()], dtype=pl.String)
    return series.cast(pl.String)
