"""What learners are told of a study before it starts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import Bench
from outsample.learners.base import Effort, Shape, TargetRange
from outsample.sampling.plan import Plan, Split
from outsample.views.standard import MOST_LEVELS


def shape_of(bench: Bench, splits: Sequence[Split], effort: Effort = "standard") -> Shape:
    """The shape of a study that trains on these splits."""
    features = bench.features
    numbers, sizes = features.numbers.shape[1], [len(split.train) for split in splits]
    return Shape(
        rows=max(sizes),
        fewest_rows=min(sizes),
        columns=numbers + features.codes.shape[1],
        width=numbers + sum(min(len(levels), MOST_LEVELS) for levels in features.names.levels),
        classes=bench.classes,
        effort=effort,
        weighted=bench.weights is not None,
        sparse=bool(features.texts) or features.sparse is not None,
        target=_target_range(bench, bench.target),
    )


def study_shape(bench: Bench, plan: Plan, effort: Effort) -> Shape:
    """The shape of a whole study. No round's grid depends on the labels that it is scored on."""
    shape = shape_of(bench, [split for splits in plan.choices for split in splits], effort)
    rounds = (_target_range(bench, bench.target[each.outer.train]) for each in plan.rounds)
    return replace(shape, repeated=len(plan.repeats) > 1, target_by_choice=(*rounds, shape.target))


def _target_range(bench: Bench, target: Array) -> TargetRange:
    if bench.classes or bench.queries is not None or target.min() < 0:
        return "any"
    if (target == np.floor(target)).all():
        return "counts"
    return "positive" if target.min() > 0 else "non_negative"
