"""The model that a study saves."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import read_labelled
from outsample.data.features import Features
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.data.schema import Schema
from outsample.data.table import Table
from outsample.data.target import Target
from outsample.errors import InputError
from outsample.finding import Finding, warn_of
from outsample.learners.base import Fitted
from outsample.learners.printing import Printout
from outsample.learners.settings import Setting, describe
from outsample.learners.steps import unwrap
from outsample.model.ensemble import Ensemble
from outsample.model.printing import printout
from outsample.model.ranges import TrainingRanges
from outsample.storage.layouts import parts_must_agree
from outsample.storage.values import storable
from outsample.tasks import task_of
from outsample.tasks.calibration import Calibration
from outsample.views.rows import Rows

BATCH_ROWS = 50_000  # predicted at once, which bounds the memory of every learner's view


@storable("model_member")
@dataclass(frozen=True)
class Member:
    """One fitted learner. A model has several only if it is a blend."""

    learner: str
    settings: Setting
    fitted: Fitted
    calibration: Calibration


@storable("model")
@dataclass(frozen=True, repr=False)
class Model:
    """Predicts for new rows, which are read as the training table was.

    `rows` is a path, a frame, an Arrow table or an array. Columns are matched by name.
    """

    schema: Schema
    members: tuple[Member, ...]
    ensemble: Ensemble
    radius: float | None = None  # of the 95% prediction interval, for regression
    target_range: tuple[float, float] = (-math.inf, math.inf)  # which that interval keeps within
    ranges: TrainingRanges | None = None

    def __repr__(self) -> str:
        members = "; ".join(f"{m.learner}({describe(m.settings)})" for m in self.members)
        return f"Model({members})"

    @property
    def target(self) -> Target:
        assert self.schema.target is not None
        return self.schema.target

    @property
    def classes_(self) -> Array:
        """The labels, in the order of the columns of `predict_proba`."""
        return self.target.classes

    def predict(self, rows: Source, options: ReadOptions = AS_FOUND) -> Array:
        """A label, a number, or a score to rank by, for each row."""
        task, outputs = task_of(self.target), self._read_and_score(rows, options)
        return task.labelled(task.answers(outputs, self.ensemble.decision), self.target)

    def predict_proba(self, rows: Source, options: ReadOptions = AS_FOUND) -> Array:
        """Calibrated probabilities, rows × classes."""
        if not self.target.labels:
            raise InputError("this model predicts numbers, not probabilities.", "Use predict.")
        return self._read_and_score(rows, options)

    def predict_interval(self, rows: Source, options: ReadOptions = AS_FOUND) -> Array:
        """Rows × 2: limits that hold the true value of 95% of new rows."""
        if self.radius is None:
            raise InputError(
                "this model has no prediction interval.",
                "That takes a regression with at least 19 held-out rows.",
            )
        return self._limits(self._read_and_score(rows, options))

    def with_examples(self, rows: Source, target: Any = None) -> "Model":
        """A kNN model that also knows these labelled rows. Nothing is refitted."""
        inner, _ = unwrap(self.members[0].fitted, self.schema.feature_names())
        if len(self.members) > 1 or not hasattr(inner, "with_examples"):
            raise InputError("only a kNN model takes new examples.", 'Use choose="knn".')
        new = read_labelled(self.schema, rows, target=target)
        if unseen := new.target.labels[len(self.target.labels) :]:
            raise InputError(
                f'the model has no class "{unseen[0]}".', "Run a new study to add one."
            )
        fitted: Any = self.members[0].fitted
        member = replace(self.members[0], fitted=fitted.with_examples(new.features, new.y))
        return replace(self, members=(member,))

    def rules(self) -> str:
        """The whole of a readable model as text, from which its predictions can be worked out."""
        if len(self.members) > 1 or (printed := self.printout()) is None:
            raise InputError(
                "this model cannot be written out.",
                "Choose one that can, such as --choose cart or --choose lasso.",
            )
        return str(printed)

    @parts_must_agree()
    def printout(self) -> Printout | None:
        """The first member in words and figures, if it has such a form."""
        member = self.members[0]
        return printout(member.fitted, self.schema, member.calibration, self.ensemble.decision)

    def scores(self, table: Table) -> Array:
        """Calibrated outputs for a table that the schema has read."""
        return self._in_batches(table.features())

    def findings(self, table: Table) -> tuple[Finding, ...]:
        """What reading the table found, and how its rows differ from any in training."""
        return self._findings(table, table.features())

    @parts_must_agree()
    def outputs(self, table: Table) -> dict[str, Array]:
        """The columns that `outsample predict` adds."""
        scores = self.scores(table)
        columns = task_of(self.target).columns(scores, self.ensemble.decision, self.target)
        if self.radius is None:
            return columns
        low, high = self._limits(scores).T
        return {**columns, "predicted_low": low, "predicted_high": high}

    @parts_must_agree()
    def scores_of(self, features: Features) -> Array:
        """Calibrated outputs for one batch of features."""
        rows = Rows(features)
        raw = ((member, member.fitted.predict(rows)[0].astype(float)) for member in self.members)
        return self.ensemble.combine({m.learner: m.calibration.apply(scores) for m, scores in raw})

    def _read_and_score(self, rows: Source, options: ReadOptions) -> Array:
        table = self.schema.read(rows, options)
        features = table.features()
        warn_of(self._findings(table, features))
        return self._in_batches(features)

    def _findings(self, table: Table, features: Features) -> tuple[Finding, ...]:
        return (*table.findings, *(self.ranges.findings(features, table) if self.ranges else ()))

    def _limits(self, scores: Array) -> Array:
        assert self.radius is not None
        return np.asarray(np.clip(scores + np.array([-1, 1]) * self.radius, *self.target_range))

    def _in_batches(self, features: Features) -> Array:
        if 0 < len(features) <= BATCH_ROWS:
            return self.scores_of(features)
        starts = range(0, len(features), BATCH_ROWS)
        batches = (np.arange(start, min(start + BATCH_ROWS, len(features))) for start in starts)
        nothing = np.empty((0, len(self.target.labels) or 1))
        return np.concatenate([nothing, *(self.scores_of(features.take(rows)) for rows in batches)])
