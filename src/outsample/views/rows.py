"""Rows as learners meet them, and the cache through which learners share work."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar, TypeVarTuple, cast

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)
Arguments = TypeVarTuple("Arguments")


class Encoding(Protocol[Result_co]):
    """Something learned from training rows that turns any rows into a learner's input."""

    def apply(self, features: Features) -> Result_co: ...


class Rows:
    """Features without labels, so that a learner cannot leak them."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self._known: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __len__(self) -> int:
        return len(self.features)

    def encoded(self, encoding: Encoding[Result]) -> Result:
        """These rows under an encoding, computed once. The result is shared: never write to it."""
        # Keeping the encoding beside its result stops its id from being reused.
        return self._once(id(encoding), lambda: (encoding, encoding.apply(self.features)))[1]

    def _once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = compute()
        return cast(Result, self._known[key])


class TrainingSet(Rows):
    """Rows with their labels.

    `target` holds int64 class codes below `classes`, or float64 numbers where `classes` is 0. A
    class may be absent. `weights` are positive and average 1. Rows that share a value of `groups`
    (a subject, the copies in a bootstrap sample) must stay on one side of any further split.
    For ranking, `queries` says which rows are ranked together.
    `checkpoint()` raises when the study has been stopped: call it about once a second.
    A learner that `uses_unlabelled` gets the rows with no target that it may see as `unlabelled`,
    whose own `target` means nothing. What they have `shared` also serves other training sets.
    """

    def __init__(
        self,
        features: Features,
        target: Array,
        classes: int,
        weights: Array | None = None,
        groups: Array | None = None,
        queries: Array | None = None,
        checkpoint: Callable[[], None] = lambda: None,
        unlabelled: "TrainingSet | None" = None,
    ) -> None:
        super().__init__(features)
        self.target = target
        self.classes = classes
        self.weighted = weights is not None
        self.weights: Array = np.ones(len(target)) if weights is None else weights / weights.mean()
        self.groups = groups
        self.queries = queries
        self.checkpoint = checkpoint
        self.unlabelled = unlabelled
        # With links: the labels that may spread, which are more than these if this is a sample.
        self.travelling: TrainingSet | None = None

    @property
    def strata(self) -> Array:
        """The class codes, or one code for all the rows of a regression."""
        return self.target if self.classes else np.zeros(len(self), np.int64)

    @property
    def directions(self) -> Array:
        """For each of `features.numbers`: 1 if the score may never fall as it grows, -1 if it may
        never rise, else 0. With two classes, the score is the log odds of the second."""
        return self.features.names.directions

    def shared(
        self, learn: Callable[["TrainingSet", *Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """`learn(self, *arguments)`, computed once for all the learners that ask for it."""
        return self._once((learn, *arguments), lambda: learn(self, *arguments))

    def take(self, rows: Array) -> "TrainingSet":
        """Some of these rows, with nothing yet learned from them."""
        return TrainingSet(
            self.features.take(rows),
            self.target[rows],
            self.classes,
            self.weights[rows] if self.weighted else None,
            None if self.groups is None else self.groups[rows],
            None if self.queries is None else self.queries[rows],
            self.checkpoint,
        )

    def with_features(
        self, features: Features, unlabelled: "TrainingSet | None" = None
    ) -> "TrainingSet":
        """The same rows, described by other features, beside any unlabelled rows that are too."""
        roles = (self.weights if self.weighted else None, self.groups, self.queries)
        return TrainingSet(features, self.target, self.classes, *roles, self.checkpoint, unlabelled)


def without_labels(
    features: Features, checkpoint: Callable[[], None] = lambda: None
) -> TrainingSet:
    """Rows for the views that never look at a target."""
    return TrainingSet(features, np.zeros(len(features)), 0, checkpoint=checkpoint)


def class_shares(train: TrainingSet) -> Array:
    """Each class's share of the training weight."""
    return np.bincount(train.target, train.weights / len(train), train.classes)


def class_counts(train: TrainingSet, cells: Array, size: int) -> Array:
    """Cells × classes: the weight of the rows in each of so many cells."""
    counts = np.bincount(cells * train.classes + train.target, train.weights, size * train.classes)
    return counts.reshape(size, train.classes)
