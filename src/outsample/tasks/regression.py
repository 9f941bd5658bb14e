"""Predicting a number."""

import numpy as np

from outsample.arrays import Array
from outsample.measures.catalogue import OF_NUMBERS
from outsample.measures.losses import MSE
from outsample.measures.predictions import Predictions
from outsample.tasks.base import Task
from outsample.views.steps.fences import target_range

LEVEL = 0.95


class Regression(Task):
    name = "regress"
    title = "Regression of"
    served_by = ("regress",)
    predicts_amounts = True
    measures = OF_NUMBERS
    default_measure = baseline_measure = MSE
    familiar_measures = ("rmse", "mae", "r2")
    miss_titles = ("Predicted", "True less predicted")
    miss_unit = "amount"

    def interval(self, held_out: Predictions, y: Array) -> tuple[float | None, tuple[float, float]]:
        errors = held_out.answers - held_out.truth
        return conformal_radius(errors, held_out.weights), target_range(y)

    def misses(self, rows: Predictions) -> tuple[Array, Array, Array]:
        errors = rows.truth - rows.answers
        return rows.answers, errors, np.abs(errors)


def conformal_radius(errors: Array, weights: Array | None = None) -> float | None:
    """The distance from a prediction within which 95% of new rows fall.

    `errors` are out-of-fold, one for each row. The new row counts as one more, whose error may be
    the largest, so too few rows (under 19) give None.
    """
    sizes = np.abs(errors)
    weights = np.ones(len(sizes)) if weights is None else weights / weights[weights > 0].mean()
    order = np.argsort(sizes)
    reached = weights[order].cumsum()
    place = np.searchsorted(reached, LEVEL * (weights.sum() + 1) * (1 - 1e-12))
    return float(sizes[order[place]]) if place < len(sizes) else None
