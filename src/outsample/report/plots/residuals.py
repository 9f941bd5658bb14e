"""Where a regression's errors are large, and how they are spread."""

import numpy as np

from outsample.arrays import Array
from outsample.numerals import decimals_for, figure
from outsample.report.plots.judged import Judged
from outsample.report.plots.marks import reference, scatter
from outsample.report.plots.panel import RED, Area, Axis, Line, Mark, Panel
from outsample.tasks import task_of

BANDS = 8
FEWEST_ROWS = 15  # in a band
ERROR = Axis("True less predicted")


def residuals(judged: Judged) -> list[Panel]:
    """For regression: the errors against the predictions, and their histogram."""
    panels = []
    for name, rows in judged.models.items():
        if not task_of(rows).predicts_amounts:
            continue
        errors = rows.truth - rows.answers
        low, high = np.quantile(errors, [0.05, 0.95])
        trend = "A bend in the line is a pattern that the model misses; a fan, errors that grow."
        places = decimals_for([max(abs(low), abs(high))])
        spread = f"Nine errors in ten lie between {figure(low, places)} and {figure(high, places)}."
        against, counts = _against(rows.answers, errors), _histogram(errors)
        predicted, counted = Axis("Predicted"), Axis("Rows", (0, None), whole=True)
        panels += [
            Panel(judged.titled("Residuals", name), trend, against, predicted, ERROR),
            Panel(judged.titled("Histogram of errors", name), spread, counts, ERROR, counted),
        ]
    return panels


def _against(predictions: Array, errors: Array) -> list[Line]:
    count = max(1, min(BANDS, len(errors) // FEWEST_ROWS))
    bands = np.array_split(np.argsort(predictions, kind="stable"), count)
    return [
        scatter(predictions, errors),
        reference([predictions.min(), predictions.max()], [0, 0]),
        Line([predictions[b].mean() for b in bands], [errors[b].mean() for b in bands], RED),
    ]


def _histogram(errors: Array) -> list[Mark]:
    """The farthest errors are counted in the end bins."""
    low, high = np.quantile(errors, [0.002, 0.998])
    margin = 1e-6 * max(abs(low), abs(high)) or 0.5
    bins = int(np.clip(np.sqrt(len(errors)), 5, 40))
    counts, edges = np.histogram(errors.clip(low, high), bins, (low - margin, high + margin))
    return [
        Area(edges.repeat(2), np.r_[0, counts.repeat(2), 0], alpha=0.75),
        reference([0, 0], [0, counts.max()]),
    ]
