"""The view for distances and linear models: numbers imputed and scaled, categories one-hot."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet

MOST_LEVELS = 64  # rarer levels share the all-zero code


@storable("standard_view")
@dataclass(frozen=True)
class Standard:
    """Its columns: the numbers, a flag for each number that had gaps, one for each level kept."""

    centre: Annotated[Array, "finite numbers"]
    # Infinite for a constant column, which then reads 0 in new rows too.
    scale: Annotated[Array, "positive numbers"]
    # Positions of the numbers that had missing values.
    gapped: Annotated[Array, "index _ < numbers"]
    # For each category, the codes that have a column.
    levels: Annotated[tuple[Array, ...], "index _"]

    @property
    def width(self) -> int:
        return len(self.centre) + len(self.gapped) + sum(map(len, self.levels))

    def apply(self, features: Features) -> Array:
        """A float64 matrix with no missing values."""
        scaled = features.numbers - self.centre
        scaled *= 1 / self.scale
        missing = np.isnan(scaled)
        if missing.any():
            scaled[missing] = 0.0
        if not len(self.gapped) and not self.levels:
            return scaled
        flags = [
            codes[:, None] == kept
            for codes, kept in zip(features.codes.T, self.levels, strict=True)
        ]
        joined = np.hstack([missing[:, self.gapped], *flags])  # far quicker while they are bytes
        return np.ascontiguousarray(np.hstack([scaled, joined]))

    def column_names(self, names: Names) -> list[str]:
        """A name for each column that `apply` gives."""
        flags = [f"{names.numbers[column]} is missing" for column in self.gapped]
        for category, levels, kept in zip(names.categories, names.levels, self.levels, strict=True):
            flags += [f"{category} = {levels[code]}" for code in kept]
        return [*names.numbers, *flags]


def standard(train: TrainingSet) -> Standard:
    """Learn the view."""
    numbers = train.features.numbers
    missing = np.isnan(numbers)
    centre, scale = centre_and_scale(numbers, missing, train.weights)
    levels = tuple(_common_levels(codes) for codes in train.features.codes.T)
    gaps = missing.sum(axis=0) if missing.any() else np.zeros(0)
    return Standard(centre, scale, np.flatnonzero((gaps > 0) & (gaps < len(numbers))), levels)


def flag_count(names: Names) -> int:
    """At most how many columns the categories get."""
    return sum(min(len(levels), MOST_LEVELS) for levels in names.levels)


def softened(standardised: Array, dtype: type = np.float64) -> Array:
    """Unchanged near the mean and logarithmic far from it, so that no outlier swamps the rest."""
    return np.asarray(2 * np.arcsinh(np.clip(standardised / 2, -1e30, 1e30).astype(dtype)))


def centre_and_scale(numbers: Array, missing: Array, weights: Array) -> tuple[Array, Array]:
    """Weighted means and standard deviations of the values present, in any units."""
    with np.errstate(over="ignore", invalid="ignore"):
        centre, scale = _moments(numbers, missing, weights)
    # Where the squares may have overflowed or vanished, measure again in a power of two.
    if len(odd := np.flatnonzero(~((scale > 1e-140) & (scale < 1e140)))):
        largest = np.fmax.reduce(np.abs(numbers[:, odd]), initial=0.0)
        exponents = np.frexp(largest)[1]
        moments = _moments(np.ldexp(numbers[:, odd], -exponents), missing[:, odd], weights)
        centre[odd], scale[odd] = np.ldexp(moments, exponents)
    # Rounding leaves a constant column a tiny spread, which scaling would blow up.
    rounding = len(numbers) * np.finfo(float).eps * np.abs(centre)
    return centre, np.where(scale <= np.maximum(rounding, np.finfo(float).tiny), np.inf, scale)


def _moments(numbers: Array, missing: Array, weights: Array) -> tuple[Array, Array]:
    gapped = missing.any()
    present = np.maximum(weights @ ~missing, 1e-300) if gapped else weights.sum()
    centre = weights @ (np.where(missing, 0.0, numbers) if gapped else numbers) / present
    offsets = numbers - centre
    if gapped:
        offsets[missing] = 0.0
    return centre, np.sqrt(weights @ np.square(offsets, out=offsets) / present)


def _common_levels(codes: Array) -> Array:
    seen, counts = np.unique(codes[codes >= 0], return_counts=True)
    return seen[commonest(counts, MOST_LEVELS)]


def mean_target(train: TrainingSet) -> float:
    """The weighted mean."""
    return float(np.average(train.target, weights=train.weights))


def centred_target(train: TrainingSet) -> Array:
    """The target less its weighted mean."""
    return train.target - mean_target(train)


def standard_target(train: TrainingSet) -> tuple[Array, float, float]:
    """The standardised target, and the centre and scale that undo it. A constant has scale 0."""
    column = train.target[:, None]
    (centre,), (scale,) = centre_and_scale(column, np.zeros(column.shape, bool), train.weights)
    return (train.target - centre) / scale, float(centre), float(scale if scale < np.inf else 0)
