"""A fitted tree in words, for the report to draw and the terminal to print."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.storable import storable

MOST_LEVELS_NAMED = 8


@storable
@dataclass(frozen=True)
class Node:
    """A branch of a tree, and all below it."""

    condition: str  # that leads here from the parent, such as "age <= 50.5"; empty at the root
    weight: float  # of the training rows that reach it
    predicted: str  # the commonest class, or the mean in figures
    shares: tuple[float, ...]  # of each class; empty for regression
    mean: float | None  # None for classes
    children: tuple["Node", ...] = ()

    @property
    def leaves(self) -> int:
        """How many rules end at or below this node."""
        return sum(child.leaves for child in self.children) or 1


@runtime_checkable
class SingleTree(Protocol):
    """A fitted model, of one setting, that is one tree."""

    def tree(self, names: Names, labels: Sequence[str]) -> Node:
        """The tree in words. `labels` names the classes, and is empty for regression."""


def described(
    condition: str, weight: float, values: Array, labels: Sequence[str], children: Sequence[Node]
) -> Node:
    """A node from its class shares or, where there are no labels, its mean."""
    if not len(labels):
        return Node(condition, weight, f"{values[0]:.6g}", (), float(values[0]), tuple(children))
    predicted = str(labels[int(np.argmax(values))])
    return Node(condition, weight, predicted, tuple(values.tolist()), None, tuple(children))


def one_of(column: str, levels: Sequence[str]) -> str:
    """The condition that a category takes one of these levels."""
    if len(levels) == 1:
        return f"{column} = {levels[0]}"
    hidden = len(levels) - MOST_LEVELS_NAMED
    more = f" and {hidden} more" if hidden > 0 else ""
    return f"{column} in {{{', '.join(levels[:MOST_LEVELS_NAMED])}{more}}}"


def rules(root: Node, depth: int | None = None) -> str:
    """The tree as indented rules, down to `depth` levels. Names are not escaped.

    >>> no, yes = Node("age <= 50", 8, "no", (1, 0), None), Node("age > 50", 4, "yes", (0, 1), None)
    >>> print(rules(Node("", 12, "no", (2 / 3, 1 / 3), None, (no, yes))))
    age <= 50: no (100% of 8 rows)
    age > 50: yes (100% of 4 rows)
    """
    return "\n".join(_lines(root, 0, depth)) or f"always: {_answer(root)}"


def _lines(parent: Node, level: int, depth: int | None) -> Iterator[str]:
    for node in parent.children:
        line = "|   " * level + node.condition
        if not node.children:
            yield f"{line}: {_answer(node)}"
        elif level + 1 == depth:
            yield f"{line}: {node.leaves} rules, on the whole {_answer(node)}"
        else:
            yield line
            yield from _lines(node, level + 1, depth)


def _answer(node: Node) -> str:
    count = f"{node.weight:,.1f}".removesuffix(".0")
    share = f"{max(node.shares):.0%} of " if node.shares and node.weight else ""
    return f"{node.predicted} ({share}{count} row{'' if count == '1' else 's'})"
