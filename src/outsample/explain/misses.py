"""The held-out rows that were predicted worst, which often turn out to be mislabelled."""

from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.explain.explanation import Miss
from outsample.inference.estimates import Evidence
from outsample.measures.predictions import Predictions
from outsample.model.columns import spelled
from outsample.numerals import number
from outsample.tasks import task_of

ROWS = 10
COLUMNS = 5


def misses(dataset: Dataset, evidence: Evidence, leading: Sequence[str]) -> tuple[Miss, ...]:
    """With their cells in the leading columns."""
    table = dataset.table
    assert evidence.rows is not None
    places = {name: place for place, name in enumerate(table.names)}
    shown = [places[name] for name in leading if name in places][:COLUMNS]

    def cells(row: int) -> dict[str, str]:
        values = ((table.columns[at], table.values[at].item(row)) for at in shown)
        return {column.name: spelled(column, value) for column, value in values}

    worst = worst_rows(evidence.nested, dataset.target.labels)
    rows = evidence.rows[list(worst)].tolist()
    return tuple(
        Miss(int(dataset.row_numbers[row]), *said, cells(row), thumbnail(table, row))
        for row, said in zip(rows, worst.values(), strict=True)
    )


def thumbnail(table: Table, row: int) -> bytes:
    """Of the row's first picture, if it has one."""
    for column, cells in zip(table.columns, table.values, strict=True):
        if column.kind is Kind.IMAGE and cells[row]:
            from outsample.encoders import pictures

            return pictures.thumbnail(cells[row])
    return b""


def worst_rows(rows: Predictions, labels: Sequence[str]) -> dict[int, tuple[str, str, float]]:
    """By position, the worst first: the truth, the prediction and `Miss.amount`."""
    predicted, amounts, badness = task_of(rows).misses(rows)

    def said(values: Array, at: int) -> str:
        return labels[values[at]] if labels else number(values[at])

    worst = np.argsort(-badness, kind="stable")[:ROWS]
    return {
        at: (said(rows.truth, at), said(predicted, at), float(amounts[at]))
        for at in worst[badness[worst] > 0].tolist()
    }
