"""The view for trees: categories become ranks, and every column becomes small whole numbers."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.errors import CannotFitError
from outsample.kernels.binning import fill_bins
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet

EXACT_BINS = 2**16 - 1
FINE_BINS = 4095
COARSE_BINS = 255
MOST_CELLS = 2**22  # in a histogram of bins × classes
CELLS_AT_ONCE = 2**21  # bounds the memory that sorting takes
MANY_LEVELS = 32
RARE = 5  # among many levels, one with fewer rows than this counts as missing


@storable("bin_ranks")
@dataclass(frozen=True)
class Ranks:
    """Its columns: the numbers as they are, then for each category the rank of its level."""

    # By code; the last entry is NaN, for missing and unseen levels.
    ranks: Annotated[tuple[Array, ...], "float _"]

    def apply(self, features: Features) -> Array:
        """A float64 matrix in which NaN is missing."""
        if not self.ranks:
            return features.numbers
        ranked = [
            ranks[np.minimum(codes, len(ranks) - 1)]
            for codes, ranks in zip(features.codes.T, self.ranks, strict=True)
        ]
        return np.column_stack([features.numbers, *ranked])


class Binned(NamedTuple):
    """Training rows, sorted by class, as the tree kernels read them. Bin 0 is missing."""

    bins: Array  # uint16, columns × rows
    sizes: Array  # bins in each column
    low: Array  # columns × bins: the smallest value in each
    high: Array  # the largest
    target: Array  # float64, for classes too
    weights: Array
    classes: int


def ranks(train: TrainingSet) -> Ranks:
    """Order each category's levels by the target, so that a threshold picks a good subset."""
    return Ranks(tuple(_level_ranks(codes, train) for codes in train.features.codes.T))


def single_tree_bins(rows: int) -> int:
    """Enough bins for exact thresholds or, where none could be, as many as stay in the cache."""
    return EXACT_BINS if rows <= EXACT_BINS else FINE_BINS


def binned(train: TrainingSet, most: int) -> Binned:
    """The ranked view of the training rows, in at most so many bins a column."""
    matrix = train.encoded(train.shared(ranks))
    rows = np.argsort(train.target, kind="stable") if train.classes else np.arange(len(train))
    if not (columns := matrix.shape[1]):
        raise CannotFitError("there is no column to split")
    most = min(most, len(rows), max(MOST_CELLS // max(train.classes, 1), COARSE_BINS))
    stride, blocks = max(CELLS_AT_ONCE // len(rows), 1), []
    for start in range(0, columns, stride):
        train.checkpoint()
        blocks.append(bin_columns(matrix[rows, start : start + stride].T, most))
    bins, sizes, low, high = map(np.concatenate, zip(*blocks, strict=True))
    target = train.target[rows].astype(float)
    return Binned(bins, sizes, low, high, target, train.weights[rows], int(train.classes))


def bin_columns(values: Array, most: int) -> tuple[Array, Array, Array, Array]:
    """Columns × rows of values as the first four fields of `Binned`."""
    values = np.ascontiguousarray(values)
    bins, sizes = np.zeros(values.shape, np.uint16), np.empty(len(values), np.int64)
    low, high = np.full((2, len(values), most + 1), -np.inf)
    fill_bins(values, np.argsort(values), bins, sizes, low, high)
    return bins, sizes, low, high


class Staggered(NamedTuple):
    """Coarse copies of each column, which together have all of its cuts."""

    table: Binned
    copies: Array  # offsets × columns: where each copy is among the table's columns
    sources: Array  # the other way


def staggered(fine: Binned, most: int) -> Staggered:
    """Merge each column's bins into about `most`, once for each place where merging can start."""
    strides = np.maximum(-(-(fine.sizes - 1) // most), 1)
    sources = np.repeat(np.arange(len(strides)), strides)
    firsts = strides.cumsum() - strides
    copies = firsts + np.arange(strides.max())[:, None] % strides
    if len(sources) == len(strides):
        return Staggered(fine, copies, sources)
    stride, last = strides[sources, None], fine.sizes[sources, None] - 1
    shift = stride - 1 + np.arange(len(sources))[:, None] - firsts[sources, None]
    bins = fine.bins[sources]
    bins = (bins + shift.astype(np.uint16)) // stride.astype(np.uint16) * (bins > 0)
    starts = np.arange(most + 2) * stride - shift  # the first fine bin in each coarse one
    offsets = sources[:, None] * fine.low.shape[1]
    low = fine.low.take(starts.clip(1, last) + offsets)
    high = fine.high.take((starts + stride - 1).clip(1, last) + offsets)
    low[:, 0] = high[:, 0] = -np.inf
    sizes = ((last + shift) // stride + 1).ravel()
    return Staggered(fine._replace(bins=bins, sizes=sizes, low=low, high=high), copies, sources)


def _level_ranks(codes: Array, train: TrainingSet) -> Array:
    counts = np.bincount(codes[codes >= 0])
    many = np.count_nonzero(counts) > MANY_LEVELS
    levels = np.flatnonzero(counts >= (RARE if many else 1))
    ranked = np.full(len(counts) + 1, np.nan)
    ranked[levels] = np.arange(len(levels))
    if len(levels) > 2:
        rows = np.flatnonzero(~np.isnan(ranked[codes]))
        scores, evidence = _level_scores(ranked[codes[rows]].astype(np.int64), rows, train)
        # Many levels in the order of a target that they say nothing about would lure every tree.
        by_chance = evidence < 1 + 4.5 * math.sqrt(2 / len(levels))
        keys = counts[levels] if many and by_chance else scores
        ranked[levels[np.argsort(keys, kind="stable")]] = np.arange(len(levels))
    return ranked


def _level_scores(levels: Array, rows: Array, train: TrainingSet) -> tuple[Array, float]:
    """Each level's place along the direction in which the levels' mean targets differ most, and
    how many times more they differ than chance would have them."""
    target, weights = train.target[rows], train.weights[rows]
    totals = np.bincount(levels, weights)[:, None]
    if train.classes:
        cells = np.bincount(levels * train.classes + target, weights, len(totals) * train.classes)
        sums = cells.reshape(len(totals), -1)
        spread = 1 - np.square(sums.sum(axis=0) / totals.sum()).sum()
    else:
        target = target - np.average(target, weights=weights)
        sums = np.bincount(levels, weights * target)[:, None]
        spread = np.average(np.square(target), weights=weights)
    offsets = sums / totals - sums.sum(axis=0) / totals.sum()
    scatter = offsets.T @ (offsets * totals)
    direction = np.linalg.eigh(scatter)[1][:, -1]
    direction *= np.sign(direction[np.flatnonzero(np.abs(direction) > 1e-6)[-1]])
    chance = spread * (np.bincount(levels, np.square(weights)) / totals[:, 0]).sum()
    return (offsets * direction).sum(axis=1), float(np.trace(scatter) / max(chance, 1e-300))
