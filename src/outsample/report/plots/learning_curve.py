"""The measure against the number of training rows."""

from outsample.numerals import decimals_for, figure
from outsample.report.plots.marks import band, training_line, values_and_limits
from outsample.report.plots.panel import WIDE, Axis, Line, Mark, Panel
from outsample.report.wording import lowered, measure_title
from outsample.study.result import LearningPoint, Result

WORTHWHILE = 0.02  # of the measure


def learning_curve(result: Result) -> list[Panel]:
    """The best single learner on growing shares of the rows, and whether more would help."""
    points = [point for point in result.learning_curve if point.held_out.value is not None]
    if len(points) < 2:
        return []
    rows = [point.rows for point in points]
    value, low, high = values_and_limits([point.held_out for point in points])
    marks: list[Mark] = [
        band(rows, low, high),
        Line(rows, value, label="held out", marker="o"),
        training_line(rows, [point.training for point in points]),
    ]
    title, advice = f"Learning curve of {result.chosen.best_single}", _advice(result, *points[-2:])
    axes = Axis("Training rows", (0, None), whole=True), Axis(measure_title(result))
    return [Panel(title, advice, marks, *axes, (WIDE, 250))]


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
