"""What learners are told of a study before it starts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import JobData
from outsample.learners.base import Effort, Shape, TargetRange
from outsample.sampling.resampling import Resampling, Split
from outsample.views.standard import MOST_LEVELS


def shape_of(data: JobData, splits: Sequence[Split], effort: Effort = "standard") -> Shape:
    """The shape of a study that trains on these splits."""
    features = data.features
    numbers, sizes = features.numbers.shape[1], [len(split.train) for split in splits]
    return Shape(
        rows=max(sizes),
        fewest_rows=min(sizes),
        columns=numbers + features.codes.shape[1],
        width=numbers + sum(min(len(levels), MOST_LEVELS) for levels in features.names.levels),
        classes=data.classes,
        effort=effort,
        weighted=data.weights is not None,
        sparse=bool(features.texts) or features.sparse is not None,
        target=_target_range(data, data.target),
    )


def study_shape(data: JobData, resampling: Resampling, effort: Effort) -> Shape:
    """The shape of a whole study. No round's grid depends on the labels that it is scored on."""
    shape = shape_of(data, [split for splits in resampling.choices for split in splits], effort)
    outer_folds = (
        _target_range(data, data.target[each.outer.train]) for each in resampling.outer_folds
    )
    return replace(
        shape, repeated=len(resampling.repeats) > 1, target_by_choice=(*outer_folds, shape.target)
    )


def _target_range(data: JobData, target: Array) -> TargetRange:
    if data.classes or data.queries is not None or target.min() < 0:
        return "any"
    if (target == np.floor(target)).all():
        return "counts"
    return "positive" if target.min() > 0 else "non_negative"
