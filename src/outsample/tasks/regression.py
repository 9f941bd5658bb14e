"""Predicting a number."""

import numpy as np

from outsample.arrays import Array
from outsample.measures.catalogue import OF_NUMBERS
from outsample.measures.losses import MSE
from outsample.measures.predictions import Predictions
from outsample.tasks.base import Task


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

    def misses(self, rows: Predictions) -> tuple[Array, Array, Array]:
        errors = rows.truth - rows.answers
        return rows.answers, errors, np.abs(errors)
