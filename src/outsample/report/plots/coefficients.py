"""A linear model's strongest terms."""

import numpy as np

from outsample.report.plots.marks import (
    points,
    reference,
    rows_size,
)
from outsample.report.plots.panel import (
    COLOURS,
    Axis,
    Panel,
)
from outsample.report.text import named
from outsample.study.result import Result

MOST_TERMS = 15


def coefficients(result: Result) -> list[Panel]:
    """Per standard deviation of each term, so that they can be compared."""
    readable = result.explanation and result.explanation.readable
    if not readable or not readable.linear or not readable.linear.coefficients.terms:
        return []
    table = readable.linear.coefficients
    shown = table.strongest(MOST_TERMS)
    marks = [reference([0, 0], [-1, len(shown)])]
    for at, effects in enumerate(table.per_deviation[shown].T[: len(COLOURS)]):
        label = table.outputs[at] if table.outputs else ""
        marks.append(points(at, effects, np.arange(len(shown)), label, size=8))
    description = f"{named(table.terms[shown[0]])} is the strongest term."
    title = f"Coefficients of {readable.learner}"
    title += ", not the saved model" * (readable.learner != result.chosen.learner)
    x = Axis(f"{table.scale} per standard deviation")
    y = Axis(names=[table.terms[term] for term in shown])
    return [Panel(title, description, marks, x, y, rows_size(len(shown)))]
