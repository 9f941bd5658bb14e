"""A job fits one path on one training set. Its outcome depends on nothing else."""

import hashlib
import math
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar, cast

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.follow_up import FollowUp
from outsample.engine.clock import Clock, StoppedError, now
from outsample.engine.unlabelled import Pool
from outsample.errors import CannotFitError
from outsample.learners.base import Fitted, Learner
from outsample.learners.settings import Path
from outsample.learners.steps import fit_path, readable_sizes
from outsample.sampling.folds import sample
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet, without_labels
from outsample.views.standard import flag_count
from outsample.views.steps.link_columns import added_columns

CACHED_FEATURE_BYTES = 200e6  # the views learned from them take about three times as much again
CACHED_LABEL_CELLS = 20e6  # rows of a graph × outcomes, over all the sets of labels that are kept

Cached = TypeVar("Cached", bound=Rows)


def digest(*parts: object) -> str:
    """A short name for these values. Arrays count by their contents, the rest by `repr`."""
    hasher = hashlib.sha256()
    for part in parts:
        plain = isinstance(part, np.ndarray) and not part.dtype.hasobject
        if isinstance(part, np.ndarray):
            hasher.update(
                np.ascontiguousarray(part).data if plain else repr(part.tolist()).encode()
            )
            part = part.shape
        hasher.update(f"{part!r};".encode())
    return hasher.hexdigest()[:24]


@dataclass(frozen=True, eq=False)
class RowSet:
    """Row indices, named by their contents."""

    rows: Array
    sampled_from: "RowSet | None" = None  # with links, the rows whose labels still travel

    @cached_property
    def key(self) -> str:
        source = [self.sampled_from.key] if self.sampled_from else []
        return digest(self.rows.astype(np.int64, copy=False), *source)


@dataclass(frozen=True)
class Job:
    """Fit the path on `train`, then predict `test`; without `test`, return the fitted model."""

    learner: Learner
    path: Path
    train: RowSet
    test: RowSet | None
    seed: int

    @property
    def key(self) -> str:
        tested = self.test and self.test.key
        learner = self.learner.name, self.learner.plain, self.learner.most_columns
        return digest(*learner, self.path.settings, self.train.key, tested, self.seed)


@storable("job_outcome")
@dataclass(frozen=True)
class Outcome:
    """Scores (settings × rows × outputs), or a model, or why there is neither."""

    seconds: float
    scores: Annotated[Array | None, "float _ _ _"] = None
    model: Fitted | None = None
    failure: str | None = None
    sizes: Annotated[Array | None, "float _"] = None  # of each setting, if it can be read


def usable(scores: Array) -> Array:
    """Which settings' scores can be used. A class may score -inf, but not a row's leader."""
    if np.isfinite(scores).all():  # far quicker than a maximum over a few classes
        return np.ones(len(scores), bool)
    return np.asarray(np.isfinite(scores.max(axis=2)).all(axis=1))


