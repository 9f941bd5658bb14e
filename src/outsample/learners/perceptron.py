"""The averaged perceptron."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.kernels.perceptron import perceptron_pass
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.model import LinearModel, linear_model
from outsample.learners.outputs import output_classes
from outsample.learners.settings import Axes, Parameter, Path
from outsample.views.moments import design
from outsample.views.rows import TrainingSet

SAMPLE = 1000  # rows that set the scale of the scores
TYPICAL_SCORE = 2.0


class Perceptron(Learner):
    """Move towards the true class and away from the best other one, on each mistake.

    It predicts with the average of its coefficients over every row visited. The epochs are one run.

    max_iter: the number of passes over the rows, each in a new order.
    """

    name = "perceptron"
    summary = "a linear boundary learned from its mistakes, averaged"
    in_sql = True
    parameters: ClassVar = {"max_iter": Parameter("passes over the rows", 10, 1, whole=True)}
    along = ("max_iter",)
    tasks = ("classify",)
    time_share = 0.4
    form = "line"
    quick = False

    def axes(self, shape: Shape) -> Sequence[Axes]:
        # Averaging settles after a number of visits, so a long table needs fewer passes.
        most = max(min(shape.by_effort(5, 10, 30), shape.by_effort(1e5, 1e5, 5e5) / shape.rows), 3)
        passes = [1, 3, 5, 10, 30]
        return [{"max_iter": [count for count in passes if count <= most]}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        columns, rng = train.shared(design), np.random.default_rng(seed)
        sample = columns.matrix[rng.permutation(len(train))[:SAMPLE]]
        averages = _averages(train, path.values("max_iter"), rng)
        slopes, intercepts = averages[..., :-1].transpose(2, 0, 1), averages[..., -1]
        # The scores have no unit. One scale for every fit lets a calibration carry over.
        scores = np.tensordot(sample, slopes, 1) + intercepts
        unit = np.sqrt(np.square(scores).mean(axis=(0, 2)))[:, None] / TYPICAL_SCORE
        unit[unit == 0] = 1.0
        at_mean = intercepts + np.tensordot(columns.mean, slopes, 1)
        return linear_model(train, slopes / unit, at_mean / unit, "score")

    def cost(self, shape: Shape, path: Path) -> Cost:
        visit = 3e-8 + shape.outputs * (4e-9 + 2e-10 * shape.width) + 3e-10 * shape.width
        cells = shape.rows * shape.width
        seconds = 5e-4 + 1e-8 * cells + max(path.values("max_iter")) * shape.rows * visit
        return Cost(seconds, 16e-6 * cells)


def _averages(train: TrainingSet, passes: list[int], rng: np.random.Generator) -> Array:
    """The average coefficients after each number of passes: settings × outputs × terms."""
    rows, outputs = train.shared(design).matrix, output_classes(train)
    positions = np.full(train.classes, -1)
    positions[outputs] = np.arange(len(outputs))
    codes = positions[train.target]
    current, lag = np.zeros((2, len(outputs), rows.shape[1] + 1))
    averages = {}
    for done in range(1, max(passes) + 1):
        train.checkpoint()
        order, visited = rng.permutation(len(train)), (done - 1) * len(train)
        perceptron_pass(rows, codes, train.weights, order, visited, current, lag)
        if done in passes:
            averages[done] = current - lag / (done * len(train))
    return np.array([averages[count] for count in passes])
