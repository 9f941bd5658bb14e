"""The measure against the number of columns."""

import numpy as np

from outsample.data.words import counted
from outsample.numerals import decimals_for, figure
from outsample.report.plots.panel import BLUE, RED, Axes, Panel
from outsample.report.wording import lowered, measure_title
from outsample.study.result import Result


def column_curve(result: Result) -> list[Panel]:
    """The best single learner on the best so many columns. It takes `max_columns`."""
    points = [point for point in result.column_curve if point.held_out.value is not None]
    if len(points) < 2:
        return []
    counts = [point.columns for point in points]
    figures = [(p.held_out.value, p.held_out.low, p.held_out.high) for p in points]
    value, low, high = np.array(figures, float).T
    saved = int(np.abs(np.subtract(counts, len(result.chosen.columns))).argmin())

    def draw(ax: Axes) -> None:
        ax.fill_between(counts, low, high, color=BLUE, alpha=0.15, linewidth=0)
        ax.plot(counts, value, color=BLUE, marker="o", label="held out")
        ax.plot(counts[saved], value[saved], "D", color=RED, label="saved")
        ax.set_xscale("log")
        ax.set_xticks(counts, [f"{count:,}" for count in counts])
        ax.minorticks_off()

    places = decimals_for([points[saved].held_out])
    description = (
        f"The {lowered(measure_title(result))} is {figure(value[saved], places)} with "
        f"{counted(counts[saved], 'column')}, and {figure(value[-1], places)} with {counts[-1]:,}. "
        "Every point keeps the settings that were tuned for the saved number."
    )
    title = f"{result.chosen.best_single} on fewer columns"
    return [Panel(title, description, draw, "Columns", measure_title(result), (4.05, 2.6))]
