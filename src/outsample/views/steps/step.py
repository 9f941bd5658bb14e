"""What the steps have in common."""

from dataclasses import replace
from typing import Any, Protocol, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import random_blocks
from outsample.data.features import Features, Names
from outsample.views.rows import Rows, TrainingSet

FOLDS = 5


class Step(Protocol):
    """A storable change of features."""

    def apply(self, features: Features) -> Rows:
        """New rows after the step, as `Rows` so that learners share their views too."""

    def renamed(self, names: Names) -> Names:
        """What the columns are called after the step."""


# A step, and the training set after it. Where there is nothing to do, there is no step.
Learned: TypeAlias = tuple[Step, TrainingSet] | None


def through(train: TrainingSet, *stages: tuple[Any, ...]) -> tuple[list[Step], TrainingSet]:
    """The steps that these stages learn in turn, and the training set after them.

    A stage is a way of learning, followed by its arguments. Rows that it leaves alone may be None.
    """
    steps = []
    for stage in stages:
        if learned := train.shared(*stage):
            step, changed = learned
            train = train if changed is None else changed
            steps.append(step)
    return steps, train


def folds(train: TrainingSet) -> Array:
    """A fold for each row, keeping groups whole.

    A feature made from labels is cross-fitted: each training row gets it from the other folds.
    Otherwise it would carry the row's own label, and a learner would trust it too much.
    """
    units = train.groups if train.groups is not None else train.queries
    return random_blocks(len(train), units, FOLDS)


def fold_weights(train: TrainingSet) -> Array:
    """The row weights without each fold in turn, and then with all: fits × rows."""
    return np.asarray(train.weights * (train.shared(folds) != np.arange(FOLDS + 1)[:, None]))


def outcomes(train: TrainingSet) -> Array:
    """The target as rows × numbers: itself, or an indicator of each class (one for two classes)."""
    if not train.classes:
        return train.target[:, None]
    classes = np.arange(train.classes) if train.classes > 2 else np.array([1])
    return np.asarray(train.target[:, None] == classes, float)


def outcome_names(feature: str, count: int) -> tuple[str, ...]:
    """Names for a feature that has a column for each of the `outcomes`."""
    return (feature,) if count == 1 else tuple(f"{feature} {n + 1}" for n in range(count))


def with_categories(names: Names, kept: Array) -> Names:
    """The names with only these categories."""
    categories = tuple(names.categories[column] for column in kept)
    return replace(names, categories=categories, levels=tuple(names.levels[c] for c in kept))
