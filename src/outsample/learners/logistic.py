"""Logistic regression, multinomial for more than two classes."""

from collections.abc import Sequence
from typing import ClassVar

from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import (
    decomposing,
    in_span,
    iterating,
    ladder,
    too_wide_to_bound,
)
from outsample.learners.lines.losses import class_loss
from outsample.learners.lines.model import LinearModel
from outsample.learners.lines.newton import fit_penalised
from outsample.learners.lines.objective import Penalty
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.views.rows import TrainingSet


class Logistic(Learner):
    """Log odds that are linear in the features. Each penalty starts from the one before.

    C: the inverse of the penalty on squared coefficients, or None for no penalty.
    """

    name = "logistic"
    summary = "log odds that are linear in the features"
    in_sql = True
    parameters: ClassVar = {
        "C": Parameter("the inverse of the penalty", 1.0, 0, above_low=True, words=(None,))
    }
    along = ("C",)
    tasks = ("classify",)
    takes_sparse = True
    form = "line"
    likes = ("transform", "select", "pca")
    cheap = True
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        per_decade = shape.by_effort(1, 1, 2)
        if shape.sparse:  # a row of text has the same length, however many words there are
            return [{"C": ladder(0.03, shape.by_effort(100, 100, 3000), per_decade)}]
        simplest = min(max(0.3 / shape.rows, 1e-4), 0.1 / max(shape.columns, 10))
        return [{"C": ladder(simplest, shape.by_effort(100, 100, 1000), per_decade)}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        penalties = [Penalty(0.0, 0.0 if C is None else 1 / C) for C in path.values("C")]
        return fit_penalised(train, class_loss(train), penalties, "log odds")

    def is_unpenalised(self, setting: Setting, classes: int) -> bool:
        return setting["C"] is None

    def cost(self, shape: Shape, path: Path) -> Cost:
        if square := in_span(shape):
            axes, steps = decomposing(square, len(path)), iterating(square, len(path), steps=15)
            return Cost(axes.seconds / 2 + steps.seconds, axes.megabytes)  # ridge shares the axes
        return iterating(shape, len(path), steps=15 if shape.classes > 2 or shape.sparse else 6)

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        return too_wide_to_bound(setting, shape)
