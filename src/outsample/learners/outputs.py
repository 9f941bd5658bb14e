"""Which classes a model has outputs for: those that training saw, of which two share one."""

import numpy as np

from outsample.arrays import Array
from outsample.views.rows import TrainingSet, class_shares


def seen_classes(train: TrainingSet) -> Array:
    """For each class, whether the training rows have it. It is empty for a regression."""
    return train.shared(class_shares) > 0 if train.classes else np.empty(0, bool)


def output_classes(train: TrainingSet) -> Array:
    """The class that each output stands for."""
    seen = np.flatnonzero(seen_classes(train))
    return seen[1:] if len(seen) == 2 else seen


def by_class(outputs: Array, seen: Array, classes: int, absent: float = -np.inf) -> Array:
    """A score for every class, from the outputs along the last axis. `seen` holds class codes."""
    scores = np.full((*outputs.shape[:-1], classes), absent, float)
    scores[..., seen[0]] = 0.0  # what a lone log odds is measured against
    scores[..., seen[-outputs.shape[-1] :]] = outputs
    return scores