class JobData:
    """The table that jobs work on. It keeps recent training sets, and what they have shared."""

    def __init__(
        self,
        features: Features,
        target: Array,
        classes: int,
        weights: Array | None = None,
        groups: Array | None = None,
        queries: Array | None = None,
        follow_up: FollowUp | None = None,
        pool: Pool | None = None,
    ) -> None:
        self.features, self.target, self.classes = features, target, classes
        self.weights, self.groups, self.queries = weights, groups, queries
        self.follow_up, self.pool = follow_up, pool
        self.strata = target if classes else np.zeros(len(target), np.int64)
        self.clock = Clock()
        self._unlabelled = None if pool is None else without_labels(pool.features, self.clock.check)
        self.fenced = True
        self.most_kept = math.inf  # sets of rows, besides the limit on their size
        self._recent: OrderedDict[tuple[str, ...], Any] = OrderedDict()
        self._labels: dict[str, TrainingSet] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        roles = (self.weights, self.groups, self.queries, self.follow_up, self.pool)
        return JobData, (self.features, self.target, self.classes, *roles)

    def run(self, job: Job) -> Outcome:
        """Do one job. A learner's failure is an outcome, not an error."""
        self.clock.check()
        start = now()
        # The seed comes from the rows and the learner, never from the order of running.
        class_name = getattr(type(job.learner), "name", job.learner.name)  # as a copy's original
        seed = int(digest(job.seed, class_name, job.train.key)[:7], 16)
        try:
            others = self.unlabelled(job.train) if job.learner.uses_unlabelled else None
            train = self.training(job.train)
            fitted = fit_path(job.learner, train, job.path, seed, self.fenced, others)
            if job.test is None:
                return Outcome(now() - start, model=fitted.pick(0))
            scores = fitted.predict(self._held_out(job.train, job.test))
        except StoppedError:
            raise
        except Exception as error:
            known = isinstance(error, CannotFitError)
            reason = str(error) if known else f"{type(error).__name__}: {error}"
            return Outcome(now() - start, failure=reason.strip().partition("\n")[0])
        # A numeric target may have more digits than float32 holds.
        scores = scores.astype(np.float32 if self.classes else np.float64, copy=False)
        return Outcome(now() - start, scores, sizes=readable_sizes(fitted, self.features.names))

    def training(self, train: RowSet) -> TrainingSet:
        """These rows with their labels."""

        def make() -> TrainingSet:
            found = self._training(train.rows, self.features)
            found.travelling = self._travelling(train.sampled_from or train)
            return found

        return self._kept((train.key,), make)

    def at_most(self, rows: Array, most: int | None, seed: int) -> RowSet:
        """These rows, or as many of them as a learner can afford."""
        if most is None or len(kept := sample(rows, self.strata, most, seed)) == len(rows):
            return RowSet(rows)
        return RowSet(kept, RowSet(rows) if self.features.nodes else None)

    def unlabelled(self, train: RowSet) -> TrainingSet | None:
        """The rows with no target that a fit on these rows may see."""
        if self.pool is None or self._unlabelled is None:
            return None
        if (seen := self.pool.seen_with(train.rows)).all():
            return self._unlabelled
        return self._unlabelled.take(np.flatnonzero(seen)) if seen.any() else None

    def kept_keys(self) -> set[str]:
        """Those of the training sets that need not be made again."""
        with self._lock:
            return {key[0] for key in self._recent if len(key) == 1}

    @cached_property
    def room(self) -> float:
        """How many rows may be kept. Categories, text and sparse blocks count by their views."""
        features = self.features
        categories = 4 * features.codes.shape[1] + flag_count(features.names) / 2
        cells = features.numbers.shape[1] + categories + features.nonzeros / 4 + 2
        cells += 2 * added_columns(features.nodes, self.classes)
        return float(CACHED_FEATURE_BYTES / (8 * cells + 400 * len(features.texts)))

    def _travelling(self, train: RowSet) -> TrainingSet | None:
        """The labels that spread along links. That is slow, so they outlast the features' views."""
        if (nodes := self.features.nodes) is None:
            return None
        found = self._labels.pop(train.key, None)
        if found is None:
            found = self._training(train.rows, self.features.only_links())
        self._labels[train.key] = found
        if len(self._labels) > max(CACHED_LABEL_CELLS / len(nodes.graph) / (self.classes + 2), 2):
            del self._labels[next(iter(self._labels))]
        return found

    def _training(self, rows: Array, features: Features) -> TrainingSet:
        groups = None if self.groups is None else self.groups[rows]
        if groups is None and (rows[1:] == rows[:-1]).any():
            groups = rows  # the copies in a bootstrap sample
        weights = None if self.weights is None else self.weights[rows]
        if self.follow_up is not None:  # the censoring curve is learned from these rows alone
            weights = self.follow_up.take(rows).censoring_weights()
        queries = None if self.queries is None else self.queries[rows]
        features, target = features.take(rows), self.target[rows]
        return TrainingSet(
            features, target, self.classes, weights, groups, queries, self.clock.check
        )

    def _held_out(self, train: RowSet, test: RowSet) -> Rows:
        return self._kept((train.key, test.key), lambda: Rows(self.features.take(test.rows)))

    def _kept(self, key: tuple[str, ...], make: Callable[[], Cached]) -> Cached:
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return cast(Cached, self._recent[key])
            rows = self._recent[key] = make()
            room = self.room
            while len(self._recent) > 2 and (
                len(self._recent) > self.most_kept or sum(map(len, self._recent.values())) > room
            ):
                self._recent.popitem(last=False)
            return rows
