"""Linear discriminant analysis."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import decomposing
from outsample.learners.lines.model import LinearModel, linear_model
from outsample.learners.settings import Axes, Parameter, Path
from outsample.views.moments import LEAST_VARIANCE, design, spectrum, target_products
from outsample.views.rows import TrainingSet, class_shares


class LDA(Learner):
    """Normal classes with one covariance. Its eigenvectors are the same for every shrinkage.

    shrinkage: how far to move the covariance towards equal variances and no correlations.
    """

    name = "lda"
    summary = "normal classes that share one covariance"
    in_sql = True
    parameters: ClassVar = {
        "shrinkage": Parameter(
            "how far the covariance is moved towards a sphere", 0.0, 0, 1, larger_is_simpler=True
        )
    }
    along = ("shrinkage",)
    tasks = ("classify",)
    form = "line"
    likes = ("transform", "select", "pca")
    cheap = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        usual = [1.0, 0.8, 0.5, 0.2, 0.05, 0.005]
        finer = sorted([*usual, 0.95, 0.65, 0.35, 0.1, 0.02, 0.001], reverse=True)
        shrinkages = shape.by_effort([0.9, 0.3, 0.03], usual, finer)
        determined = shape.fewest_rows > shape.width + shape.classes
        return [{"shrinkage": shrinkages + [0.0] * determined}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        axes, shares = train.shared(spectrum), train.shared(class_shares)
        seen = shares > 0
        sizes = len(train) * shares[seen]
        means = axes.onto_axes(train.shared(target_products)[:, seen]) / sizes
        within = np.diag(axes.squares) - (means * sizes) @ means.T
        variances, vectors = np.linalg.eigh(within / max(len(train) - len(sizes), 1))

        shrinkages = np.array(path.values("shrinkage"), float)
        sphere = variances.sum() / max(len(train.shared(design).mean), 1)
        shrunk = np.outer(variances, 1 - shrinkages) + shrinkages * sphere
        means = (vectors.T @ means)[:, None]
        slopes = means / np.maximum(shrunk, LEAST_VARIANCE)[..., None]
        at_mean = np.log(shares[seen]) - (slopes * means).sum(axis=0) / 2
        if len(sizes) == 2:
            slopes, at_mean = np.diff(slopes), np.diff(at_mean)
        slopes = axes.onto_columns(np.tensordot(vectors, slopes, 1))
        return linear_model(train, slopes, at_mean, "log odds")

    def cost(self, shape: Shape, path: Path) -> Cost:
        return decomposing(shape, len(path))
