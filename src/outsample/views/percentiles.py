"""A bounded view for small side models: numbers by their percentiles, and the commonest levels."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.features import Features
from outsample.storage.values import storable

KNOTS = 17
MOST_LEVELS = 12
MOST_COLUMNS = 256  # a wider table gets no terms at all


@storable("percentile_scale")
@dataclass(frozen=True)
class Percentiles:
    """Where a number stands among the training rows, from -1 to 1. A gap stays NaN."""

    knots: Annotated[Array, "finite count"]
    places: Annotated[Array, "finite count"]

    @classmethod
    def of(cls, values: Array, knots: int = KNOTS) -> "Percentiles":
        known = np.sort(values[~np.isnan(values)])
        if not len(known):
            return cls(np.zeros(1), np.zeros(1))
        found = np.unique(known[np.linspace(0, len(known) - 1, knots).round().astype(int)])
        middles = known.searchsorted(found) + known.searchsorted(found, "right")
        return cls(found, middles / len(known) - 1)

    def apply(self, values: Array) -> Array:
        return np.asarray(np.interp(values, self.knots, self.places))


@storable("percentile_view")
@dataclass(frozen=True)
class PercentileTerms:
    """A line and a parabola for each number, and a flag for each gap and common level."""

    scales: tuple[Percentiles, ...]
    gapped: Annotated[Array, "index _ < scales"]
    levels: Annotated[tuple[Array, ...], "finite _"]  # for each category; -1 is a gap

    @classmethod
    def of(cls, features: Features) -> "PercentileTerms":
        numbers, codes = features.numbers, features.codes
        if numbers.shape[1] + codes.shape[1] > MOST_COLUMNS:
            return cls((), np.empty(0, np.int64), ())
        counted = (np.unique(column, return_counts=True) for column in codes.T)
        levels = tuple(seen[commonest(counts, MOST_LEVELS)] for seen, counts in counted)
        gapped = np.flatnonzero(np.isnan(numbers).any(axis=0))
        return cls(tuple(map(Percentiles.of, numbers.T)), gapped, levels)

    def apply(self, features: Features) -> Array:
        """Terms × rows. Each has a spread of about 1, or less if it seldom varies."""
        numbers, codes = features.numbers.T, features.codes.T
        places = [scale.apply(numbers[at]) for at, scale in enumerate(self.scales)]
        lines = np.nan_to_num(np.reshape(places, (len(places), len(features))) * 3**0.5, copy=False)
        flags = [2.0 * (codes[at] == kept[:, None]) for at, kept in enumerate(self.levels)]
        return np.vstack([lines, lines**2 - 1, 2.0 * np.isnan(numbers[self.gapped]), *flags])
