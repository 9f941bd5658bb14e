"""What new rows are compared with: all that monitoring knows of a study."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data.dates import names_a_birth
from outsample.data.table import Kind
from outsample.findings.sketch import Sketch, group_size
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.measures.base import Measure
from outsample.measures.predictions import Predictions
from outsample.model.model import Model
from outsample.monitoring.distributions import COARSE_STEP, Distribution
from outsample.tasks import task_of
from outsample.tasks.goals import Goal

LEAST_SPREAD = 0.1  # of the target's own, for a model that predicts nearly the same for all


@dataclass(frozen=True, eq=False)
class Reference:
    model: Model
    sketch: Sketch
    held_out: Predictions
    assessment: Assessment
    measure: str
    goal: Goal | None
    rows: int  # that the study had
    also: Collection[Measure] = ()  # the study's measure, if it is not one of the usual
    time: str | None = None  # the column that the new rows are divided by
    baseline: Mapping[str, Estimate] = field(default_factory=dict)  # its row of the leaderboard
    beats_baseline: bool = True

    @cached_property
    def distributions(self) -> list[Distribution]:
        """Of the columns that can be checked."""
        columns, sketch = {each.name: each for each in self.model.schema.columns}, self.sketch
        return [
            Distribution.of(sketch, at, columns[name], self.group_size)
            for at, name in enumerate(sketch.columns)
            # A coarse sketch does not know how many new levels are to be expected.
            if not sketch.is_coarse or len(columns[name].levels) <= max(10, COARSE_STEP * self.rows)
        ]

    @cached_property
    def moving(self) -> set[str]:
        """The columns that are meant to move on with time. Only their gaps are checked."""
        schema = self.model.schema
        dates = (each.name for each in schema.columns if each.kind is Kind.DATE)
        dates = (name for name in dates if not names_a_birth(name))
        return {*dates, *filter(None, [schema.role_names.get("time"), self.time])}

    @cached_property
    def judged_on(self) -> Measure:
        """The study's measure or, if it was the user's own and is not at hand, the task's."""
        task = task_of(self.held_out)
        known = (each for each in (*self.also, *task.measures) if each.name == self.measure)
        return next(known, task.default_measure)

    @property
    def group_name(self) -> str | None:
        roles = self.model.schema.role_names
        return roles.get("group") or roles.get("query")

    @cached_property
    def group_size(self) -> float:
        units = self.held_out.units
        if self.sketch.is_coarse and self.group_name and units is not None:
            return group_size(units)
        return self.sketch.group_size

    @cached_property
    def outputs(self) -> Array:
        """Rows × outputs, by models that were fitted without those rows."""
        rows = self.held_out
        return np.asarray(rows.answers[:, None] if rows.scores is None else rows.scores, float)

    @cached_property
    def spread(self) -> float:
        """The standard deviation of those outputs, which is the unit of their movement."""
        rows = self.held_out
        if rows.classes:
            target = 1 - np.square(np.bincount(rows.truth) / len(rows)).sum()
        else:
            target = rows.truth.var()
        return math.sqrt(max(self.outputs.var(axis=0).sum(), LEAST_SPREAD**2 * target)) or 1.0
