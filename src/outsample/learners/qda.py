"""Quadratic discriminant analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.settings import Axes, Parameter, Path
from outsample.storage.values import storable
from outsample.views.moments import LEAST_VARIANCE
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, standard


@storable("ellipsoid")
@dataclass(frozen=True)
class Ellipsoid:
    """One class. With fewer rows than columns it has fewer axes, and no variance off them."""

    share: float
    mean: Annotated[Array, "finite width"]
    axes: Annotated[Array, "finite width kept"]
    variances: Annotated[Array, "finite kept"]

    def log_joint(self, rows: Array, blends: Array) -> Array:
        """The log of share times density, up to a constant: settings × rows."""
        offsets = rows - self.mean
        squares = np.square(offsets @ self.axes)
        variances = np.maximum(
            np.outer(1 - blends, self.variances) + blends[:, None], LEAST_VARIANCE
        )
        penalty = (1 / variances) @ squares.T + np.log(variances).sum(axis=1, keepdims=True)
        if missing := len(self.mean) - len(self.variances):
            off_axes = np.einsum("ij,ij->i", offsets, offsets) - squares.sum(axis=1)
            variance = np.maximum(blends, LEAST_VARIANCE)[:, None]
            penalty += off_axes / variance + missing * np.log(variance)
        return np.asarray(np.log(self.share) - penalty / 2)


@storable("ellipsoids")
@dataclass(frozen=True)
class Ellipsoids:
    view: Standard
    classes: tuple[Ellipsoid | None, ...]
    blends: Annotated[Array, "amount _"]  # each setting's reg_param

    def predict(self, test: Rows) -> Array:
        rows = test.encoded(self.view)
        scores = np.full((len(self.classes), len(self.blends), len(test)), -np.inf)
        for code, ellipsoid in enumerate(self.classes):
            if ellipsoid is not None:
                scores[code] = ellipsoid.log_joint(rows, self.blends)
        scores -= scores.max(axis=0)  # so that the differences survive storage as float32
        return scores.transpose(1, 2, 0)

    def pick(self, index: int) -> "Ellipsoids":
        return replace(self, blends=self.blends[[index]])


class QDA(Learner):
    """Normal classes, each with its own covariance, whose eigenvectors serve every setting.

    reg_param: how far to move each covariance towards the identity, on standardised features.
    """

    name = "qda"
    summary = "normal classes, each with its own covariance"
    parameters: ClassVar = {
        "reg_param": Parameter(
            "how far each covariance is moved towards a sphere", 0.0, 0, 1, larger_is_simpler=True
        )
    }
    along = ("reg_param",)
    tasks = ("classify",)
    time_share = 0.4
    likes = ("transform", "select", "pca")
    cheap = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        usual = [0.8, 0.5, 0.2, 0.05, 0.01, 0.001, 0.0001]
        finer = sorted([*usual, 0.95, 0.65, 0.35, 0.1, 0.003, 1e-5], reverse=True)
        return [{"reg_param": shape.by_effort([0.5, 0.1, 0.01], usual, finer)}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Ellipsoids:
        view = train.shared(standard)
        classes = tuple(_ellipsoid(train, view, code) for code in range(train.classes))
        return Ellipsoids(view, classes, np.array(path.values("reg_param"), float))

    def cost(self, shape: Shape, path: Path) -> Cost:
        cells, axes = shape.rows * shape.width, min(shape.width, shape.rows / shape.classes)
        each = 1.5e-4 + 2e-10 * axes**3 + cells * (1e-9 + 1.5e-11 * axes)
        each += 2e-9 * shape.rows * len(path)
        seconds = cells * (1e-8 + 1e-10 * axes) + shape.classes * each
        return Cost(seconds, 32e-6 * cells + 2e-6 * shape.rows * shape.classes * len(path))

    def by_default(self, shape: Shape) -> bool:
        return shape.effort != "quick" and shape.width < shape.rows


def _ellipsoid(train: TrainingSet, view: Standard, code: int) -> Ellipsoid | None:
    train.checkpoint()
    own = np.flatnonzero(train.target == code)
    if not len(own):
        return None
    rows, weights = train.encoded(view).take(own, axis=0), train.weights[own]
    size, total = len(own), weights.sum()
    mean = weights @ rows / total
    rows -= mean
    rows *= np.sqrt(weights / total * size / max(size - 1, 1))[:, None]
    if size > len(mean):
        variances, axes = np.linalg.eigh(rows.T @ rows)
    else:
        axes, deviations, _ = np.linalg.svd(rows.T, full_matrices=False)
        variances = deviations**2
    return Ellipsoid(float(total / len(train)), mean, axes, variances)
