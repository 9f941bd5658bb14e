"""Ordinary least squares."""

from collections.abc import Sequence

from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import decomposing, too_wide_to_bound
from outsample.learners.lines.least_squares import fit_least_squares
from outsample.learners.lines.model import LinearModel
from outsample.learners.settings import Axes, Path, Setting
from outsample.views.rows import TrainingSet


class Linear(Learner):
    """Regress the target, or each class's indicator, with no penalty. It has no settings."""

    name = "linear"
    summary = "ordinary least squares"
    in_sql = True
    form = "line"
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return [{}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        return fit_least_squares(train, [0.0] * len(path))

    def is_unpenalised(self, setting: Setting, classes: int) -> bool:
        return not classes

    def cost(self, shape: Shape, path: Path) -> Cost:
        return decomposing(shape, 1)

    def by_default(self, shape: Shape) -> bool:
        determined = shape.width < shape.fewest_rows and not shape.sparse
        return determined and not shape.classes and shape.effort != "quick"

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        return too_wide_to_bound(setting, shape)
