"""The confusion matrix as a picture, which suits many classes."""

from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.measures.confusion import Confusion
from outsample.numerals import count, percent
from outsample.report.plots.judged import Judged
from outsample.report.plots.panel import INK, Axes, Panel, text

MOST_COUNTED = 10  # classes whose cells have room for a number
MOST_NAMED = 26


def confusion(judged: Judged) -> list[Panel]:
    """Each true class's rows, shaded by the share that went to each predicted class."""
    return [
        Panel(
            judged.titled("Confusion matrix", name),
            f"The diagonal has {percent(np.trace(matrix.counts) / matrix.counts.sum())} of rows. "
            "Darker cells hold more of their true class.",
            partial(_draw, matrix),
            "Predicted",
            "True",
            (4.8, 4.6) if len(matrix.labels) > MOST_COUNTED else (3.6, 3.2),
        )
        for name, assessment in judged.assessments.items()
        if (matrix := assessment.confusion) is not None
    ]


def row_shares(matrix: Confusion) -> Array:
    totals = matrix.counts.sum(axis=1, keepdims=True)
    return np.asarray(matrix.counts / np.where(totals > 0, totals, 1))


def _draw(matrix: Confusion, ax: Axes) -> None:
    shares, classes = row_shares(matrix), len(matrix.labels)
    # The root makes rare mistakes visible beside the diagonal.
    ax.imshow(np.sqrt(shares), "Blues", vmin=0, vmax=1, interpolation="none", aspect="auto")
    down = range(0, classes, -(-classes // MOST_NAMED))
    letters = min(max(map(len, matrix.labels)), 8)
    along = range(0, classes, -(-classes * (letters + 1) // 52) if classes > MOST_COUNTED else 1)
    width = max(letters if classes > MOST_COUNTED else 36 // classes - 1, 2)
    ax.set_yticks(down, [text(matrix.labels[code], 12) for code in down])
    ax.set_xticks(along, [text(matrix.labels[code], width) for code in along])
    for (true, said), rows in np.ndenumerate(matrix.counts) if classes <= MOST_COUNTED else ():
        colour = "white" if shares[true, said] > 0.35 else INK
        ax.text(said, true, count(rows), color=colour, ha="center", va="center", fontsize=8)
