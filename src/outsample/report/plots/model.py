"""A readable model, drawn in the way that suits its form."""

from collections.abc import Callable, Mapping
from typing import Any

from outsample.learners.bayes.network import Diagram
from outsample.learners.conditions.wording import Listing
from outsample.learners.curves.model import Curves
from outsample.learners.scorecard import RiskTable
from outsample.report.plots.card import card
from outsample.report.plots.coefficients import coefficients
from outsample.report.plots.curves import curves
from outsample.report.plots.graph import graph
from outsample.report.plots.panel import Panel
from outsample.report.plots.rules import rules
from outsample.report.plots.tree import tree
from outsample.study.result import Result

# By the class of a printout's `drawing`.
DRAWINGS: Mapping[type, Callable[[Any], list[Panel]]] = {
    Curves: curves,
    Listing: rules,
    RiskTable: card,
    Diagram: graph,
}


def model(result: Result) -> list[Panel]:
    """The readable model: its coefficients, tree, rules, curves, card or network."""
    readable = result.explanation and result.explanation.readable
    if readable and readable.printout and (drawing := readable.printout.drawing) is not None:
        return DRAWINGS[type(drawing)](drawing)
    return [*coefficients(result), *tree(result)]
