"""Cells that lie far from all the others in their column."""

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.features import Features
from outsample.data.words import counted
from outsample.errors import listing
from outsample.finding import Finding
from outsample.findings.check import Overrides, noting
from outsample.findings.sentinels import CODES
from outsample.model.ranges import cell_text
from outsample.tasks import task_of
from outsample.views.steps.fences import Fences

MOST_NAMED = 4


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    cells, columns = _wild(dataset.features, dataset)
    if cells:
        message = (
            f"{counted(len(cells), 'cell')} {'lies' if len(cells) == 1 else 'lie'} far from the "
            f"rest of {'its' if len(cells) == 1 else 'their'} column: "
            f"{listing(cells, MOST_NAMED)}. Models read such a cell as a usual value. "
            "Correct any that is a mistake."
        )
        dataset = noting(dataset, Finding("wild_cell", message, columns))
    if not task_of(dataset.target).predicts_amounts:
        return dataset
    target = Features.from_numbers(dataset.y[:, None], (dataset.target.name,))
    cells, columns = _wild(target, dataset)
    if cells:
        message = (
            f"The target lies far from all its other values in {counted(len(cells), 'row')}: "
            f"{listing(cells, MOST_NAMED)}. That sways the fits and the estimate. Correct or "
            "remove a mistake; if it is real, --measure mae is steadier."
        )
        dataset = noting(dataset, Finding("wild_cell", message, columns, serious=True))
    return dataset


def _wild(features: Features, dataset: Dataset) -> tuple[list[str], tuple[str, ...]]:
    """Each wild cell in words, furthest first, and their columns. No-data codes are told apart."""
    fences, names = Fences.of(features), features.names
    coded = {name for each in dataset.findings if each.code == "sentinel" for name in each.columns}
    rows, places = fences.beyond(features.numbers)
    order = np.argsort(-_distances(features.numbers[rows, places], fences.ends[:, places]))
    cells, columns = [], []
    for row, place in zip(rows[order], places[order], strict=True):
        name = names.numbers[place]
        if (column := names.column_of(name)) in coded and features.numbers[row, place] in CODES:
            continue
        values = features.numbers[row, place], *fences.ends[:, place]
        cell, low, high = (cell_text(value, name, names) for value in values)
        usual = f"usually {low} to {high}"
        cells.append(f'"{column}" is {cell} in row {dataset.row_numbers[row]} ({usual})')
        columns.append(column)
    return cells, tuple(dict.fromkeys(columns))


@np.errstate(all="ignore")
def _distances(values: Array, ends: Array) -> Array:
    return np.asarray(np.abs(values - ends[0]) / (ends[1] - ends[0]))
