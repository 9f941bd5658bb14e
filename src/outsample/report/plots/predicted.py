"""Predicted against true values."""

from outsample.measures.predictions import Predictions
from outsample.report.plots.judged import Judged
from outsample.report.plots.marks import MOST_POINTS, reference, scatter
from outsample.report.plots.panel import Axis, Line, Panel
from outsample.tasks import task_of


def predicted(judged: Judged) -> list[Panel]:
    """For regression: each row's true value against its prediction."""
    return [
        Panel(
            judged.titled("Predicted and true", name),
            "A perfect model would put every row on the dotted line."
            + f" {MOST_POINTS:,} rows are drawn." * (len(rows) > MOST_POINTS),
            [scatter(rows.answers, rows.truth), _perfect(rows)],
            Axis("Predicted"),
            Axis(f"True {judged.target.name}"),
        )
        for name, rows in judged.models.items()
        if task_of(rows).predicts_amounts
    ]


def _perfect(rows: Predictions) -> Line:
    ends = [float(rows.truth.min()), float(rows.truth.max())]
    return reference(ends, ends)
