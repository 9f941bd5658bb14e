"""Least squares with a squared penalty: one decomposition serves every alpha."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.learners.lines.losses import Squared
from outsample.learners.lines.model import LinearModel, Scale, linear_model
from outsample.learners.lines.newton import decomposable, fit_penalised
from outsample.learners.lines.objective import Penalty
from outsample.learners.outputs import output_classes
from outsample.views.moments import spectrum, target_products
from outsample.views.rows import TrainingSet, class_shares
from outsample.views.standard import mean_target


def fit_least_squares(train: TrainingSet, alphas: Sequence[float]) -> LinearModel:
    """Regress the target, or each class's indicator. Of equally good fits, take the shortest."""
    scale: Scale = "probability" if train.classes else "target"
    if not decomposable(train) or train.directions.any():
        return _by_iterating(train, alphas, scale)
    axes, products = train.shared(spectrum), train.shared(target_products)
    if train.classes:
        outputs = output_classes(train)
        products, mean = products[:, outputs], train.shared(class_shares)[outputs]
    else:
        mean = np.array([mean_target(train)])
    shrunk = axes.onto_axes(products)[:, None] / np.add.outer(axes.squares, alphas)[..., None]
    return linear_model(train, axes.onto_columns(shrunk), mean, scale)


def _by_iterating(train: TrainingSet, alphas: Sequence[float], scale: Scale) -> LinearModel:
    penalties = [Penalty(0.0, alpha) for alpha in alphas]
    targets = (
        (train.target == c for c in output_classes(train)) if train.classes else [train.target]
    )
    models = [fit_penalised(train, Squared(y, train.weights), penalties, scale) for y in targets]
    return replace(
        models[0],
        slopes=np.concatenate([model.slopes for model in models], axis=-1),
        intercepts=np.concatenate([model.intercepts for model in models], axis=-1),
    )
