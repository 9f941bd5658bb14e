"""The confusion matrix as a picture, which suits many classes."""

from collections.abc import Iterator

import numpy as np

from outsample.arrays import Array
from outsample.measures.confusion import Confusion
from outsample.numerals import count, percent, percents
from outsample.report.plots.judged import Judged
from outsample.report.plots.marks import cells
from outsample.report.plots.panel import INK, WIDE, Axis, Mark, Panel, Text

MOST_COUNTED = 16  # classes whose cells have room for a number
# The least share of its true class that gives a cell each shade.
SHADES = {0: "#dfecf6", 0.05: "#bfdaee", 0.2: "#8fbfe0", 0.5: "#1f74ad", 0.8: "#085a8f"}
DARK = 0.5


def confusion(judged: Judged) -> list[Panel]:
    """Each true class's rows, shaded by the share that went to each predicted class."""
    return [
        Panel(
            judged.titled("Confusion matrix", name),
            f"The diagonal has {percent(np.trace(matrix.counts) / matrix.counts.sum())} of rows. "
            "A cell is shaded by its share of the true class.",
            [*_marks(matrix)],
            Axis("Predicted", names=matrix.labels),
            Axis("True", names=matrix.labels),
            (640, 520) if len(matrix.labels) > 8 else (WIDE, 320),
        )
        for name, assessment in judged.assessments.items()
        if (matrix := assessment.confusion) is not None
    ]


def row_shares(matrix: Confusion) -> Array:
    totals = matrix.counts.sum(axis=1, keepdims=True)
    return np.asarray(matrix.counts / np.where(totals > 0, totals, 1))


def shades(shares: Array) -> Array:
    """From 1 to 5, or 0 for an empty cell."""
    return np.searchsorted([*SHADES], shares, "right") * (shares > 0)


def _marks(matrix: Confusion) -> Iterator[Mark]:
    shares = row_shares(matrix)
    levels, ends = shades(shares), [*SHADES, 1]
    for level, colour in enumerate(SHADES.values(), 1):
        yield cells(levels == level, colour, " to ".join(percents(*ends[level - 1 : level + 1])))
    for (true, said), rows in np.ndenumerate(matrix.counts) if len(shares) <= MOST_COUNTED else ():
        if rows:
            colour = "white" if shares[true, said] >= DARK else INK
            yield Text(said, true, [count(rows)], colour=colour)
