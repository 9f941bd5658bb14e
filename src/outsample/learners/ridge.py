"""Ridge regression, of a number or of class indicators."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import (
    decomposing,
    in_span,
    iterating,
    ladder,
    too_wide_to_bound,
)
from outsample.learners.lines.least_squares import fit_least_squares
from outsample.learners.lines.model import LinearModel
from outsample.learners.lines.newton import LARGEST_DECOMPOSITION
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.views.rows import TrainingSet

ALPHA = Parameter("the penalty on squared coefficients", 1.0, 0, larger_is_simpler=True)


class Ridge(Learner):
    """Least squares with shrunken coefficients. One decomposition serves every penalty.

    alpha: multiplies the sum of squared coefficients, which is added to that of squared errors.
    """

    name = "ridge"
    summary = "least squares with shrunken coefficients"
    in_sql = True
    parameters: ClassVar = {"alpha": ALPHA}
    along = ("alpha",)
    takes_sparse = True
    form = "line"
    likes = ("transform", "select", "pca")
    cheap = True
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        if shape.sparse:  # a row of text has the same length, however many words there are
            return [{"alpha": ladder(*shape.by_effort((100, 10, 1), (100, 3, 2), (300, 0.3, 3)))}]
        strongest = 3 * max(shape.rows, shape.width)
        return [{"alpha": ladder(strongest, 1e-6 * strongest, shape.by_effort(1, 2, 4))}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        return fit_least_squares(train, path.values("alpha"))

    def is_unpenalised(self, setting: Setting, classes: int) -> bool:
        return not classes and not setting["alpha"]

    def cost(self, shape: Shape, path: Path) -> Cost:
        if square := in_span(shape):
            axes = decomposing(square, len(path))
            return replace(axes, seconds=axes.seconds + 1e-7 * shape.rows * shape.nonzeros)
        if shape.sparse or min(shape.rows, shape.width) > LARGEST_DECOMPOSITION:
            # Each class's indicator is fitted by itself.
            steps = (30 if shape.sparse else 50) * shape.outputs
            one = iterating(replace(shape, classes=0), len(path), steps)
            return replace(iterating(shape, len(path), steps=0), seconds=one.seconds)
        return decomposing(shape, len(path))

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        return too_wide_to_bound(setting, shape)
