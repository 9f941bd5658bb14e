"""The measure against the number of columns."""

import numpy as np

from outsample.data.words import counted
from outsample.numerals import count, decimals_for, figure
from outsample.report.plots.marks import (
    band,
    values_and_limits,
)
from outsample.report.plots.panel import (
    RED,
    WIDE,
    Axis,
    Line,
    Mark,
    Panel,
)
from outsample.report.wording import lowered, measure_title
from outsample.study.result import Result


def column_curve(result: Result) -> list[Panel]:
    """The best single learner on the best so many columns. It takes `max_columns`."""
    points = [point for point in result.column_curve if point.held_out.value is not None]
    if len(points) < 2:
        return []
    counts = [point.columns for point in points]
    value, low, high = values_and_limits([point.held_out for point in points])
    saved = int(np.abs(np.subtract(counts, len(result.chosen.columns))).argmin())
    doublings = np.log2(counts)
    marks: list[Mark] = [
        band(doublings, low, high),
        Line(doublings, value, label="held out", marker="o"),
        Line(doublings[[saved]], value[[saved]], RED, "saved", width=0, marker="D", size=8),
    ]
    places = decimals_for([points[saved].held_out])
    description = (
        f"The {lowered(measure_title(result))} is {figure(value[saved], places)} with "
        f"{counted(counts[saved], 'column')}, and {figure(value[-1], places)} with {counts[-1]:,}. "
        "Every point keeps the settings that were tuned for the saved number."
    )
    title = f"{result.chosen.best_single} on fewer columns"
    x = Axis("Columns", ticks=dict(zip(doublings, map(count, counts), strict=True)))
    return [Panel(title, description, marks, x, Axis(measure_title(result)), (WIDE, 250))]
