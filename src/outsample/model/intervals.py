"""Prediction intervals that fit the row: normalised, Mondrian conformal prediction.

Each held-out error is divided by its row's expected spread. Within each band of predictions, the
two tails of those scores give the lower and the upper limit, so that a skew can change with the
prediction.
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.errors import InputError
from outsample.model.conformal import Scores, effective_rows, misses_allowed
from outsample.model.spread import Spread
from outsample.numerals import typed
from outsample.storage.layouts import require
from outsample.storage.values import storable

FEWEST_ROWS = 19  # that a 95% interval takes
MOST_BANDS, BAND_ROWS = 5, 250


@storable("prediction_intervals")
@dataclass(frozen=True)
class Intervals:
    spread: Spread
    edges: Annotated[Array, "finite _"]  # the predictions at which a new band starts
    bands: tuple[Scores, ...]
    exposures: tuple[float, float] | None = None  # the least and the most in training

    @classmethod
    def of(
        cls, spread: Spread, predicted: Array, scores: Array, weights: Array, groups: Array | None
    ) -> "Intervals":
        """From held-out errors over their spreads, which were fitted without them too."""

        def band(rows: Array) -> Scores:
            together = None if groups is None else groups[rows]
            worth = effective_rows(scores[rows], weights[rows], together)
            return Scores(scores[rows], weights[rows], worth)

        count = min(int(effective_rows(scores, weights, groups)) // BAND_ROWS, MOST_BANDS)
        edges = _edges(predicted, weights, count)
        places = edges.searchsorted(predicted, "right")
        return cls(spread, edges, tuple(band(places == at) for at in range(len(edges) + 1)))

    def check(self) -> None:
        require(len(self.bands) == len(self.edges) + 1, "a band has no rows")

    def limits(self, features: Features, predicted: Array, level: float) -> Array:
        """Rows × 2. They always hold the prediction itself."""
        spreads = self.spread.of(features, predicted)
        if self.exposures is not None and features.exposure is not None:
            # Over a little exposure the error is mostly chance, and over much it is the rate's.
            beyond = features.exposure / features.exposure.clip(*self.exposures)
            spreads = spreads * np.maximum(beyond, np.sqrt(beyond))
        return self.around(predicted, spreads, level)

    def around(self, predicted: Array, spreads: Array, level: float) -> Array:
        """The same, where the spreads are known."""
        rows = sum(len(band.values) for band in self.bands)
        if not misses_allowed(level, rows):
            highest = math.floor(1e4 * rows / (rows + 1)) / 1e4
            raise InputError(
                f"{rows:,} held-out rows are too few for an interval at level {typed(level)}.",
                f"The highest that they allow is {typed(highest)}.",
            )
        reaches = np.array([self._reach(band, level) for band in self.bands])
        places = self.edges.searchsorted(predicted, "right")
        return np.asarray(predicted[:, None] + spreads[:, None] * reaches[places])

    def _reach(self, band: Scores, level: float) -> tuple[float, float]:
        """The misses are shared between the two ends. With fewer than two, the ends are alike."""
        misses = misses_allowed(level, band.effective_rows)
        if misses > 1:
            high = -replace(band, values=-band.values).lowest(misses - misses // 2)
            return min(band.lowest(misses // 2), 0.0), max(high, 0.0)
        if misses:
            low = replace(band, values=-np.abs(band.values)).lowest(1)
        else:
            low = -max(np.abs(each.values).max() for each in self.bands)
        return low, -low


def _edges(predicted: Array, weights: Array, count: int) -> Array:
    """Bands of equal weight. Where predictions tie, a band under half its size joins the next."""
    shares = np.arange(1, count) / count
    edges, start = [], 0.0
    for edge in np.quantile(predicted, shares, weights=weights, method="inverted_cdf"):
        below = np.average(predicted < edge, weights=weights)
        if below - start >= 0.5 / count:
            edges.append(edge)
            start = below
    return np.array(edges, float)
