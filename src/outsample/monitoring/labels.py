"""The real outcomes of new rows, where the table has any."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.dataset import read_labelled
from outsample.data.options import ReadOptions
from outsample.data.table import Table
from outsample.data.target import Target, read_outcomes
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.measures.predictions import Predictions
from outsample.model.ensemble import pooled
from outsample.monitoring.reference import Reference
from outsample.tasks import task_of


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows that have a label, with the model's predictions."""

    target: Target  # with any class that training never saw
    predictions: Predictions
    rows: Array  # positions in the table
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Labels:
    reference: Reference
    raw: RawTable
    table: Table
    options: ReadOptions

    def among(self, rows: Array) -> Labelled | Finding | None:
        """A finding says why labels that are there cannot be used, as when it is too early.

        Each set of rows is read by itself, so that it has censoring weights of its own.
        """
        if not self._known[rows].any():
            return None
        model = self.reference.model
        roles_only = replace(model.schema, columns=(), sparse_width=0, by_names=())
        raw = replace(self.raw.take(rows), sparse=None, findings=())
        try:
            dataset = read_labelled(roles_only, raw, self.options)
            truth = task_of(dataset.target).truth(dataset, self.reference.held_out.costs)
        except InputError as error:
            message = f"The labels give no real score: {error.problem}"
            return Finding("unusable_labels", message, (model.target.name,))
        scored = self.raw.row_numbers.searchsorted(dataset.row_numbers)
        outputs = self._outputs[np.flatnonzero(self._known).searchsorted(scored)]
        predictions = pooled([model.ensemble], [outputs], truth)
        return Labelled(dataset.target, predictions, scored, dataset.findings)

    @cached_property
    def _known(self) -> Array:
        model = self.reference.model
        if (cells := model.schema.find(model.target.name, self.raw)) is None:
            return np.zeros(len(self.raw), bool)
        return read_outcomes(model.target, cells, self.options).known

    @cached_property
    def _outputs(self) -> Array:
        return self.reference.model.scores(self.table.take(np.flatnonzero(self._known)))
