"""Learners that multiply likelihoods."""

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.exporting import graph
from outsample.exporting.describing.columns import Block
from outsample.exporting.describing.scores import Scores, scores_of
from outsample.exporting.describing.views import standardised
from outsample.exporting.graph import Value, apply, constant, fold, join, missing, where
from outsample.learners.bayes.network import BayesianNetwork
from outsample.learners.naive_bayes import FARTHEST, LevelCounts, Likelihoods
from outsample.learners.qda import Ellipsoid, Ellipsoids
from outsample.views.moments import LEAST_VARIANCE
from outsample.views.states import States

IMPOSSIBLE = -1e30  # as a log likelihood


@scores_of.register
def _naive(fitted: Likelihoods, block: Block) -> Scores:
    normals, cells = fitted.normals, block.numbers
    scaled = graph.filled((cells - normals.centre) * (1 / normals.scale), 0.0)
    scaled = graph.clip(scaled, -FARTHEST, FARTHEST)
    known = where(missing(cells), 0.0, np.isfinite(normals.scale))
    terms = [join([scaled * scaled, scaled, known]) @ normals.weights(fitted.var_smoothing)[0].T]
    for table in fitted.tables:
        assert isinstance(table, LevelCounts)  # text has been refused
        rows = positions(block.every_code(table.column), table.levels)
        terms.append(block.by_level(table.column, table.log_shares(fitted.alpha)[0, rows]))
    return _with_prior(terms, fitted.shares)


@scores_of.register
def _network(fitted: BayesianNetwork, block: Block) -> Scores:
    """From the leaves up, each column sends its parent a log likelihood: states × classes."""
    sent: dict[int | None, list[Value]] = {}
    for place, variable in reversed([*enumerate(fitted.variables)]):
        state, table = _state(variable.states, block), variable.table[:, :, 0]
        if place in sent:
            message = _summed_out(graph.total(sent[place]), state, table)
        else:
            logs = np.log(table).swapaxes(0, 1).reshape(table.shape[1], -1)
            message = graph.lookup(state, np.pad(logs, ((0, 1), (0, 0))))
        sent.setdefault(variable.parent, []).append(message)
    return _with_prior(sent.get(None, []), fitted.shares[0])


def _state(states: States, block: Block) -> Value:
    if len(states.levels):
        category = states.column - block.numbers.width
        return block.by_level(category, positions(block.every_code(category), states.levels))
    cells = block.numbers[states.column]
    return where(missing(cells), len(states), fold("+", graph.flag(cells > states.cuts)))


def _summed_out(below: Value, state: Value, table: Array) -> Value:
    """Over the states that the cell allows: its own, or all of them if it is a gap."""
    parents, states, classes = table.shape
    allowed = apply("=", state, np.repeat(np.arange(states), classes)) | apply("=", state, states)
    below = where(allowed, below, IMPOSSIBLE)
    top = fold("max", below, classes)
    matrix = np.einsum("psk,kj->skpj", table, np.eye(classes)).reshape(below.width, -1)
    sums = graph.exp(below - graph.tiled(top, states)) @ matrix
    return graph.log(sums) + graph.tiled(top, parents)


def _with_prior(terms: list[Value], shares: Array) -> Scores:
    prior = constant(np.log(np.where(shares > 0, shares, 1.0)))
    return Scores.of(graph.total([prior, *terms]), shares > 0)


@scores_of.register
def _quadratic(fitted: Ellipsoids, block: Block) -> Scores:
    rows, blend = standardised(fitted.view, block), float(fitted.blends[0])
    scores = join(_log_joint(each, rows, blend) for each in fitted.classes if each is not None)
    return Scores(scores, np.array([each is not None for each in fitted.classes]))


def _log_joint(ellipsoid: Ellipsoid, rows: Value, blend: float) -> Value:
    offsets = rows - ellipsoid.mean
    along = offsets @ ellipsoid.axes
    squares = along * along
    variances = np.maximum((1 - blend) * ellipsoid.variances + blend, LEAST_VARIANCE)
    penalty = squares @ (1 / variances[:, None]) + np.log(variances).sum()
    if lacking := len(ellipsoid.mean) - len(variances):
        variance = max(blend, LEAST_VARIANCE)
        off_axes = fold("+", offsets * offsets) - fold("+", squares)
        penalty += off_axes / variance + lacking * np.log(variance)
    return apply("-", np.log(ellipsoid.share), penalty * 0.5)
