"""A fitted tree-augmented naive Bayes network: its predictions, and its tables in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.spelling import levels_text, spelling
from outsample.learners.printing import Legend, Printout, number
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.rows import Rows
from outsample.views.states import States

CELLS_AT_ONCE = 2**22  # rows × states × settings × classes
NOTES = (
    "A class's score is the log of its product, over its share and the lines that a row meets.",
    "For a gap or a level that no line names, add up the products for all that column's states.",
)


@storable("bayes_net_graph")
@dataclass(frozen=True)
class Diagram:
    """The network as the report draws it. The target is a parent of every column."""

    target: str
    columns: tuple[str, ...]
    parents: tuple[int | None, ...]


@storable("bayes_net_node")
@dataclass(frozen=True)
class Variable:
    states: States
    parent: int | None  # its place in the network, which is earlier
    # The probability of each state, given the parent's state and the class.
    table: Annotated[
        Array, "positive _ states _ _"
    ]  # parent's states × states × settings × classes


@storable("bayes_net")
@dataclass(frozen=True)
class BayesianNetwork:
    shares: Annotated[Array, "amount _ _"]  # settings × classes
    variables: tuple[Variable, ...]

    def check(self) -> None:
        for place, each in enumerate(self.variables):
            require(each.parent is None or 0 <= each.parent < place, "a network has a cycle")
            above = 1 if each.parent is None else len(self.variables[each.parent].states)
            shape = (above, len(each.states), *self.shares.shape)
            require(each.table.shape == shape, "a network's tables do not fit each other")

    def predict(self, test: Rows) -> Array:
        widest = max((len(each.states) for each in self.variables), default=1)
        stride = max(CELLS_AT_ONCE // (widest * self.shares.size), 1)
        states = [each.states.apply(test.features) for each in self.variables]
        scores = np.zeros((len(test), *self.shares.shape))
        for block in slices(len(test), stride):
            self._add_log_likelihoods([each[block] for each in states], scores[block])
        with np.errstate(divide="ignore"):
            scores += np.log(self.shares)
        scores -= scores.max(axis=-1, keepdims=True)
        return scores.swapaxes(0, 1)

    def pick(self, index: int) -> "BayesianNetwork":
        variables = (replace(each, table=each.table[:, :, [index]]) for each in self.variables)
        return BayesianNetwork(self.shares[[index]], tuple(variables))

    def sizes(self) -> Array:
        """The lines of its tables: one for each state of a column, given each of its parent's."""
        lines = sum(len(each.table) * len(each.states) for each in self.variables)
        return np.full(len(self.shares), lines)

    def printout(self, legend: Legend) -> Printout:
        features = tuple(each.states.name(legend.names) for each in self.variables)
        columns = tuple(spelling(name, legend.names, number)[0] for name in features)
        graph = Diagram(legend.target, columns, tuple(each.parent for each in self.variables))
        notes = (*NOTES, *legend.about_calibration())
        lines, size = tuple(self._lines(legend, columns)), int(self.sizes()[0])
        return Printout("The network", lines, size, "line", features, notes, drawing=graph)

    def _add_log_likelihoods(self, states: Sequence[Array], scores: Array) -> None:
        """From the leaves up. A column with a gap gathers what lies below it for each of its
        states, and passes the sum over them to its parent, so all else is a look-up."""
        gaps = [each == len(v.states) for each, v in zip(states, self.variables, strict=True)]
        below: dict[int, Array] = {}  # for a column's rows with a gap: rows × states × outputs
        for place, variable in reversed([*enumerate(self.variables)]):
            parent, own, table = variable.parent, states[place], variable.table
            above = np.zeros_like(own) if parent is None else states[parent]
            # A gap on either side reads a zero here.
            logs = np.zeros((len(table) + 1, table.shape[1] + 1, *self.shares.shape))
            logs[:-1, :-1] = np.log(table)
            cells = above * logs.shape[1] + own
            scores += logs.reshape(-1, *self.shares.shape).take(cells, axis=0)
            orphans = above == len(table)
            if parent is not None and orphans.any():
                below[parent] = below.get(parent, 0) + logs[:-1].swapaxes(0, 1)[own[orphans]]
            if place in below:
                summed, rows = _summed_out(table, below.pop(place)), np.flatnonzero(gaps[place])
                known = ~orphans[rows]
                scores[rows[known]] += summed[known, above[rows[known]]]
                if parent is not None and not known.all():
                    below[parent][gaps[place][orphans]] += summed[~known]

    def _lines(self, legend: Legend, columns: Sequence[str]) -> Iterator[str]:
        def figures(values: Array) -> str:
            return ", ".join(map(number, values[0]))

        words = [each.states.words(legend.names) for each in self.variables]
        yield f"Figures are for {legend.target} = {levels_text(legend.labels)}, in that order."
        yield f"share: {figures(self.shares)}"
        for variable, name, own in zip(self.variables, columns, words, strict=True):
            parent = variable.parent
            yield f"P({name} | {legend.target}{'' if parent is None else ', ' + columns[parent]})"
            given = [""] if parent is None else [f" given {said}" for said in words[parent]]
            for above, tables in zip(given, variable.table, strict=True):
                yield from (f"  {a}{above}: {figures(b)}" for a, b in zip(own, tables, strict=True))


def _summed_out(table: Array, below: Array) -> Array:
    """The log-likelihood of what lies below a gap, for each state of its parent."""
    top = below.max(axis=1, keepdims=True)
    return np.asarray(top + np.log(np.einsum("psjk,rsjk->rpjk", table, np.exp(below - top))))
