"""How a table was read, column by column."""

from dataclasses import asdict
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import counts_by_code
from outsample.data.table import Column, Kind, Table

_COMMONEST = 10


def summarise(table: Table) -> dict[str, Any]:
    """The document that `outsample inspect --json` prints."""
    columns = []
    for place, column in enumerate(table.columns):
        missing = table.missing(place)
        values = table.values[place][~missing]
        facts = {"name": column.name, "kind": str(column.kind), "missing": int(missing.sum())}
        columns.append(facts | _describe(column, values))
    return {
        "rows": len(table),
        "columns": columns,
        "sparse_columns": 0 if table.sparse is None else table.sparse.shape[1],
        "findings": [asdict(finding) for finding in table.findings],
    }


def _describe(column: Column, values: Array) -> dict[str, Any]:
    if not len(values):
        return {"distinct": 0}
    if values.dtype.hasobject:
        return {"distinct": len(set(values))}
    if values.dtype.kind == "i":
        counts = counts_by_code(values, len(column.levels))
        commonest = np.argsort(-counts, kind="stable")[:_COMMONEST]
        levels = {column.levels[code]: int(counts[code]) for code in commonest}
        return {"distinct": len(column.levels), "commonest": levels}
    ordered = np.sort(values)
    marks = ordered[[0, (len(ordered) - 1) // 2, -1]]
    if column.kind is Kind.DATE:
        moments = np.round(marks * 86_400).astype("datetime64[s]")
        marks = np.datetime_as_string(moments, unit="s" if column.timed else "D")
    distinct = 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))
    return {"distinct": distinct} | dict(zip(("min", "median", "max"), marks.tolist(), strict=True))
