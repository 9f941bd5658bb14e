"""Formats that carry their own types: Parquet, Arrow and JSON."""

import io
import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

import polars as pl

from outsample.data import limits
from outsample.data.cells import RawTable
from outsample.data.files.blocks import with_last
from outsample.data.memory import raw_table_of
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.errors import InputError

_PARQUET, _ARROW, _ARROW_STREAM = SIGNATURES = (b"PAR1\x15", b"ARROW1\0\0", b"\xff\xff\xff\xff")
_DECIMAL_DIGITS = 38
_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"  # without it, Polars panics at +05:30


def is_columnar_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8).startswith((_PARQUET, _ARROW))


def read(data: bytes, source: str) -> RawTable:
    with _reading(source):
        lazy, categories = _opened(io.BytesIO(data), source)
        rows = lazy.select(pl.len()).collect().item()
        limits.check_shape(rows, len(lazy.collect_schema()), source)
        return _raw(lazy.collect(), source, 0, categories)


def scan(path: Path, source: str, size: int) -> Iterator[RawTable]:
    with path.open("rb") as file:
        with _reading(source):
            lazy, categories = _opened(file, source)
            step = max(1, size // (4 * max(1, len(lazy.collect_schema()))))
            rows = lazy.select(pl.len()).collect().item()
        for start in range(0, rows or 1, step):
            with _reading(source):
                raw = _raw(lazy.slice(start, step).collect(), source, start, categories)
            yield raw


def _opened(file: IO[bytes], source: str) -> tuple[pl.LazyFrame, Collection[str]]:
    """The file's rows, and the columns that pandas saved as categories."""
    start = file.read(8)
    file.seek(0)
    if start.startswith(_ARROW_STREAM):
        return pl.read_ipc_stream(file).lazy(), ()
    lazy = (pl.scan_parquet if start.startswith(_PARQUET) else pl.scan_ipc)(file)
    types = dict(lazy.collect_schema())
    for name, dtype in types.items():
        if isinstance(dtype, pl.Decimal) and dtype.precision > _DECIMAL_DIGITS:
            raise InputError(
                f'"{name}" in {source} is a decimal of {dtype.precision} digits, and at most '
                f"{_DECIMAL_DIGITS} can be read.",
                "Export that column as a float.",
            )
    if not start.startswith(_PARQUET):
        return lazy, ()
    # Spark's INT96 times come as nanoseconds, which reach only from 1677 to 2262.
    if wider := {n: pl.Datetime("us") for n, t in types.items() if t == pl.Datetime("ns", None)}:
        cast = pl.ScanCastOptions(datetime_cast="nanosecond-downcast")
        lazy = pl.scan_parquet(file, schema=types | wider, cast_options=cast)
    try:
        saved = json.loads(pl.read_parquet_metadata(file)["pandas"])["columns"]
        return lazy, {c["field_name"] for c in saved if c["pandas_type"] == "categorical"}
    except (KeyError, TypeError, ValueError):
        return lazy, ()


def read_json(blocks: Iterator[bytes], source: str, one_array: bool) -> Iterator[RawTable]:
    """An object on each line, or one array of objects."""
    with _reading(source):
        if one_array:
            yield _raw(pl.read_json(b"".join(blocks), infer_schema_length=None), source)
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
            yield _raw(pl.DataFrame(columns), source, rows)
            rows += len(frame)


@contextmanager
def _reading(source: str) -> Iterator[None]:
    was_set = _ANY_ZONE in os.environ
    os.environ.setdefault(_ANY_ZONE, "1")
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{source} is damaged or cut short: {reason}", "Copy or export it again."
        ) from error
    finally:
        if not was_set:
            os.environ.pop(_ANY_ZONE, None)


def _raw(
    frame: pl.DataFrame, source: str, before: int = 0, categories: Collection[str] = ()
) -> RawTable:
    frame = pl.DataFrame([_in_a_plain_type(series) for series in frame.get_columns()])
    raw = raw_table_of(frame, source)
    columns = tuple(
        replace(cells, declared=Kind.CATEGORY) if cells.name in categories else cells
        for cells in raw.columns
    )
    return replace(raw, columns=columns, row_numbers=raw.row_numbers + before, original=frame)


def _in_a_plain_type(series: pl.Series) -> pl.Series:
    """An extension such as JSON as what it is stored in, and a time at +05:30 as text."""
    if isinstance(series.dtype, pl.BaseExtension):
        series = series.ext.storage()
    zone = series.dtype.time_zone if isinstance(series.dtype, pl.Datetime) else None
    if offset := re.fullmatch(r"([-+])(\d\d):(\d\d)", zone or ""):
        utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        local = utc.dt.offset_by(f"{offset[1]}{offset[2]}h{offset[3]}m")
        return local.dt.strftime(f"%Y-%m-%dT%H:%M:%S%.f{zone}")
    return series


def as_text(series: pl.Series) -> pl.Series:
    """A column of any type, as it would be written in a CSV file."""
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Duration, pl.Object):
        spell = (lambda v: json.dumps(v, default=str)) if series.dtype.is_nested() else str
        return pl.Series([v if v is None else spell(v) for v in series.to_list()], dtype=pl.String)
    return series.cast(pl.String)
