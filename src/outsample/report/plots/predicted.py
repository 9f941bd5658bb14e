"""Predicted against true values."""

from functools import partial
from typing import TYPE_CHECKING

from outsample.measures.predictions import Predictions
from outsample.report.plots.judged import Judged
from outsample.report.plots.panel import MOST_POINTS, Panel, reference, scatter
from outsample.report.text import short
from outsample.tasks import task_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def predicted(judged: Judged) -> list[Panel]:
    """For regression: each row's true value against its prediction."""
    return [
        Panel(
            judged.titled("Predicted and true", name),
            "A perfect model would put every row on the dotted line."
            + f" {MOST_POINTS:,} rows are drawn." * (len(rows) > MOST_POINTS),
            partial(_draw, rows),
            "Predicted",
            f"True {short(judged.target.name, 24)}",
        )
        for name, rows in judged.models.items()
        if task_of(rows).predicts_amounts
    ]


def _draw(rows: Predictions, ax: "Axes") -> None:
    scatter(ax, rows.answers, rows.truth)
    ends = [float(rows.truth.min()), float(rows.truth.max())]
    reference(ax, ends, ends)
