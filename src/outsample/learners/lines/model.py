"""The one fitted value of every learner whose scores are a weighted sum of columns."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.storable import storable
from outsample.views.moments import design
from outsample.views.rows import Rows, Training, class_shares
from outsample.views.standard import Standard

# What the weighted sum stands for.
Scale: TypeAlias = Literal["target", "log target", "log odds", "probability", "score"]

LARGEST_LOG = 80.0  # its exponential still fits a float32


@storable
@dataclass(frozen=True)
class LinearModel:
    """There is an output for each class in `seen`, but two classes share one: the second's."""

    encoding: Standard
    slopes: Array  # width × settings × outputs
    intercepts: Array  # settings × outputs
    scale: Scale
    seen: Array  # for each class, whether the training rows had it; empty for regression
    spread: Array  # each column's standard deviation

    def predict(self, test: Rows) -> Array:
        width, settings, outputs = self.slopes.shape
        sums = test.encoded(self.encoding) @ self.slopes.reshape(width, settings * outputs)
        sums += self.intercepts.ravel()
        scores: Array = sums.reshape(len(test), settings, outputs).transpose(1, 0, 2)
        if self.scale == "log target":
            return np.asarray(np.exp(np.minimum(scores, LARGEST_LOG)))
        return self._class_scores(scores) if len(self.seen) else scores

    def pick(self, index: int) -> "LinearModel":
        return replace(self, slopes=self.slopes[:, [index]], intercepts=self.intercepts[[index]])

    def _class_scores(self, sums: Array) -> Array:
        count = self.seen.sum()
        if count == 2:
            first = 1 - sums if self.scale == "probability" else np.zeros_like(sums)
            sums = np.concatenate([first, sums], axis=-1)
        if self.scale == "probability":
            sums = count * sums  # the tangent of the logarithm at equal shares
        if self.seen.all():
            return sums
        scores = np.full((*sums.shape[:2], len(self.seen)), -np.inf)
        scores[..., self.seen] = sums
        return scores


def linear_model(train: Training, slopes: Array, at_mean: Array, scale: Scale) -> LinearModel:
    """The model with these slopes, whose sums are `at_mean` for the average training row."""
    columns = train.shared(design)
    intercepts = at_mean - np.tensordot(columns.mean, slopes, 1)
    seen = train.shared(class_shares) > 0 if train.classes else np.empty(0, bool)
    slopes = np.ascontiguousarray(slopes)
    return LinearModel(columns.encoding, slopes, intercepts, scale, seen, columns.spread)


def output_classes(train: Training) -> Array:
    """The class that each output stands for."""
    seen = np.flatnonzero(train.shared(class_shares))
    return seen[1:] if len(seen) == 2 else seen
