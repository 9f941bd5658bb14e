"""Learners that measure a row against training rows, which their exports therefore hold."""

import numpy as np

from outsample.arrays import Array
from outsample.exporting import graph
from outsample.exporting.describing.columns import Block
from outsample.exporting.describing.scores import Scores, scores_of
from outsample.exporting.describing.steps import after
from outsample.exporting.describing.views import softened, standardised
from outsample.exporting.graph import Value, apply, constant, fold, join, lookup, where
from outsample.learners.kernel_ridge import Expansion
from outsample.learners.knn import Examples
from outsample.learners.margins.model import LOG_ODDS_A_MARGIN, Machines
from outsample.learners.margins.similarity import Kernel
from outsample.learners.propagation import Spread
from outsample.views.graph import SHARPNESS
from outsample.views.neighbours import directions


@scores_of.register
def _neighbours(fitted: Examples, block: Block) -> Scores:
    k = min(fitted.n_neighbors[0], len(fitted.points))
    lengths = _lengths(standardised(fitted.view, block), fitted.points, fitted.metric)
    found = graph.Smallest(2 * k, (lengths,))
    distances, indices = found[np.arange(k)], found[np.arange(k, 2 * k)]
    votes = lookup(indices, fitted.weights)
    if fitted.by_distance[0]:
        distances = apply("sqrt", distances) if fitted.metric == "euclidean" else distances
        votes *= where(distances > distances[0], distances[0] / distances, 1.0)
    answers, outputs = lookup(indices, fitted.target), fitted.classes or 1
    if fitted.classes:
        answers = lookup(answers, np.eye(outputs))
    tally = fold("+", answers * graph.repeated(votes, outputs), outputs)
    return Scores.of(tally / fold("+", votes))


@scores_of.register
def _spread(fitted: Spread, block: Block) -> Scores:
    space, k, outputs = fitted.space, fitted.n_neighbors, fitted.values.shape[2]
    rows = softened(standardised(space.view, after(space.fences, block)))
    rows = rows if space.axes is None else rows @ space.axes
    found = graph.Smallest(2 * k, (_lengths(rows, fitted.points, "euclidean"),))
    squares, indices = found[np.arange(k)], found[np.arange(k, 2 * k)]
    votes = graph.exp(squares / where(squares[k - 1] > 0, squares[k - 1], 1.0) * -SHARPNESS)
    values = lookup(indices, fitted.values[0].astype(float))
    return Scores.of(fold("+", values * graph.repeated(votes, outputs), outputs) / fold("+", votes))


def _lengths(rows: Value, points: Array, metric: str) -> Value:
    """Column by column, as the search adds them, since rounding decides between equal distances."""
    if metric == "cosine":
        rows, points = _directions(rows), directions(points, spare=0)
    lengths = constant(np.zeros(len(points)))
    for column, cells in enumerate(points.T):
        gaps = rows[column] - cells
        lengths += apply("abs", gaps) if metric == "manhattan" else gaps * gaps
    return lengths


def _directions(rows: Value) -> Value:
    largest = fold("max", apply("abs", rows))
    spare = where(largest > 0, 0.0, np.array([0.0, 1.0]))
    scaled = join([spare, where(largest > 0, rows / largest, 0.0)])
    return scaled / apply("sqrt", fold("+", scaled * scaled))


@scores_of.register
def _kernel_ridge(fitted: Expansion, block: Block) -> Scores:
    rows = softened(standardised(fitted.view, block))
    rows = rows @ fitted.metric if fitted.metric.ndim == 2 else rows * fitted.metric
    distances = apply("sqrt", apply("max", _closeness(rows, fitted.points) * -1, 0.0))
    present = np.isfinite(fitted.shift)
    sums = ((distances + 1) * graph.exp(distances * -1)) @ fitted.coefficients[0][:, present]
    return Scores(sums + fitted.shift[present], present)


def _closeness(rows: Value, points: Array) -> Value:
    """Minus the squared distance to each point."""
    left = join([rows, fold("+", rows * rows), constant(1.0)])
    return left @ Kernel(radial=True).sides(points)[1]


@scores_of.register
def _machines(fitted: Machines, block: Block) -> Scores:
    similar = _kernel(fitted.kernels[0], standardised(fitted.view, block), fitted.points)
    weights, biases = fitted.coefficients[:, 0], fitted.biases[0]
    if len(biases) == 1:
        return Scores.of(similar @ weights + biases[0])
    present = ~np.isposinf(biases).any(axis=0)
    classes = np.flatnonzero(present)
    supports = (np.flatnonzero(fitted.labels == label) for label in classes)
    sums = join(similar[rows] @ weights[np.ix_(rows, classes)] for rows in supports)
    reverse = np.arange(sums.width).reshape(len(classes), -1).T.ravel()
    margins = sums - sums[reverse] + biases[np.ix_(classes, classes)]
    return Scores(fold("max", margins, len(classes)) * -LOG_ODDS_A_MARGIN, present)


def _kernel(kernel: Kernel, rows: Value, points: Array) -> Value:
    if kernel.radial:
        return graph.exp(graph.clip(_closeness(rows, points) * kernel.gamma, -40, 0))
    power = base = (rows @ points.T) * kernel.gamma + kernel.coef0
    for _ in range(kernel.degree - 1):
        power *= base
    return power
