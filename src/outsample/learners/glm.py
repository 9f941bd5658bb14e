"""Poisson, gamma and Tweedie regression."""

from collections.abc import Sequence
from typing import ClassVar

from outsample.errors import CannotFitError
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import (
    alphas_of,
    iterating,
    ladder,
    too_wide_to_bound,
    with_one_alpha,
)
from outsample.learners.lines.losses import Tweedie
from outsample.learners.lines.model import LinearModel
from outsample.learners.lines.newton import fit_penalised
from outsample.learners.lines.objective import Penalty
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.views.rows import TrainingSet
from outsample.views.standard import mean_target

POWERS = {"counts": [1.0], "non_negative": [1.0, 1.5], "positive": [1.0, 2.0], "any": [1.0]}


class GLM(Learner):
    """A mean whose logarithm is linear in the features. Each penalty starts from the one before.

    power: the variance grows as the mean to this power: 1 is Poisson, 2 gamma, between is Tweedie.
    alpha: multiplies half the squared coefficients, which are added to half the mean deviance.
    relative_alpha: in its place, a penalty that does not depend on the target's unit.
    """

    name = "glm"
    summary = "Poisson, gamma and Tweedie regression, for counts and amounts"
    in_sql = True
    parameters: ClassVar = {
        "power": Parameter("1 for Poisson, 2 for gamma, between them Tweedie", 1.0, 1, 2),
        "alpha": Parameter("the penalty on squared coefficients", 1.0, 0, larger_is_simpler=True),
        "relative_alpha": Parameter(
            "the penalty, for a target scaled to a mean of 1",
            None, 0, words=(None,), larger_is_simpler=True,
        ),
    }  # fmt: skip
    along = ("alpha", "relative_alpha")
    tasks = ("regress",)
    takes_any_numbers = False
    time_share = 0.4
    form = "line"
    explodes = True
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        strongest = 30 * max(shape.columns, 10) / shape.rows
        alphas = ladder(strongest, 1e-3 * strongest, shape.by_effort(1, 1, 2))
        powers = POWERS[shape.target]
        if shape.effort == "thorough":
            powers = sorted({*powers, 1.25, 1.5, 1.75})
        return [{"power": powers, "relative_alpha": alphas}]

    def relevant(self, setting: Setting) -> Setting:
        return with_one_alpha(setting)

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        power, least = path["power"], train.target.min()
        if least < 0 or (least == 0 and power == 2) or not train.target.any():
            raise CannotFitError(_needs(power))
        unit = mean_target(train) ** (2 - power)
        penalties = [Penalty(0.0, len(train) * alpha) for alpha in alphas_of(path, unit)]
        loss = Tweedie(train.target, train.weights, power)
        return fit_penalised(train, loss, penalties, "log target")

    def is_unpenalised(self, setting: Setting, classes: int) -> bool:
        relative = setting["relative_alpha"]
        return not (setting["alpha"] if relative is None else relative)

    def has_log_link(self, setting: Setting) -> bool:
        return True

    def variance_power(self, setting: Setting) -> float:
        return float(setting["power"])

    def cost(self, shape: Shape, path: Path) -> Cost:
        return iterating(shape, len(path), steps=8)

    def by_default(self, shape: Shape) -> bool:
        return shape.target != "any" and (shape.exposed or shape.effort != "quick")

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        if shape.target == "any":
            return _needs(setting["power"])
        return too_wide_to_bound(setting, shape)


def _needs(power: float) -> str:
    if power == 2:
        return "gamma regression needs a target that is above 0 in every row"
    return "it needs a target that is never negative, and not always 0"
