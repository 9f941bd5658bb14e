"""The lasso and the elastic net, for numbers and for classes."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.kernels.coordinate_descent import descend
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import (
    alphas_of,
    decomposing,
    iterating,
    ladder,
    too_wide_to_bound,
    with_one_alpha,
)
from outsample.learners.lines.losses import Squared, class_loss
from outsample.learners.lines.model import LinearModel, linear_model
from outsample.learners.lines.newton import decomposable, fit_penalised
from outsample.learners.lines.objective import Penalty
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.views.moments import design, scatter, target_products
from outsample.views.rows import TrainingSet
from outsample.views.standard import centred_target, mean_target

TOLERANCE = 1e-11  # of the target's sum of squares, gained in one sweep
MOST_CALLS = 10
MOST_TEXT_CLASSES = 10  # with more, it takes most of a study's time and is far behind


class Lasso(Learner):
    """Least squares, or logistic regression, that leaves many coefficients at exactly zero.

    alpha: the penalty, which is added to half the mean squared error or to the mean log loss.
    relative_alpha: in its place, a share of the least alpha that zeroes every coefficient.
    l1_ratio: the share of the penalty that is on absolute values. The rest is on half the squares.
    """

    name = "lasso"
    summary = "a linear model that leaves out the weaker features"
    in_sql = True
    parameters: ClassVar = {
        "l1_ratio": Parameter(
            "the share of the penalty on absolute values", 1.0, 0, 1, larger_is_simpler=True
        ),
        "alpha": Parameter("the penalty", 1.0, 0, above_low=True, larger_is_simpler=True),
        "relative_alpha": Parameter(
            "the penalty, as a share of the least that zeroes every coefficient",
            None, 0, above_low=True, words=(None,), larger_is_simpler=True,
        ),
    }  # fmt: skip
    along = ("alpha", "relative_alpha")
    takes_sparse = True
    time_share = 0.4
    form = "line"
    likes = ("transform",)  # it selects by itself
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        if shape.sparse:
            ratios = shape.by_effort([1.0], [1.0], [1.0, 0.5])
            shares = ladder(0.1, 0.003, shape.by_effort(2, 3, 4))
        elif _wide(shape):
            ratios = shape.by_effort([1.0], [1.0, 0.5], [1.0, 0.5])
            shares = ladder(0.6, 0.01, shape.by_effort(3, 3, 5))
        else:
            ratios = shape.by_effort([1.0], [1.0], [1.0, 0.5])
            shares = ladder(0.3, 0.003 if shape.classes else 0.001, shape.by_effort(2, 2, 5))
        return [{"l1_ratio": ratios, "relative_alpha": shares}]

    def relevant(self, setting: Setting) -> Setting:
        return with_one_alpha(setting)

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        penalties = _penalties(train, path)
        if train.classes:
            return fit_penalised(train, class_loss(train), penalties, "log odds")
        if decomposable(train) and len(train.shared(design).mean) <= len(train):
            return _from_moments(train, penalties)
        return fit_penalised(train, Squared(train.target, train.weights), penalties, "target")

    def cost(self, shape: Shape, path: Path) -> Cost:
        if not shape.classes and not _wide(shape):
            return decomposing(shape, len(path))
        steps = iterating(shape, len(path), steps=5)
        in_use = min(shape.rows / 2, 700) if _wide(shape) else shape.width * shape.outputs
        if shape.classes > 2:  # a row can bring in a coefficient for each of a few classes
            most = shape.rows * min(shape.outputs / 6, 2.5)
            in_use = min(most, 2000) if _wide(shape) else min(in_use, max(most, 100))
        hessians = len(path) * in_use * (1e-11 * in_use * shape.rows + 3e-5)
        # The classes' coefficients pull against each other, so descent takes many more sweeps.
        sweeps = len(path) * 1.2e-7 * in_use**2 if shape.classes > 2 else 0
        return Cost(steps.seconds + hessians + sweeps, steps.megabytes + 24e-6 * in_use**2)

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        return None if setting["l1_ratio"] else too_wide_to_bound(setting, shape)

    def by_default(self, shape: Shape) -> bool:
        if shape.sparse:
            return shape.by_effort(False, shape.classes <= MOST_TEXT_CLASSES, True)
        if _wide(shape):
            return True
        return shape.effort != "quick" and shape.width * shape.outputs <= 1000


def _wide(shape: Shape) -> bool:
    return shape.width > shape.rows or shape.sparse


def _penalties(train: TrainingSet, path: Path) -> list[Penalty]:
    """On the summed loss. Relative ones do not depend on the target's unit, as in glmnet."""
    ratio, size = path["l1_ratio"], len(train)
    unit = 1.0 if train.classes else train.shared(_spread) or 1.0
    pull = np.abs(train.shared(target_products)).max(initial=1e-6 * size * unit)
    alphas = alphas_of(path, pull / size / max(ratio, 1e-3))
    units = [1.0 if relative is None else unit for relative in path.values("relative_alpha")]
    return [
        Penalty(size * alpha * ratio, size * alpha * (1 - ratio) / unit)
        for alpha, unit in zip(alphas, units, strict=True)
    ]


def _from_moments(train: TrainingSet, penalties: Sequence[Penalty]) -> LinearModel:
    """Squared error needs only the columns' products, so the rows are never read again."""
    products, gradient = train.shared(scatter), -train.shared(target_products)[:, 0]
    slopes, each = np.zeros(len(gradient)), np.ones(len(gradient))
    signs = np.pad(train.directions.astype(float), (0, len(gradient) - len(train.directions)))
    enough = TOLERANCE * len(train) * train.shared(_spread) ** 2
    solved = {}
    for penalty in sorted(set(penalties), reverse=True):
        for _ in range(MOST_CALLS):
            train.checkpoint()
            l1, l2 = penalty.l1 * each, penalty.l2 * each
            if descend(products, gradient, slopes, l1, l2, signs, 0.0, enough):
                break
        solved[penalty] = slopes.copy()
    path = np.array([solved[penalty] for penalty in penalties]).T[..., None]
    return linear_model(train, path, mean_target(train), "target")


def _spread(train: TrainingSet) -> float:
    return float(np.sqrt(train.weights @ centred_target(train) ** 2 / len(train)))
