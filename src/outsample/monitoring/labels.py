"""The real outcomes of new rows, where the table has any."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.loading import read_labelled
from outsample.data.options import ReadOptions
from outsample.data.table import Table
from outsample.data.target import Outcomes, Target, read_outcomes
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
        model = self.reference.model
        if not self._known[rows].any():
            reason = self._outcomes and next(iter(self._outcomes.findings), None)
            return _unusable(model.target, reason.message) if reason else None
        roles_only = replace(model.schema, columns=(), sparse_width=0, by_names=())
        raw = replace(self.raw.take(rows), sparse=None, findings=())
        try:
            dataset = read_labelled(roles_only, raw, self.options)
            truth = task_of(dataset.target).truth(dataset, self.reference.held_out.costs)
        except InputError as error:
            return _unusable(model.target, error.problem)
        scored = self.raw.row_numbers.searchsorted(dataset.row_numbers)
        outputs = self._outputs[np.flatnonzero(self._known).searchsorted(scored)]
        predictions = pooled([model.ensemble], [outputs], truth)
        return Labelled(dataset.target, predictions, scored, dataset.findings)

    @cached_property
    def _outcomes(self) -> Outcomes | None:
        model = self.reference.model
        cells = model.schema.find(model.target.name, self.raw)
        return None if cells is None else read_outcomes(model.target, cells, self.options)

    @cached_property
    def _known(self) -> Array:
        return np.zeros(len(self.raw), bool) if self._outcomes is None else self._outcomes.known

    @cached_property
    def _outputs(self) -> Array:
        return self.reference.model.scores(self.table.take(np.flatnonzero(self._known)))


def _unusable(target: Target, reason: str) -> Finding:
    return Finding("unusable_labels", f"The labels give no real score: {reason}", (target.name,))
