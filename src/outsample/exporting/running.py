"""Running an export where it is meant to run: in ONNX Runtime, or in an embedded database."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.table import Column, Kind, Table
from outsample.exporting.sql.dialects import DUCKDB, SQLITE, Dialect

UNSEEN = "a level that training never saw"
ROWS_AT_ONCE = 100  # for ONNX, where each may be measured against every training row
SQL_TYPES = {Kind.NUMBER: "DOUBLE PRECISION", Kind.DATE: "TIMESTAMP", Kind.CATEGORY: "TEXT"}


class Returned(NamedTuple):
    """What an export gave for some rows."""

    outputs: Array  # rows × classes, or rows × 1
    predicted: Sequence[Any]


def in_onnx_runtime(model: bytes, table: Table) -> Returned:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    cells = onnx_inputs(table)
    batches = [
        session.run(None, {name: each[rows] for name, each in cells.items()})
        for rows in slices(len(table), ROWS_AT_ONCE)
    ]
    results = [np.concatenate(parts) for parts in zip(*batches, strict=True)]
    return Returned(results[-1].reshape(len(table), -1), results[0].tolist())


def onnx_inputs(table: Table) -> dict[str, Array]:
    inputs = {}
    for column, cells in _features(table):
        typed = _spelled(column, cells, "") if column.kind is Kind.CATEGORY else cells
        inputs[column.name] = typed[:, None]
    return inputs


def key_for(columns: Sequence[Column]) -> str:
    """A name that no column has."""
    names = {column.name.lower() for column in columns}
    return next(name for n in range(len(names) + 1) if (name := f"row_{n}") not in names)


def in_embedded_database(query: str, dialect: Dialect, table: Table, key: str) -> Returned:
    """The query reads "rows" and passes `key` through."""
    if dialect is SQLITE:
        connection: Any = sqlite3.connect(":memory:")
    else:
        import duckdb

        connection = duckdb.connect(config={"threads": 1, "enable_external_access": False})
    with closing(connection):
        return in_database(connection, query, table, key)


def in_database(connection: Any, query: str, table: Table, key: str) -> Returned:
    """On a connection that has no table called "rows" yet."""
    # A wide table would not fit, though the few columns that the query reads do.
    read = [each for each in _features(table) if DUCKDB.identifier(each[0].name) in query]
    columns = {key: "INTEGER"} | {column.name: SQL_TYPES[column.kind] for column, _ in read}
    declared = ", ".join(f"{DUCKDB.identifier(name)} {kind}" for name, kind in columns.items())
    connection.execute(f'CREATE TEMPORARY TABLE "rows" ({declared})')
    cells = [_literals(*each) for each in read]
    rows = (f"({', '.join(row)})" for row in zip(map(str, range(len(table))), *cells, strict=True))
    connection.execute(f'INSERT INTO "rows" VALUES {", ".join(rows)}')
    found = sorted(connection.execute(query).fetchall(), key=lambda row: int(row[0]))
    return Returned(
        np.array([row[2:] or row[1:] for row in found], float), [row[1] for row in found]
    )


def _spelled(column: Column, codes: Array, gap: str | None) -> Array:
    """Of the rows without a level, every other one is a gap, and the rest are unseen."""
    unknown = -1 - np.arange(len(codes)) % 2
    return np.array([*column.levels, UNSEEN, gap], object)[np.where(codes < 0, unknown, codes)]


def _features(table: Table) -> list[tuple[Column, Array]]:
    return [each for each in zip(table.columns, table.values, strict=True) if each[0].is_feature]


def _literals(column: Column, cells: Array) -> list[str]:
    if column.kind is Kind.CATEGORY:
        spelled = _spelled(column, cells, None)
        texts = {text: "NULL" if text is None else DUCKDB.text(text) for text in set(spelled)}
        return [texts[text] for text in spelled]
    spell = _timestamp if column.kind is Kind.DATE else "{:.16e}".format
    return ["NULL" if np.isnan(cell) else spell(cell) for cell in cells.tolist()]


def _timestamp(days: float) -> str:
    return f"'{datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400, 3))}'"
