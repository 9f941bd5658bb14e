"""A numeric target about its mean, or in standard units for settings that must not have its own."""

import numpy as np

from outsample.arrays import Array
from outsample.views.rows import TrainingSet
from outsample.views.standard import centre_and_scale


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
