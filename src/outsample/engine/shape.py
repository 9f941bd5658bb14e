"""What learners are told of a study before it starts."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from outsample.engine.jobs import Bench
from outsample.learners.base import Effort, Shape
from outsample.sampling.plan import Split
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
        target=_target_range(bench),
    )


def _target_range(bench: Bench) -> Literal["any", "counts", "positive", "non_negative"]:
    if bench.classes or bench.queries is not None or bench.target.min() < 0:
        return "any"
    if (bench.target == np.floor(bench.target)).all():
        return "counts"
    return "positive" if bench.target.min() > 0 else "non_negative"
