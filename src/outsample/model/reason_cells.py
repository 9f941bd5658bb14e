"""Reasons as `outsample predict` writes them, such as `income = 12,000 (+0.08)`."""

import math
from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind, Table
from outsample.model.columns import MISSING, spelled
from outsample.numerals import number, signed

LONGEST = 60  # characters of a cell
NO_EFFECT = 1e-12  # of the size of a row's figures, which is rounding error


def reason_columns(
    names: Sequence[str],
    cells: Sequence[Sequence[str] | None],
    base: Array,
    values: Array,
    count: int,
) -> dict[str, Array]:
    """`reason_1` and so on: each row's largest values, whichever way they point.

    A column with no effect is no reason, so a row's last cells may be empty.
    """
    sizes = np.maximum(np.abs(base), np.abs(values).max(axis=1, initial=0)).tolist()
    leading = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :count]
    columns = {}
    for rank, places in enumerate(leading.T.tolist(), 1):
        amounts = values[np.arange(len(values)), places].tolist()
        said = [
            reason(names[at], column[row] if (column := cells[at]) else None, amount, sizes[row])
            if abs(amount) > NO_EFFECT * sizes[row]
            else ""
            for row, (at, amount) in enumerate(zip(places, amounts, strict=True))
        ]
        columns[f"reason_{rank}"] = np.array(said, object)
    return columns


def reason(name: str, cell: str | None, amount: float, beside: float | None = None) -> str:
    """To three significant figures. The sparse block has no cell to show.

    >>> reason("income", "12,000", 0.08), reason("area", "large", -12345.6)
    ('income = 12,000 (+0.08)', 'area = large (-12,346)')
    """
    size = signed(number(amount, 3, beside))
    return f"{name} ({size})" if cell is None else f"{name} = {cell} ({size})"


def shown_cells(schema: Schema, raw: RawTable, table: Table) -> list[list[str] | None]:
    """For each column that has reasons. Cells are as they were typed, but for bare numbers."""
    raw = schema.named(raw)
    shown: list[list[str] | None] = []
    for column, values in zip(table.columns, table.values, strict=True):
        if not column.is_feature:
            continue
        if _is_bare(column):
            shown.append([cell_number(value) for value in values.tolist()])
        elif (cells := schema.find(column.name, raw)) is None:  # the model has kept them
            shown.append([_shortened(spelled(column, value)) for value in values.tolist()])
        else:
            shown.append([_shortened(cell) for cell in cells.text().to_list()])
    return shown + [None] * ((table.sparse is not None) + (table.nodes is not None))


def cell_number(value: float) -> str:
    """A cell that was a bare number.

    >>> cell_number(1995.0), cell_number(12000.57), cell_number(float("nan"))
    ('1995', '12,000.57', '(missing)')
    """
    return MISSING if math.isnan(value) else number(value, 7)


def _is_bare(column: Column) -> bool:
    plain = column.notation in ("", "plain") and column.decimal == "."
    return column.kind is Kind.NUMBER and plain and not (column.unit or column.currency)


def _shortened(cell: str | None) -> str:
    text = " ".join((cell or "").split()) or MISSING
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"
