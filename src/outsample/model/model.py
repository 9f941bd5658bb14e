"""The model that a study saves."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.links.rows import LinkedRows
from outsample.data.loading import read_labelled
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
from outsample.learners.steps import readable_sizes, unwrap
from outsample.model.background import Background
from outsample.model.columns import Placed, columns_of
from outsample.model.conformal import LEVEL, checked_level
from outsample.model.ensemble import Ensemble
from outsample.model.exact_reasons import is_a_sum, shapley_of_a_sum
from outsample.model.intervals import FEWEST_ROWS, Intervals
from outsample.model.printing import printout
from outsample.model.ranges import TrainingRanges
from outsample.model.reasons import Reasons, shapley_values, with_control_variate
from outsample.model.sets import Sets, listed
from outsample.storage.layouts import parts_must_agree
from outsample.storage.values import storable
from outsample.tasks import task_of
from outsample.tasks.calibration import Calibration
from outsample.views.rows import Rows
from outsample.views.standard import flag_count

BATCH_ROWS = 50_000  # predicted at once, which bounds the memory of every learner's view
BATCH_CELLS = 10_000_000  # the same for a wide table
_EARLIER = "this study is from an earlier release, and"


@storable("model_member")
@dataclass(frozen=True)
class Member:
    """One fitted learner. A model has several only if it is a blend."""

    learner: str
    settings: Setting
    fitted: Fitted
    calibration: Calibration

    @property
    def predicts_slowly(self) -> bool:
        inner = getattr(self.fitted, "inner", self.fitted)
        return bool(getattr(inner, "predicts_slowly", False))


@storable("model")
@dataclass(frozen=True, repr=False)
class Model:
    """Predicts for new rows, which are read as the training table was.

    `rows` is a path, a frame, an Arrow table or an array. Columns are matched by name.
    After a study with links, rows are found in its graph by id, and `links` joins new ones to it.
    """

    schema: Schema
    members: tuple[Member, ...]
    ensemble: Ensemble
    radius: float | None = None  # of every row's 95% interval, in a study from before `intervals`
    target_range: tuple[float, float] = (-math.inf, math.inf)  # which an interval keeps within
    ranges: TrainingRanges | None = None
    intervals: Intervals | None = None
    sets: Sets | None = None
    background: Background | None = None
    linked: LinkedRows | None = None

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

    def predict(
        self, rows: Source, options: ReadOptions = AS_FOUND, *, links: Source | None = None
    ) -> Array:
        """A label, a number, or a score to rank by, for each row."""
        task, outputs = task_of(self.target), self._read_and_score(rows, options, links)
        return task.labelled(task.answers(outputs, self.ensemble.decision), self.target)

    def predict_proba(
        self, rows: Source, options: ReadOptions = AS_FOUND, *, links: Source | None = None
    ) -> Array:
        """Calibrated probabilities, rows × classes."""
        if not self.target.labels:
            raise InputError("this model predicts numbers, not probabilities.", "Use predict.")
        return self._read_and_score(rows, options, links)

    def predict_interval(
        self,
        rows: Source,
        options: ReadOptions | float = AS_FOUND,
        level: float = LEVEL,
        *,
        links: Source | None = None,
    ) -> Array:
        """Rows × 2: limits that hold the true value of this share of new rows.

        The level may also come second, as in `predict_interval(rows, 0.9)`.
        """
        if not isinstance(options, ReadOptions):
            return self.predict_interval(rows, level=options, links=links)
        _, features = self.with_links(links, options)._read(rows, options)
        return self.limits(features, self._in_batches(features), level)

    def predict_set(
        self,
        rows: Source,
        level: float = LEVEL,
        options: ReadOptions = AS_FOUND,
        *,
        links: Source | None = None,
    ) -> list[list[Any]]:
        """A list of labels for each row, which holds the true class of this share of new rows."""
        scores = self._read_and_score(rows, options, links)
        return listed(self.in_set(scores, level), self.classes_)

    def explain(
        self,
        rows: Source,
        options: ReadOptions = AS_FOUND,
        *,
        links: Source | None = None,
        background: Source | None = None,
        threads: int | None = None,
    ) -> Reasons:
        """How much each column moves each row's prediction from that of typical training rows.

        These are Shapley values. A `background` table is compared with in place of those rows.
        """
        model = self.with_links(links, options)
        model = model if background is None else model.with_background(background, options)
        return model.reasons(model._read(rows, options)[0], threads)

    def with_links(self, links: Source | None, options: ReadOptions = AS_FOUND) -> "Model":
        """The same model, which also knows how these links join new rows to its graph."""
        if links is None:
            return self
        if self.linked is None:
            hint = "Leave out --links, or run the study again with --links and --id."
            raise InputError("this model was trained without links, so it cannot use any.", hint)
        return replace(self, linked=self.linked.with_links(links, options))

    def with_background(self, rows: Source, options: ReadOptions = AS_FOUND) -> "Model":
        """The same model, whose reasons compare a row with typical ones of these."""
        features = self.read(rows, options).features()
        return replace(self, background=Background.of(features, None, self.scores_of))

    def with_encoder(self, name: str | os.PathLike[str]) -> "Model":
        """The same model, finding its encoder in this folder. Other weights are refused."""
        from outsample.data.embeddings import relocated

        columns = relocated(self.schema.columns, [os.fspath(name)])
        return replace(self, schema=replace(self.schema, columns=columns))

    def with_examples(self, rows: Source, target: Any = None) -> "Model":
        """A kNN model that also knows these labelled rows. Nothing is refitted."""
        inner, _ = unwrap(self.members[0].fitted, self.schema.feature_names())
        if len(self.members) > 1 or not hasattr(inner, "with_examples"):
            raise InputError("only a kNN model takes new examples.", 'Use choose="knn".')
        new = read_labelled(self.schema, rows, target=target, linked=self.linked)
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
            name = "a blend" if len(self.members) > 1 else self.members[0].learner
            raise InputError(
                f"this model, {name}, cannot be written out.",
                "--choose readable saves the best that can.",
            )
        return str(printed)

    @property
    def readable_size(self) -> float:
        """Infinite, unless it is one model that prints in the table's own units."""
        sizes = readable_sizes(self.members[0].fitted, self.schema.feature_names())
        return math.inf if sizes is None or len(self.members) > 1 else float(sizes[0])

    @parts_must_agree()
    def printout(self) -> Printout | None:
        """The first member in words and figures, if it has such a form."""
        member = self.members[0]
        return printout(member.fitted, self.schema, member.calibration, self.ensemble.decision)

    def read(self, rows: Source, options: ReadOptions = AS_FOUND) -> Table:
        """New rows, as the training table was read."""
        if self.linked is None:
            return self.schema.read(rows, options)
        return self.linked.read(self.schema, rows, options)

    def scores(self, table: Table) -> Array:
        """Calibrated outputs for a table that the schema has read."""
        return self._in_batches(table.features())

    def findings(self, table: Table) -> tuple[Finding, ...]:
        """What reading the table found, and how its rows differ from any in training."""
        return self._findings(table, table.features())

    @parts_must_agree()
    def outputs(self, table: Table, level: float | None = None) -> dict[str, Array]:
        """The columns that `outsample predict` adds. Classes get sets only if a level is given."""
        return self.outputs_of(table.features(), level)

    def outputs_of(self, features: Features, level: float | None = None) -> dict[str, Array]:
        scores, target = self._in_batches(features), self.target
        columns = task_of(target).columns(scores, self.ensemble.decision, target)
        if level is not None and target.labels:
            sets = listed(self.in_set(scores, level), np.array(target.labels, object))
            return {**columns, "predicted_set": np.fromiter(sets, object, len(sets))}
        if level is None and self.intervals is None and self.radius is None:
            return columns
        low, high = self.limits(features, scores, LEVEL if level is None else level).T
        return {**columns, "predicted_low": low, "predicted_high": high}

    @parts_must_agree()
    def limits(self, features: Features, scores: Array, level: float) -> Array:
        """Rows × 2: the prediction interval around these rows' outputs."""
        level = checked_level(level)
        if self.intervals is not None:
            limits = self.intervals.limits(features, scores[:, 0], level)
        elif self.radius is None:
            hint = f"That takes a regression with at least {FEWEST_ROWS} held-out rows."
            hint = "For classes, use predict_set." if self.target.labels else hint
            raise InputError("this model has no prediction interval.", hint)
        elif level == LEVEL:
            limits = scores + np.array([-1, 1]) * self.radius
        else:
            raise InputError(f"{_EARLIER} has only 95% limits.", "Run it again for any level.")
        return limits.clip(*self.target_range)

    @parts_must_agree()
    def in_set(self, scores: Array, level: float) -> Array:
        """Rows × classes: which are in the prediction set, for these probabilities."""
        level = checked_level(level)
        if not self.target.labels:
            raise InputError("this model predicts numbers, not classes.", "Use predict_interval.")
        if self.sets is None:
            raise InputError(f"{_EARLIER} has no prediction sets.", "Run it again to get them.")
        return self.sets.members(scores, self.ensemble.decision.apply(scores), level)

    @parts_must_agree()
    def reasons(self, table: Table, threads: int | None = None) -> Reasons:
        """`explain`, for a table that the schema has read."""
        columns = columns_of(table)
        found = self.shapley(table.features(), [[column] for column in columns], threads)
        return Reasons.of([column.name for column in columns], *found, self.target)

    def shapley(
        self, features: Features, players: Sequence[Sequence[Placed]], threads: int | None
    ) -> tuple[Array, Array]:
        """The background's mean outputs, and rows × players × outputs."""
        if self.background is None:
            raise InputError(
                f"{_EARLIER} kept no typical rows for reasons to compare with.",
                "Give its training table as --background (background= in Python), or run it again.",
            )
        task = features, players, self.background, threads
        first, *others = self.members
        if not others and first.calibration.bias is None and is_a_sum(first.fitted, len(players)):
            return shapley_of_a_sum(self.scores_of, first.fitted, *task)
        fast = tuple(member for member in self.members if not member.predicts_slowly)
        if len(fast) in (0, len(self.members)):
            return shapley_values(self.scores_of, *task)
        rough = replace(self, members=fast, ensemble=self.ensemble.of(m.learner for m in fast))
        return with_control_variate(self.scores_of, rough.scores_of, *task)

    @parts_must_agree()
    def scores_of(self, features: Features) -> Array:
        """Calibrated outputs for one batch of features."""
        rows = Rows(features)
        raw = ((member, member.fitted.predict(rows)[0].astype(float)) for member in self.members)
        return self.ensemble.combine({m.learner: m.calibration.apply(scores) for m, scores in raw})

    def _read(self, rows: Source, options: ReadOptions) -> tuple[Table, Features]:
        table = self.read(rows, options)
        features = table.features()
        warn_of(self._findings(table, features))
        return table, features

    def _read_and_score(self, rows: Source, options: ReadOptions, links: Source | None) -> Array:
        return self._in_batches(self.with_links(links, options)._read(rows, options)[1])

    def _findings(self, table: Table, features: Features) -> tuple[Finding, ...]:
        return (*table.findings, *(self.ranges.findings(features, table) if self.ranges else ()))

    def _in_batches(self, features: Features) -> Array:
        width = features.numbers.shape[1] + flag_count(features.names) + features.nonzeros
        size = min(BATCH_ROWS, int(BATCH_CELLS / (width + 1)) + 1)
        if 0 < len(features) <= size:
            return self.scores_of(features)
        starts = range(0, len(features), size)
        batches = (np.arange(start, min(start + size, len(features))) for start in starts)
        nothing = np.empty((0, len(self.target.labels) or 1))
        return np.concatenate([nothing, *(self.scores_of(features.take(rows)) for rows in batches)])
