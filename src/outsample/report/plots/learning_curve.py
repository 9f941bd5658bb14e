"""The measure against the number of training rows."""

import numpy as np

from outsample.numerals import decimals_for, figure
from outsample.report.plots.panel import BLUE, Axes, Panel, training_line
from outsample.report.wording import lowered, measure_title
from outsample.study.result import LearningPoint, Result

WORTHWHILE = 0.02  # of the measure


def learning_curve(result: Result) -> list[Panel]:
    """The best single learner on growing shares of the rows, and whether more would help."""
    points = [point for point in result.learning_curve if point.held_out.value is not None]
    if len(points) < 2:
        return []
    rows = [point.rows for point in points]
    figures = [(p.held_out.value, p.held_out.low, p.held_out.high) for p in points]
    value, low, high = np.array(figures, float).T

    def draw(ax: Axes) -> None:
        ax.fill_between(rows, low, high, color=BLUE, alpha=0.15, linewidth=0)
        ax.plot(rows, value, color=BLUE, marker="o", label="held out")
        training_line(ax, rows, [point.training for point in points])
        ax.set_xlim(left=0)

    title, advice = f"Learning curve of {result.chosen.best_single}", _advice(result, *points[-2:])
    return [Panel(title, advice, draw, "Training rows", measure_title(result), (4.05, 2.6))]


def _advice(result: Result, fewer: LearningPoint, more: LearningPoint) -> str:
    """By the last doubling. A gain counts if it is neither trifling nor lost in the interval."""
    before, after = fewer.held_out, more.held_out
    assert before.value is not None
    assert after.value is not None
    gain = (after.value - before.value) * (1 if result.greater_is_better else -1)
    noise = 0.0 if after.low is None or after.high is None else (after.high - after.low) / 4
    if gain <= WORTHWHILE * abs(before.value):
        conclusion = "More rows of the same kind would help little"
    else:
        conclusion = f"More rows {'would probably' if gain > noise else 'might'} help"
    places = decimals_for([after])
    return (
        f"{conclusion}: going from {fewer.rows:,} rows to {more.rows:,} took the "
        f"{lowered(measure_title(result))} from {figure(before.value, places)} "
        f"to {figure(after.value, places)}."
    )
