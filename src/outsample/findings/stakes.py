"""What is at stake in how rows are split: a quick model, scored with units parted and whole."""

import math
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest, random_blocks
from outsample.data.dataset import Dataset
from outsample.errors import CannotFitError
from outsample.findings.check import auc, tamed
from outsample.findings.likeness import ranks, some_features
from outsample.learners.lightgbm import Bins, Booster
from outsample.numerals import figure

FOLDS, ROUNDS, MOST_COLUMNS, MOST_CLASSES = 4, 20, 40, 3
_BOOSTING = {
    "objective": "regression",
    "learning_rate": 0.2,
    "num_leaves": 12,
    "min_data_in_leaf": 5,
    "min_data_in_bin": 1,
    "max_bin": 63,
}


@dataclass(frozen=True)
class Stakes:
    """A quick model's scores for new units, and for units that it has seen other rows of."""

    measure: str
    new: float
    seen: float
    guessing: float
    noise: float  # a gap that chance might give

    def matters(self, gap: float) -> bool:
        """Whether seen units score this much above new ones, and above guessing."""
        return self.seen - max(self.new, self.guessing) >= gap and self.seen - self.new > self.noise

    def sentence(self, new: str, seen: str) -> str:
        return (
            f"In a rough side check (not this study's estimate), a quick model's {self.measure} "
            f"was {figure(self.new, 2)} for {new} and {figure(self.seen, 2)} for {seen}."
        )


def stakes_of(sample: Dataset, units: Array, column: str | None = None) -> Stakes | None:
    """Score a sample both ways. If a column names the units, each has an effect of its own."""
    table = (sample if column is None else sample.without([column])).table
    matrix = ranks(table, some_features(table, MOST_COLUMNS)).T
    units, targets = np.unique(units, return_inverse=True)[1], _targets(sample)
    if not targets or units.max() < FOLDS - 1 or len(sample) < 10 * FOLDS:
        return None
    whole = random_blocks(len(sample), units, FOLDS)
    parted = random_blocks(len(sample), sample.groups, FOLDS)  # copies stay together
    try:
        new = np.array([_held_out(matrix, y, whole) for y in targets])
        seen = np.array([_held_out(matrix, y, parted, units if column else None) for y in targets])
    except CannotFitError:  # LightGBM is missing, which the study reports
        return None
    return _by_auc(targets, new, seen) if sample.target.labels else _by_r2(targets, new, seen)


def _targets(sample: Dataset) -> list[Array]:
    """The target, or a flag for each of its commonest classes."""
    if sample.y.min() == sample.y.max():
        return []
    if not sample.target.labels:
        return [tamed(sample.y) / tamed(sample.y).std()]
    counts = np.bincount(sample.y)
    present = np.count_nonzero(counts)
    codes = commonest(counts, 1 if present == 2 else MOST_CLASSES)
    return [(sample.y == code).astype(float) for code in codes]


def _held_out(matrix: Array, y: Array, folds: Array, units: Array | None = None) -> Array:
    """Out-of-fold predictions, less the training mean, which would bias a pooled AUC."""
    predicted = np.empty(len(y))
    for fold in range(FOLDS):
        train = folds != fold
        centred = y - y[train].mean()
        fitted = _boosted(matrix, centred, train)
        if units is not None:  # backfitting, since the first trees chase the units' effects
            fitted = _boosted(matrix, centred - _effects(units, centred - fitted, train), train)
            fitted += _effects(units, centred - fitted, train)
        predicted[~train] = fitted[~train]
    return predicted


def _boosted(matrix: Array, y: Array, train: Array) -> Array:
    if not matrix.shape[1]:
        return np.zeros(len(y))
    booster = Booster(Bins(matrix[train], _BOOSTING, label=y[train]), _BOOSTING)
    for _ in range(ROUNDS):
        booster.grow()
    return booster.scores(matrix, 0, booster.rounds)[:, 0]


def _effects(units: Array, y: Array, train: Array) -> Array:
    """Each unit's mean in the training rows, shrunk towards 0."""
    return np.asarray((np.bincount(units, y * train) / (np.bincount(units, train) + 1))[units])


def _by_auc(targets: list[Array], new: Array, seen: Array) -> Stakes:
    def mean_auc(predictions: Array) -> float:
        return float(np.mean([auc(y == 1, p) for y, p in zip(targets, predictions, strict=True)]))

    rarest = min(min(y.sum(), len(y) - y.sum()) for y in targets)
    return Stakes("AUC", mean_auc(new), mean_auc(seen), 0.5, 0.6 / math.sqrt(rarest))


def _by_r2(targets: list[Array], new: Array, seen: Array) -> Stakes:
    y = targets[0] - targets[0].mean()  # its variance is 1
    new_loss, seen_loss = (y - new[0]) ** 2, (y - seen[0]) ** 2
    noise = 2 * np.std(new_loss - seen_loss) / math.sqrt(len(y))
    return Stakes("R²", 1 - float(new_loss.mean()), 1 - float(seen_loss.mean()), 0.0, float(noise))
