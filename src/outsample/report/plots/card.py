"""A scorecard: the points for each condition, and the risk at each total."""

import numpy as np

from outsample.learners.scorecard import RiskTable
from outsample.numerals import percents, signed
from outsample.report.plots.marks import (
    UNIT,
    boxes,
)
from outsample.report.plots.panel import (
    BLUE,
    GREY,
    RED,
    WIDE,
    Axis,
    Line,
    Mark,
    Panel,
    Text,
    padded,
)


def card(table: RiskTable) -> list[Panel]:
    if not table.conditions:
        return []
    rows = np.arange(len(table.conditions))
    marks: list[Mark] = [Line([0, 0], [-1, len(rows)], GREY, width=1)]
    for colour, own in ((RED, table.points > 0), (BLUE, table.points < 0)):
        marks.append(boxes(0, table.points[own], rows[own] - 0.3, rows[own] + 0.3, colour=colour))
    limits = padded(np.r_[0, table.points], 0.2)
    for row, worth in enumerate(table.points.tolist()):
        beyond = worth + np.sign(worth) * 0.02 * np.ptp(limits)
        marks.append(Text(beyond, row, [signed(str(worth))], "start" if worth > 0 else "end"))
    adding = "Add the points of the conditions that a row meets."
    x, y = Axis(limits=limits, ticks={}), Axis(names=table.conditions)
    rising = "It rises from {} to {}.".format(*percents(*table.risks[[0, -1]], fine=True))
    risks = [Line(table.totals, table.risks, marker="o")]
    totals, risk = Axis("Total", whole=True), Axis(f"Probability of {table.label}", UNIT)
    return [
        Panel("The points", adding, marks, x, y, (WIDE, 30 + 44 * len(rows))),
        Panel("The risk at each total", rising, risks, totals, risk),
    ]
