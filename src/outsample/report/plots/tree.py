"""The top of a decision tree, from left to right so that long conditions never collide."""

import itertools
import textwrap
from collections.abc import Iterator

from outsample.explain.readable import top_of
from outsample.learners.trees.rules import MOSTLY, Node
from outsample.numerals import count, figure, percent
from outsample.report.plots.panel import COLOURS, FAINT, Axes, Panel, text
from outsample.report.text import short
from outsample.study.result import Result

MOST_LEAVES = 14
DEEPEST = 4
LETTERS = 29  # across a box
COLUMN, ROW = 2.25, 0.66  # inches


def tree(result: Result) -> list[Panel]:
    """Each box has its condition, its prediction and its training rows."""
    readable = result.explanation and result.explanation.readable
    if not readable or not readable.tree or not readable.tree.children:
        return []
    root, labels = top_of(readable.tree, MOST_LEAVES, DEEPEST), result.target.labels
    if root.leaves > 2 * MOST_LEAVES:  # a branch for each of many levels
        return []
    columns = _depth(root)

    def draw(ax: Axes) -> None:
        _branch(ax, root, -1, itertools.count(), labels)
        ax.set(xlim=(-0.12, columns - 0.08), ylim=(root.leaves - 0.5, -0.5), xticks=[], yticks=[])
        ax.set_axis_off()

    description = f"Read from the left. It has {readable.leaves:,} leaves"
    description += "." if root.leaves == readable.leaves else ", and only its top is drawn."
    size = (0.5 + COLUMN * columns, 0.4 + ROW * root.leaves)
    return [Panel(f"The tree of {readable.learner}", description, draw, size=size)]


def _depth(node: Node) -> int:
    return max((1 + _depth(child) for child in node.children), default=0)


def _branch(
    ax: Axes, node: Node, level: int, rows: Iterator[int], labels: tuple[str, ...]
) -> float:
    """Draw a node and all below it, and give the row that it is on."""
    below = [_branch(ax, child, level + 1, rows, labels) for child in node.children]
    row = (below[0] + below[-1]) / 2 if below else next(rows)
    fork = level + 0.92
    for child in below:
        x, y = [max(level, -0.12), fork, fork, level + 1], [row, row, child, child]
        ax.plot(x, y, color=FAINT, linewidth=1.2)
    if level >= 0:
        said = node.predicted if node.predicted in labels else node.predicted.rpartition(MOSTLY)[0]
        coloured = node.shares and len(labels) <= len(COLOURS)
        colour = COLOURS[labels.index(said) if coloured else 0]
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": FAINT}
        box |= {} if below else {"edgecolor": colour}
        first, *rest = textwrap.wrap(node.condition, LETTERS, break_on_hyphens=False) or [""]
        lines = filter(None, [first, " ".join(rest), _answer(node, said, labels)])
        words = "\n".join(text(line, LETTERS) for line in lines)
        ax.text(level + 0.02, row, words, va="center", fontsize=8.5, bbox=box)
    return row


def _answer(node: Node, said: str, labels: tuple[str, ...]) -> str:
    if node.mean is not None:
        return f"→ {figure(node.mean)} (mean of {count(node.weight)})"
    share = percent(node.shares[labels.index(said)])
    return f"→ {short(said, 11)} ({share} of {count(node.weight)})"
