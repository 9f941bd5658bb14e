"""A fitted tree in words, for the report to draw and the terminal to print."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.data.spelling import levels_text, spelling
from outsample.learners.printing import Legend, Printout, about_rows, rows_text
from outsample.numerals import percent, typed
from outsample.storage.values import storable
from outsample.views.bins import Ranks

MOSTLY = ", though mostly "


@storable("tree_node")
@dataclass(frozen=True)
class Node:
    """A branch of a tree, and all below it."""

    condition: str  # that leads here from the parent, such as "age <= 50.5"; empty at the root
    weight: float  # of the training rows that reach it
    predicted: str  # the commonest class, or the mean in figures
    shares: tuple[float, ...]  # of each class; empty for regression
    mean: float | None  # None for classes
    children: tuple["Node", ...] = ()
    probabilities: str = ""  # after calibration, in words

    @property
    def leaves(self) -> int:
        """How many rules end at or below this node."""
        return sum(child.leaves for child in self.children) or 1


@dataclass(frozen=True)
class Wording:
    """Words for the splits below a node, which name no level that cannot reach it."""

    names: Names
    labels: Sequence[str]
    ranks: Ranks
    # For each column split above, whether each of its levels gets here, and lastly a missing one.
    reaching: Mapping[int, Array] = field(default_factory=dict)

    def node(self, condition: str, weight: float, values: Array, children: Sequence[Node]) -> Node:
        """A node from its class shares or, where there are no labels, its mean."""
        if not len(self.labels):
            return Node(condition, weight, typed(values[0]), (), values.item(), tuple(children))
        predicted = str(self.labels[int(np.argmax(values))])
        return Node(condition, weight, predicted, tuple(values.tolist()), None, tuple(children))

    def side(
        self, column: int, threshold: float, right: bool, missing: bool
    ) -> tuple[str, "Wording"]:
        """The condition for one side of a threshold, and the wording below it."""
        category = column - len(self.names.numbers)
        ranks = self.ranks.ranks[category] if category >= 0 else np.array([np.nan])
        taken = ranks > threshold if right else ranks <= threshold
        taken[-1] = missing
        taken &= self.reaching.get(column, True)
        name = self.names.categories[category] if category >= 0 else self.names.numbers[column]
        name, written = spelling(name, self.names, _exact)
        if threshold == -math.inf:
            text = f"{name} is {'known' if right else 'missing'}"
        else:
            compared = f"{name} {'>' if right else '<='} {written(threshold)}"
            text = self._one_of(category, taken) if category >= 0 else compared
            text += " or missing" if taken[-1] else ""
        return text, replace(self, reaching={**self.reaching, column: taken})

    def level(self, column: int, rank: int) -> str:
        """The condition that a category takes the level of this rank."""
        category = column - len(self.names.numbers)
        return self._one_of(category, self.ranks.ranks[category] == rank)

    def _one_of(self, category: int, taken: Array) -> str:
        name = self.names.categories[category]
        levels = [self.names.levels[category][code] for code in np.flatnonzero(taken[:-1])]
        if len(levels) == 1:
            return f"{name} = {levels_text(levels)}"
        return f"{name} in {{{levels_text(levels)}}}"


def _exact(threshold: float) -> str:
    """Short where only rounding is lost. C4.5's thresholds are cells, which must stay below."""
    short = typed(threshold, 12)
    return short if math.isclose(float(short), threshold, rel_tol=1e-15) else str(float(threshold))


def tree_printout(root: Node, legend: Legend, features: Sequence[int], *gaps: str) -> Printout:
    """`features` are the positions of those that it splits, and `gaps` says where gaps go."""
    names, root = (*legend.names.numbers, *legend.names.categories), _decided(root, legend)
    return Printout(
        "The tree",
        tuple(_lines(root)) or (rules(root),),
        root.leaves - 1,
        "split",
        tuple(names[at] for at in sorted(set(features))),
        about_rows(_weights(root)),
        gaps,
        drawing=root,
    )


def _weights(node: Node) -> list[float]:
    return [node.weight, *(weight for child in node.children for weight in _weights(child))]


def _decided(node: Node, legend: Legend) -> Node:
    """With costs, a threshold or calibration, a leaf need not predict its commonest class."""
    children = tuple(_decided(child, legend) for child in node.children)
    if node.mean is not None:
        [said] = legend.answers(np.array([[node.mean]]))
        return replace(node, predicted=said, children=children)
    outputs = legend.outputs(np.array([node.shares]))
    said = legend.labels[legend.decision.apply(outputs)[0]]
    said = said if said == node.predicted else said + MOSTLY + node.predicted
    probabilities = legend.probabilities(outputs[0])
    return replace(node, predicted=said, children=children, probabilities=probabilities)


def rules(root: Node) -> str:
    """The tree as indented rules. Names are not escaped.

    >>> no, yes = Node("age <= 50", 8, "no", (1, 0), None), Node("age > 50", 4, "yes", (0, 1), None)
    >>> print(rules(Node("", 12, "no", (2 / 3, 1 / 3), None, (no, yes))))
    age <= 50: no (100% of 8 rows)
    age > 50: yes (100% of 4 rows)
    """
    return "\n".join(_lines(root)) or f"always: {_answer(root)}"


def _lines(parent: Node, level: int = 0) -> Iterator[str]:
    for node in parent.children:
        line = "|   " * level + node.condition
        if not node.children:
            yield f"{line}: {_answer(node)}"
        else:
            yield line
            yield from _lines(node, level + 1)


def _answer(node: Node) -> str:
    share = f"{percent(max(node.shares))} of " if node.shares and node.weight else ""
    answer = f"{node.predicted} ({share}{rows_text(node.weight)})"
    return f"{answer}; {node.probabilities}" if node.probabilities else answer
