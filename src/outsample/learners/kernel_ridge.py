"""Kernel ridge regression that learns which directions matter, from its own slopes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array, slices
from outsample.errors import CannotFitError
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.margins.similarity import BLOCK, Kernel
from outsample.learners.outputs import seen_classes
from outsample.learners.settings import Axes, Parameter, Path
from outsample.sampling.folds import sample
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, softened, standard
from outsample.views.steps.step import outcomes

PILOT_ROWS, PILOT_ALPHA = 1500, 0.05  # of the fits that only learn the metric
MOST_TURNED = 300  # columns; more are only stretched, since their pairs would outnumber the rows
LOG_ODDS_A_SHARE = 4.0  # the logit's slope at one half


@storable("kernel_ridge")
@dataclass(frozen=True)
class Expansion:
    """Scores are `shift` + a weighted sum of the kernel between a row and each training row."""

    view: Standard
    metric: Annotated[Array, "finite view.width ..."]  # a factor for each column, or a matrix
    points: Annotated[Array, "finite rows _"]  # the training rows under it
    coefficients: Annotated[Array, "finite _ rows outputs"]  # settings × training rows × outputs
    shift: Annotated[Array, "known outputs"]

    predicts_slowly = True

    @cached_property
    def _side(self) -> Array:
        return _training_side(self.points)

    def predict(self, test: Rows) -> Array:
        points = _under(self.metric, softened(test.encoded(self.view)))
        scores = np.empty((len(self.coefficients), len(test), len(self.shift)))
        for rows, distances in _distances(points, self._side):
            scores[:, rows] = _matern(distances) @ self.coefficients + self.shift
        return scores

    def pick(self, index: int) -> "Expansion":
        return replace(self, coefficients=self.coefficients[[index]])


class KernelRidge(Learner):
    """Least squares with a Matérn 3/2 kernel, of a number or of class indicators.

    Settings: `alpha`; `gamma`, which multiplies distances; `n_iter`, how often a pilot fit's slopes
    reshape the metric, so that distance counts where the target changes (0 leaves it Euclidean).
    """

    name = "kernel_ridge"
    summary = "a smooth surface through the rows, which learns the directions that matter"
    parameters: ClassVar = {
        "n_iter": Parameter("rounds of learning the metric", 2, 0, 20, whole=True),
        "gamma": Parameter("how local the kernel is", 1.0, 0, 1e6, above_low=True),
        "alpha": Parameter(
            "the penalty on roughness", 0.1, 0, above_low=True, larger_is_simpler=True
        ),
    }
    along = ("alpha",)
    time_share = 1.5
    blend_prior = 1.5
    likes = ("transform", "select", "pca")

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return [{"alpha": [2.0, 0.3, 0.04, 0.004]}]

    def by_default(self, shape: Shape) -> bool:
        return shape.effort == "thorough"

    def cost(self, shape: Shape, path: Path) -> Cost:
        def seconds(rows: int, fits: int) -> float:
            return rows**2 * (1e-8 + 1e-10 * shape.width + fits * (1.2e-8 + 9e-12 * rows))

        pilot = min(shape.rows, PILOT_ROWS)
        slopes = pilot**2 * 5e-11 * shape.width * shape.outputs
        total = seconds(shape.rows, len(path)) + path["n_iter"] * (seconds(pilot, 1) + slopes)
        each = shape.rows * (1e-8 + 5e-11 * shape.width)
        return Cost(1e-3 + total, 24e-6 * shape.rows * (shape.rows + shape.width), each)

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Expansion:
        view, targets = train.shared(standard), outcomes(train)
        inputs, mean = softened(train.encoded(view)), train.weights @ targets / len(train)
        targets = targets - mean
        metric = _scaled(np.ones(inputs.shape[1]), inputs, path["gamma"])
        pilot = sample(np.arange(len(train)), train.strata, PILOT_ROWS, seed)
        for _ in range(path["n_iter"]):
            train.checkpoint()
            learned = _learned(metric, inputs[pilot], targets[pilot], train.weights[pilot])
            metric = _scaled(learned, inputs, path["gamma"])
        points = _under(metric, inputs)
        kernel, solutions = np.empty((len(train), len(train))), []
        for rows, distances in _distances(points, _training_side(points)):
            kernel[rows] = _matern(distances)
        for alpha in path.values("alpha"):
            train.checkpoint()
            solutions.append(_solved(kernel, alpha / train.weights, targets))
        return Expansion(view, metric, points, *_as_scores(np.array(solutions), mean, train))


def _training_side(points: Array) -> Array:
    return Kernel(radial=True).sides(points)[1]


def _distances(left: Array, right: Array) -> Iterator[tuple[slice, Array]]:
    """A few rows of the matrix at a time, which then stay in the processor's cache."""
    left = Kernel(radial=True).sides(left)[0]
    count = BLOCK // right.shape[1] // 4 + 1
    for rows in slices(len(left), count):
        yield rows, np.sqrt(np.maximum(-(left[rows] @ right), 0))


def _matern(distances: Array) -> Array:
    return np.asarray((1 + distances) * np.exp(-distances))


def _under(metric: Array, inputs: Array) -> Array:
    return inputs @ metric if metric.ndim == 2 else inputs * metric


def _scaled(metric: Array, inputs: Array, gamma: float) -> Array:
    """The metric at which the root mean square distance between rows is `gamma`."""
    spread = np.sqrt(2 * _under(metric, inputs).var(axis=0).sum())
    return np.asarray(metric * (gamma / spread) if spread > 0 else metric)


def _solved(kernel: Array, penalties: Array, targets: Array) -> Array:
    from scipy.linalg import cho_solve

    np.fill_diagonal(kernel, 1 + penalties)
    try:
        root = np.linalg.cholesky(kernel)  # SciPy's holds the GIL
    except np.linalg.LinAlgError:
        raise CannotFitError("rows are too alike for so small an alpha") from None
    return np.asarray(cho_solve((root.T, False), targets, check_finite=False))


def _learned(metric: Array, inputs: Array, targets: Array, weights: Array) -> Array:
    """The root of the mean outer product of a fit's slopes, shrunk halfway to its diagonal."""
    points = _under(metric, inputs)
    distances = np.vstack([block for _, block in _distances(points, _training_side(points))])
    fitted = _solved(_matern(distances), PILOT_ALPHA / weights, targets / (np.ptp(targets) or 1))
    pulls = np.exp(-distances)  # the kernel's slope, for each unit of the gap between two rows
    turned = inputs.shape[1] <= MOST_TURNED
    total = np.zeros((inputs.shape[1],) * (2 if turned else 1))
    for column in fitted.T[:, :, None]:
        slopes = _under(metric.T, pulls @ (column * points) - pulls @ column * points)
        total += slopes.T * weights @ slopes if turned else weights @ slopes**2
    if not turned:
        return np.sqrt(total)
    squares, directions = np.linalg.eigh(total + np.diag(np.diag(total)))
    return np.asarray(directions * np.sqrt(np.maximum(squares, 0)))


def _as_scores(coefficients: Array, mean: Array, train: TrainingSet) -> tuple[Array, Array]:
    """The coefficients and the shift, with each class's share on the scale of log odds."""
    if not train.classes:
        return coefficients, mean
    if train.classes == 2:
        coefficients, mean = coefficients * [-1, 1], np.array([1 - mean[0], mean[0]])
    present = seen_classes(train)
    return LOG_ODDS_A_SHARE * coefficients, np.where(present, LOG_ODDS_A_SHARE * mean, -np.inf)
