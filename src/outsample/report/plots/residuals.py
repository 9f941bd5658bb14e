"""Where a regression's errors are large, and how they are spread."""

from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.numerals import figure
from outsample.report.plots.judged import Judged
from outsample.report.plots.panel import BLUE, RED, Axes, Panel, reference, scatter
from outsample.tasks import task_of

BANDS = 8
FEWEST_ROWS = 15  # in a band
ERROR = "True less predicted"


def residuals(judged: Judged) -> list[Panel]:
    """For regression: the errors against the predictions, and their histogram."""
    panels = []
    for name, rows in judged.models.items():
        if not task_of(rows).predicts_amounts:
            continue
        errors = rows.truth - rows.answers
        low, high = np.quantile(errors, [0.05, 0.95])
        trend = "A bend in the line is a pattern that the model misses; a fan, errors that grow."
        spread = f"Nine errors in ten lie between {figure(low)} and {figure(high)}."
        against = partial(_against, rows.answers, errors)
        histogram = partial(_histogram, errors)
        panels += [
            Panel(judged.titled("Residuals", name), trend, against, "Predicted", ERROR),
            Panel(judged.titled("Spread of errors", name), spread, histogram, ERROR, "Rows"),
        ]
    return panels


def _against(predictions: Array, errors: Array, ax: Axes) -> None:
    scatter(ax, predictions, errors)
    reference(ax, [predictions.min(), predictions.max()], [0, 0])
    count = max(1, min(BANDS, len(errors) // FEWEST_ROWS))
    bands = np.array_split(np.argsort(predictions, kind="stable"), count)
    ax.plot([predictions[b].mean() for b in bands], [errors[b].mean() for b in bands], color=RED)


def _histogram(errors: Array, ax: Axes) -> None:
    """The farthest errors are counted in the end bins."""
    low, high = np.quantile(errors, [0.002, 0.998])
    margin = 1e-6 * max(abs(low), abs(high)) or 0.5
    bins = int(np.clip(np.sqrt(len(errors)), 5, 40))
    counts, edges = np.histogram(errors.clip(low, high), bins, (low - margin, high + margin))
    ax.stairs(counts, edges, fill=True, color=BLUE, alpha=0.75)
    reference(ax, [0, 0], [0, counts.max()])
