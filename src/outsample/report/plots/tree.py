"""The top of a decision tree, from left to right so that long conditions never collide."""

import itertools
from collections.abc import Iterator

from outsample.explain.readable import top_of
from outsample.learners.trees.rules import MOSTLY, Node
from outsample.numerals import count, figure, percent
from outsample.report.plots.labels import LINE, fitted, width
from outsample.report.plots.panel import (
    COLOURS,
    FAINT,
    Axis,
    Line,
    Mark,
    Panel,
    Text,
)
from outsample.study.result import Result

MOST_LEAVES = 14
DEEPEST = 4
COLUMN, BOX = 216, 180  # pixels
MOST_LINES = 3  # of a condition


def tree(result: Result) -> list[Panel]:
    """Each box has its condition, its prediction and its training rows."""
    readable = result.explanation and result.explanation.readable
    if not readable or not readable.tree or not readable.tree.children:
        return []
    root, labels = top_of(readable.tree, MOST_LEAVES, DEEPEST), result.target.labels
    if root.leaves > 2 * MOST_LEAVES:  # a branch for each of many levels
        return []
    columns, marks = _depth(root), list[Mark]()
    _branch(marks, root, -1, itertools.count(), labels)
    lines = max(len(mark.lines) for mark in marks if isinstance(mark, Text))
    description = f"Read from the left. It has {readable.leaves:,} leaves"
    description += "." if root.leaves == readable.leaves else ", and only its top is drawn."
    if labels:
        description += (
            " A box has the predicted class and its share of the training rows there, which "
            "calibration or a threshold can leave below half."
        )
    x = Axis(limits=(-0.12, columns - 0.08), ticks={})
    y = Axis(limits=(root.leaves - 0.5, -0.5), ticks={})
    size = 16 + COLUMN * columns, 30 + LINE * (lines + 1) * root.leaves
    return [Panel(f"The tree of {readable.learner}", description, marks, x, y, size)]


def _depth(node: Node) -> int:
    return max((1 + _depth(child) for child in node.children), default=0)


def _branch(
    marks: list[Mark], node: Node, level: int, rows: Iterator[int], labels: tuple[str, ...]
) -> float:
    """Add a node and all below it to the marks, and give the row that it is on."""
    below = [_branch(marks, child, level + 1, rows, labels) for child in node.children]
    row = (below[0] + below[-1]) / 2 if below else next(rows)
    fork = level + 0.92
    for child in below:
        x, y = [max(level + 0.02, -0.12), fork, fork, level + 1.02], [row, row, child, child]
        marks.append(Line(x, y, FAINT, width=1.5))
    if level >= 0:
        said = node.predicted if node.predicted in labels else node.predicted.rpartition(MOSTLY)[0]
        coloured = node.shares and len(labels) <= len(COLOURS)
        colour = FAINT if below else COLOURS[labels.index(said) if coloured else 0]
        lines = [*fitted(node.condition, BOX, MOST_LINES), *_answer(node, said, labels)]
        marks.append(Text(level + 0.02, row, lines, "start", box=colour))
    return row


def _answer(node: Node, said: str, labels: tuple[str, ...]) -> list[str]:
    if node.mean is not None:
        answer, rows = f"→ {figure(node.mean)}", f"(mean of {count(node.weight)})"
    else:
        share = percent(node.shares[labels.index(said)])
        answer, rows = f"→ {said}", f"({share} of {count(node.weight)})"
    both = f"{answer} {rows}"
    return [both] if width(both) <= BOX else [*fitted(answer, BOX, 2), rows]
