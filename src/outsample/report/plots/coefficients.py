"""A linear model's strongest terms."""

import numpy as np

from outsample.report.plots.panel import (
    COLOURS,
    Axes,
    Panel,
    name_rows,
    point_style,
    reference,
    rows_size,
    text,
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

    def draw(ax: Axes) -> None:
        reference(ax, [0, 0], [-1, len(shown)])
        for number, effects in enumerate(table.per_deviation[shown].T[: len(COLOURS)]):
            label = text(table.outputs[number]) if table.outputs else None
            ax.plot(effects, np.arange(len(shown)), label=label, ms=6, **point_style(number))
        name_rows(ax, [table.terms[term] for term in shown])

    description = f"{named(table.terms[shown[0]])} is the strongest term."
    title, x = f"Coefficients of {readable.learner}", f"{table.scale} per standard deviation"
    title += ", not the saved model" * (readable.learner != result.chosen.learner)
    return [Panel(title, description, draw, x, size=rows_size(len(shown)))]
