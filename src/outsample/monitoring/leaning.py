"""How far the model's predictions move with a column. No label is read."""

from collections.abc import Mapping, Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Table
from outsample.model.model import Model

MOST_ROWS, FEWEST_ROWS = 200, 8
MOST_CELLS = 8_000_000  # in all the altered copies


def rows_for(alterations: int, width: int) -> int:
    """How many rows to measure on."""
    return int(np.clip(MOST_CELLS // ((alterations + 1) * width), FEWEST_ROWS, MOST_ROWS))


def movements(model: Model, rows: Table, alterations: Sequence[Mapping[int, Array]]) -> Array:
    """The root mean square change in the outputs, for each set of other values by position."""
    size = len(rows)
    copies = rows.take(np.tile(np.arange(size), len(alterations) + 1))
    for copy, columns in enumerate(alterations, 1):
        for position, values in columns.items():
            copies.values[position][copy * size : (copy + 1) * size] = values
    outputs = model.scores(copies).reshape(len(alterations) + 1, size, -1)
    return np.asarray(np.sqrt(np.square(outputs[1:] - outputs[0]).sum(axis=2).mean(axis=1)))
