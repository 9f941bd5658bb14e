"""Measures for counts, prices and demand, whose errors grow with their size."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.measures.base import Measure, Needs, Reading
from outsample.measures.limits import Limits, Span
from outsample.measures.losses import RMSE, MeanLoss, absolute_errors
from outsample.measures.predictions import Predictions

LEAST_MEAN = 1e-15  # of the true value, so that one prediction of 0 leaves the deviance finite


@dataclass(frozen=True)
class OfAmounts(Measure):
    """Another measure, of values that are never negative."""

    inner: Measure
    scale: Callable[[Array], Array] = np.asarray  # on which the inner measure meets the values
    divides: bool = False  # by the true value, which then may not be 0; a prediction may be any
    greater_is_better: bool = field(default=False, kw_only=True)
    needs: Needs = field(default="numbers", kw_only=True)

    def unsuited(self, rows: Predictions) -> str | None:
        least = rows.truth.min(initial=np.inf)
        if self.divides and least <= 0:
            return "some true values are 0 or negative"
        return "some true values are negative" if least < 0 else None

    def read(self, predictions: Predictions) -> Reading:
        if reason := self.unsuited(predictions):
            return Reading.undefined(reason)
        if not self.divides and (predictions.answers < 0).any():
            return Reading.undefined("some predictions are negative")
        return self.inner.read(self._scaled(predictions))

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        return self.inner.limits(self._scaled(predictions), span)

    def _scaled(self, rows: Predictions) -> Predictions:
        if self.scale is np.asarray:
            return rows
        return replace(rows, truth=self.scale(rows.truth), predicted=self.scale(rows.answers))


def relative_errors(rows: Predictions) -> Array:
    return np.asarray(absolute_errors(rows) / rows.truth)


def poisson_deviances(rows: Predictions) -> Array:
    truth, mean = rows.truth, rows.answers
    ratio = np.divide(mean, truth, out=np.ones(len(rows)), where=truth > 0)
    halves = mean - truth - truth * np.log(np.maximum(ratio, LEAST_MEAN))
    return np.asarray(2 * np.maximum(halves, 0))  # rounding may leave a perfect one just below


MAPE = OfAmounts("mape", "MAPE", MeanLoss("", "", relative_errors), divides=True)
RMSLE = OfAmounts("rmsle", "RMSLE", RMSE, np.log1p)
POISSON_DEVIANCE = OfAmounts(
    "poisson_deviance", "Poisson deviance", MeanLoss("", "", poisson_deviances)
)
