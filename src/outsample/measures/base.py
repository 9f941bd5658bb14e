"""What a measure is."""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from outsample.arrays import Array
from outsample.measures.limits import Limits, Span
from outsample.measures.predictions import Predictions

Needs: TypeAlias = Literal["labels", "scores", "probabilities", "numbers"]


@dataclass(frozen=True)
class Reading:
    """A measure's value, and how far each row pulls it.

    The value's error is about the sum of the influences, so the sum of their squares is its
    variance. That one idea gives every interval and paired test, with weights and groups.
    """

    value: float  # NaN if undefined
    influence: Array | None = None  # None if no interval can be given
    reason: str | None = None  # why something is undefined, or what was left out
    units: int | None = None  # how many parts the influences stand for, where those are few

    @classmethod
    def undefined(cls, reason: str) -> "Reading":
        return cls(math.nan, None, reason)


@dataclass(frozen=True)
class Measure(ABC):
    """A way to score predictions."""

    name: str
    title: str
    _: KW_ONLY
    greater_is_better: bool = True
    needs: Needs = "labels"
    per_class: bool = False  # for many classes, it is the mean of one figure for each
    binary: bool = False  # it is for two classes only
    descriptive: bool = False  # neither more nor less is simply better, so it ranks no models

    def value(self, predictions: Predictions) -> float:
        """The figure alone, NaN if undefined."""
        return self.read(predictions).value

    def loss(self, value: float) -> float:
        """A value such that less is better, and undefined is worst."""
        if math.isnan(value):
            return math.inf
        return -value if self.greater_is_better else value

    @abstractmethod
    def read(self, predictions: Predictions) -> Reading:
        """The figure with each row's influence on it, or the reason why there is none."""

    @abstractmethod
    def limits(self, predictions: Predictions, span: Span) -> Limits:
        """The ends of the interval."""

    def bounds(self, predictions: Predictions) -> Limits:
        """The least and the most that it can be."""
        return (0.0, 1.0) if self.greater_is_better else (0.0, math.inf)

    def unsuited(self, rows: Predictions) -> str | None:
        """Why these true values have no such measure. It is then reported only if asked for."""
        return None

    def applies_to(self, predictions: Predictions) -> bool:
        """Whether the predictions hold what this measure needs."""
        if self.binary and predictions.classes != 2:
            return False
        if self.needs in ("labels", "numbers"):
            return predictions.predicted is not None
        usable = predictions.probabilities or self.needs == "scores"
        return predictions.scores is not None and usable
