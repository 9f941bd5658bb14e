"""What explaining knows of a study, and may spend. Prices come from `cost`, not the clock."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.engine.jobs import Job, JobData
from outsample.engine.workers import Workers
from outsample.learners.base import Shape
from outsample.learners.steps import shape_for
from outsample.measures.predictions import Predictions
from outsample.model.ensemble import pooled
from outsample.model.model import Model
from outsample.model.specification import Selection
from outsample.sampling.resampling import FINAL, Resampling
from outsample.tasks.objective import Objective

LEAST_SECONDS = 0.5  # of one core
SHARE = 0.04  # of the study's fitting
PREDICTING = 0.2  # the part of a learner's cost that is taken to be its predictions
CELL_SECONDS = 1e-8  # of copying and encoding one feature of one row


@dataclass(frozen=True)
class Context:
    """Wherever `at` is asked for, it is an outer fold's position or `FINAL`."""

    dataset: Dataset
    resampling: Resampling
    objective: Objective
    shape: Shape
    selections: Mapping[int, Selection]
    workers: Workers
    seed: int
    study_seconds: float
    reporting: bool = True  # otherwise only what the terminal shows is wanted

    @property
    def final(self) -> Selection:
        return self.selections[FINAL]

    @property
    def data(self) -> JobData:
        return self.workers.data

    @property
    def allowance(self) -> float:
        """Seconds of one core for each of refitting and predicting."""
        return max(LEAST_SECONDS, SHARE * self.study_seconds)

    def fit(self, at: int, name: str, rows: Array | None = None) -> Model:
        """A learner or the blend as that selection tuned it, on these rows or on all."""
        rows = np.arange(len(self.dataset)) if rows is None else rows
        return self.selections[at].fit(name, rows, self.dataset.schema, self.workers)

    def job(self, at: int, name: str, rows: Array, test: Array | None = None) -> Job:
        """The same for one learner, as work to be done."""
        return self.selections[at].members[name].job(rows, self.data, test)

    def pooled(
        self, folds: Sequence[int], name: str, outputs: Sequence[Array], truth: Predictions
    ) -> Predictions:
        return pooled([self.selections[at].ensemble(name) for at in folds], outputs, truth)

    def fitting_seconds(self, at: int, rows: int) -> float:
        """To fit the winner, as that selection tuned it, on up to this many rows."""
        return sum(seconds for seconds, _ in self._fits(at, rows))

    def predicting_seconds(self, at: int, rows: int) -> float:
        """For that model to predict one row. A cost covers a quarter as many as it fits."""
        by_member = (PREDICTING * seconds / (used / 4) for seconds, used in self._fits(at, rows))
        cells = self.shape.width + 4 * self.shape.nonzeros * self.shape.sparse
        return CELL_SECONDS * cells + sum(by_member)

    def _fits(self, at: int, rows: int) -> Iterator[tuple[float, int]]:
        for spec in self.selections[at].members_of(self.final.winner):
            used = min(rows, spec.most_rows or rows)
            shape = replace(shape_for(spec.learner, self.shape), rows=used)
            yield spec.learner.cost(shape, spec.path).seconds, used
