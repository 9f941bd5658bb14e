"""Predictions beside the truth, as the plots of a study, a test and a scoreboard take them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.target import Target
from outsample.inference.assessment import Assessment
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps
from outsample.report.plots.marks import (
    series,
)
from outsample.report.plots.panel import (
    COLOURS,
    FAINT,
    Line,
)
from outsample.report.text import short
from outsample.study.result import Result

if TYPE_CHECKING:
    from outsample.scoring.scoreboard import Scoreboard

MOST_CURVES = 30  # of the commonest classes
NAMED_OF_MANY = 3
POINTS = 200  # of a curve


@dataclass(frozen=True, eq=False)
class Curve:
    """The weight of positive and negative rows above each threshold, from the highest down."""

    name: str
    found: Array
    alarms: Array
    rows: Predictions
    code: int  # of the class

    @classmethod
    def of(
        cls, name: str, rows: Predictions, code: int, part: Array | slice = slice(None)
    ) -> "Curve":
        weights = None if rows.weights is None else rows.weights[part]
        steps = Steps.of(rows.truth[part] == code, rows.class_scores[part, code], weights)
        found, alarms = steps.positives.cumsum(), steps.negatives.cumsum()
        if len(found) > POINTS:
            travelled = found / (found[-1] or 1) + alarms / (alarms[-1] or 1)
            kept = np.unique(travelled.searchsorted(np.linspace(0, travelled[-1], POINTS)))
            found, alarms = found[kept], alarms[kept]
        return cls(name, found, alarms, rows, code)

    @property
    def recall(self) -> Array:
        return np.asarray(self.found / self.found[-1])

    @property
    def precision(self) -> Array:
        return np.asarray(self.found / (self.found + self.alarms))

    @property
    def prevalence(self) -> float:
        return float(self.precision[-1])


@dataclass(frozen=True, eq=False)
class Judged:
    """One or more models' predictions for the same rows, and what was measured of them."""

    target: Target
    models: Mapping[str, Predictions]
    assessments: Mapping[str, Assessment]

    @classmethod
    def one(cls, target: Target, rows: Predictions, assessment: Assessment) -> "Judged":
        return cls(target, {"": rows}, {"": assessment})

    @classmethod
    def of_study(cls, result: Result) -> "Judged":
        """The rows behind the estimate."""
        rows = result.held_out if result.tested is None else result.tested
        return cls.one(result.target, rows, result.headline)

    @classmethod
    def of_scoreboard(cls, board: "Scoreboard") -> "Judged":
        """As many of its best models as there are colours, in the order that they were given."""
        best = board.ranked[: len(COLOURS)]
        drawn = [(name, model) for name, model in board.models.items() if name in best]
        rows = {name: model.predictions for name, model in drawn}
        return cls(board.target, rows, {name: model.assessment for name, model in drawn})

    def titled(self, title: str, model: str) -> str:
        return f"{title}: {short(model, 120)}" if model and len(self.models) > 1 else title

    @cached_property
    def curves(self) -> dict[str, list[Curve]]:
        """For each panel: a curve for each model of two classes, or for each class of a model."""
        scored = {name: rows for name, rows in self.models.items() if rows.scores is not None}
        if self.target.positive is None:
            panels = {name: self._by_class(rows) for name, rows in scored.items()}
        else:
            code = self.target.positive
            panels = {"": [Curve.of(name, rows, code) for name, rows in scored.items()]}
        usable = {k: [c for c in v if c.found[-1] and c.alarms[-1]] for k, v in panels.items()}
        return {name: curves for name, curves in usable.items() if curves}

    def _by_class(self, rows: Predictions) -> list[Curve]:
        counts = np.bincount(rows.truth, minlength=rows.classes)[: len(self.target.labels)]
        common = commonest(counts, MOST_CURVES)
        return [Curve.of(self.target.labels[code], rows, code) for code in common if counts[code]]


def curve_lines(
    curves: list[Curve], points: Callable[[Curve], tuple[Array, Array]], steps: bool = False
) -> Iterator[Line]:
    """Of more curves than colours, only the weakest few are named."""
    shown = curves
    if len(curves) > len(COLOURS):
        areas = [curve.precision @ np.diff(curve.recall, prepend=0) for curve in curves]
        shown = [curves[at] for at in sorted(np.argsort(areas, kind="stable")[:NAMED_OF_MANY])]
    for at, curve in enumerate(c for c in curves if c not in shown):
        yield Line(*points(curve), FAINT, "" if at else "the others", width=1, steps=steps)
    for at, curve in enumerate(shown):
        yield series(at, *points(curve), curve.name * (len(curves) > 1), steps=steps)


def across(
    curves: list[Curve], value: Callable[[Curve], float], said: Callable[[float], str]
) -> str:
    """One figure of every curve, as a range."""
    values = [value(curve) for curve in curves]
    return " to ".join(dict.fromkeys([said(min(values)), said(max(values))]))
