"""Target encoding: a category with too many levels for one-hot becomes each level's effect."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.native import seen_levels
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import MOST_LEVELS
from outsample.views.steps.step import (
    Learned,
    fold_weights,
    folds,
    outcome_names,
    outcomes,
    with_categories,
)

PRIOR_ROWS = (0.1, 100.0)  # the least and the most shrinkage, as rows of no effect


@storable("level_effects")
@dataclass(frozen=True)
class LevelEffects:
    columns: tuple[int, ...]
    levels: Annotated[tuple[Array, ...], "index _"]
    # Levels × outcomes, then a row of zeros for missing and unseen.
    effects: Annotated[tuple[Array, ...], "float _ outcomes"]

    def apply(self, features: Features) -> Rows:
        blocks = [
            effects[positions(features.codes[:, column], levels)]
            for column, levels, effects in zip(self.columns, self.levels, self.effects, strict=True)
        ]
        return Rows(self.swapped(features, blocks))

    def renamed(self, names: Names) -> Names:
        numbers = names.numbers
        for column, effects in zip(self.columns, self.effects, strict=True):
            numbers += outcome_names(f"{names.categories[column]} effect", effects.shape[1])
        return with_categories(replace(names, numbers=numbers), self._others(names))

    def swapped(self, features: Features, blocks: list[Array]) -> Features:
        """The features with these numbers in place of the encoded categories."""
        if not blocks:
            return features
        return replace(
            features,
            names=self.renamed(features.names),
            numbers=np.hstack([features.numbers, *blocks]),
            codes=features.codes.take(self._others(features.names), axis=1),
        )

    def _others(self, names: Names) -> Array:
        return np.delete(np.arange(len(names.categories)), self.columns)


def level_effects(train: TrainingSet) -> Learned:
    """Learn the step. The training rows' own values are cross-fitted."""
    seen = train.shared(seen_levels)
    columns = tuple(column for column, levels in enumerate(seen) if len(levels) > MOST_LEVELS)
    if not columns:
        return None
    targets, fits = outcomes(train).T, fold_weights(train)
    effects, blocks = [], []
    for column in columns:
        train.checkpoint()
        level, count = positions(train.features.codes[:, column], seen[column]), len(seen[column])
        tables = np.array([[_effects(level, count, y, fit) for y in targets] for fit in fits])
        effects.append(tables[-1].T.copy())
        blocks.append(tables[train.shared(folds), :, level])
    step = LevelEffects(columns, tuple(seen[column] for column in columns), tuple(effects))
    return step, train.with_features(step.swapped(train.features, blocks))


def _effects(level: Array, count: int, target: Array, weights: Array) -> Array:
    """Each level's mean less the overall mean, shrunk as in a random-effects model."""
    weights = weights * (level < count)
    sizes = np.bincount(level, weights, count + 1)
    total, seen = sizes.sum(), np.count_nonzero(sizes)
    if seen < 2:
        return np.zeros(count + 1)
    centred = target - weights @ target / total
    sums = np.bincount(level, weights * centred, count + 1)
    explained = np.sum(sums[sizes > 0] ** 2 / sizes[sizes > 0])
    within = (weights @ centred**2 - explained) / max(np.count_nonzero(weights) - seen, 1)
    between = (explained - (seen - 1) * within) / max(total - sizes @ sizes / total, 1e-300)
    prior = np.clip(within / between, *PRIOR_ROWS) if between > 0 else PRIOR_ROWS[1]
    return np.asarray(sums / (sizes + prior))
