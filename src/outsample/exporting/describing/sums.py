"""Learners that add up terms: lines, curves, points and rules."""

import functools
import operator

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.exporting import graph
from outsample.exporting.describing.columns import Block
from outsample.exporting.describing.scores import Scores, scores_of
from outsample.exporting.describing.views import standardised, with_powers
from outsample.exporting.graph import Value, apply, constant, join, missing, where
from outsample.learners.curves.model import AdditiveModel, TermTable
from outsample.learners.lines.model import LARGEST_LOG, LinearModel
from outsample.learners.rules import DecisionLists
from outsample.learners.scorecard import Cards
from outsample.views.conditions import Condition
from outsample.views.knots import Axis
from outsample.views.powers import Powers


@scores_of.register
def _linear(fitted: LinearModel, block: Block) -> Scores:
    if isinstance(fitted.view, Powers):
        terms = with_powers(fitted.view, block)
    else:
        terms = standardised(fitted.standard(), block)
    sums = terms @ fitted.slopes[:, 0] + fitted.intercepts[0]
    if fitted.scale == "log target":
        return Scores.of(graph.exp(apply("min", sums, LARGEST_LOG)))
    if fitted.scale == "probability" and (count := int(fitted.seen.sum())):
        sums = (join([apply("-", 1.0, sums), sums]) if count == 2 else sums) * count
    return Scores.against_first(sums, fitted.seen)


@scores_of.register
def _additive(fitted: AdditiveModel, block: Block) -> Scores:
    terms = [constant(fitted.constants[0]), *(_term(term, block) for term in fitted.terms[0])]
    return Scores.against_first(graph.total(terms), fitted.seen)


def _term(term: TermTable, block: Block) -> Value:
    first, *others = term.axes
    read, outputs = _along(first, term.values.reshape(first.size, -1), block), term.values.shape[1]
    for axis in others:
        read *= graph.repeated(_along(axis, np.eye(axis.size), block), outputs)
    return graph.fold("+", read, outputs)


def _along(axis: Axis, table: Array, block: Block) -> Value:
    if axis.category:
        rows = positions(block.every_code(axis.column), axis.points)
        return block.by_level(axis.column, table[rows])
    cells = block.numbers[axis.column]
    return where(missing(cells), table[-1], graph.interpolate(cells, axis.points, table[:-1]))


@scores_of.register
def _card(fitted: Cards, block: Block) -> Scores:
    card = fitted.cards[0]
    met = join(_met(condition, block) for condition in card.conditions)
    log_odds = (met @ card.points[:, None]) * card.slope + card.intercept
    return Scores.against_first(log_odds, np.ones(2, bool))


@scores_of.register
def _rules(fitted: DecisionLists, block: Block) -> Scores:
    rules, scores = fitted.lists[0].rules, fitted.lists[0].scores
    met = [_met(condition, block) for condition in fitted.conditions]
    places = [
        where(functools.reduce(operator.mul, (met[at] for at in rule)) > 0, place, len(rules) - 1)
        if rule
        else constant(place)
        for place, rule in enumerate(rules)
    ]
    present = np.asarray(np.isfinite(scores).all(axis=0))
    return Scores(graph.lookup(graph.fold("min", join(places)), scores[:, present]), present)


def _met(condition: Condition, block: Block) -> Value:
    """1 where it holds, else 0."""
    passed, failed = float(not condition.negated), float(condition.negated)
    if condition.levels:
        category = condition.column - block.numbers.width
        among = np.isin(block.every_code(category), condition.levels)
        return block.by_level(category, np.where(among, passed, failed))
    cells = block.numbers[condition.column]
    if condition.test == "known":
        return where(missing(cells), failed, passed)
    test = cells > condition.threshold if condition.test == ">" else cells <= condition.threshold
    return where(test, passed, failed)
