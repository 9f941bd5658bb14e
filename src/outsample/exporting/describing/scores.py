"""A learner's raw scores, and the pipeline around it. Each family of learners has a file."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError
from outsample.exporting.describing.columns import LINKED, Block
from outsample.exporting.describing.steps import after
from outsample.exporting.graph import Value, at_least, clip, constant, join, where
from outsample.learners.along_links import AlongLinks
from outsample.learners.baseline import Constant
from outsample.learners.cumulative import LatentScore
from outsample.learners.foreign import Pickled
from outsample.learners.steps import Stepped

FOREIGN = (
    "another library's model cannot be exported.",
    "Run the study again with --choose and a built-in learner, or use that library's converter.",
)


class Scores(NamedTuple):
    """SQL has no infinity, so a class that the training rows lacked has no column."""

    values: Value
    present: Array  # for each class, or for the one number

    @classmethod
    def of(cls, values: Value, present: Array | None = None) -> "Scores":
        """From a column for every class, whether it is present or not."""
        present = np.ones(values.width, bool) if present is None else present
        return cls(values[np.flatnonzero(present)], present)

    @classmethod
    def against_first(cls, sums: Value, seen: Array) -> "Scores":
        """From a sum for each class seen, of which the first may be left out as 0."""
        if not len(seen):
            return cls.of(sums)
        return cls(join([constant(np.zeros(seen.sum() - sums.width)), sums]), seen)


@singledispatch
def scores_of(fitted: object, block: Block) -> Scores:
    """What a fitted model's `predict` gives, for its one setting."""
    raise InputError(*FOREIGN)


@scores_of.register
def _pickled(fitted: Pickled, block: Block) -> Scores:
    raise InputError(*FOREIGN)


@scores_of.register
def _linked(fitted: AlongLinks, block: Block) -> Scores:
    raise InputError(*LINKED)


@scores_of.register
def _stepped(fitted: Stepped, block: Block) -> Scores:
    features = block
    for step in fitted.steps:
        features = after(step, features)
    values, present = scores_of(fitted.inner, features)
    if fitted.bounds is not None:
        values = clip(values, *fitted.bounds)
    if block.names.exposure is not None:
        exposure = block.numbers[block.names.numbers.index(block.names.exposure)]
        values = where(
            at_least(exposure, 0), values * exposure, np.nan
        )  # `predict` refuses such a row
    return Scores(values, present)


@scores_of.register
def _latent(fitted: LatentScore, block: Block) -> Scores:
    return scores_of(fitted.regression, block)


@scores_of.register
def _constant(fitted: Constant, block: Block) -> Scores:
    return Scores.of(constant(fitted.scores), np.isfinite(fitted.scores))
