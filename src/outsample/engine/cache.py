"""One learner's predictions on many splits, with each training set fitted once."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import Job, RowSet, usable
from outsample.engine.workers import Workers
from outsample.learners.base import Learner
from outsample.learners.settings import Path
from outsample.sampling.resampling import Split


class PredictionCache:
    """Ask with `fetch`, then read with `scores`. Training sets are sampled down to `most_rows`."""

    def __init__(
        self, workers: Workers, learner: Learner, seed: int, most_rows: int | None = None
    ) -> None:
        self.workers, self.learner, self.seed, self.most_rows = workers, learner, seed, most_rows
        self.failures: dict[int, str] = {}  # by position in the grid
        self.seconds = 0.0
        self.jobs: list[Job] = []
        self._training: dict[Split, RowSet] = {}
        self._scores: dict[tuple[tuple[int, ...], str], list[tuple[Array, Array]]] = {}
        self._sizes: dict[str, dict[int, float]] = {}  # by training set and position

    def fetch(self, wanted: Iterable[tuple[Path, Split]]) -> None:
        """Run one job for each path and training set, which predicts all the rows asked of it."""
        asked: dict[tuple[tuple[int, ...], str], tuple[Path, list[Split]]] = {}
        for path, split in wanted:
            if not self.covers(path, split):
                key = path.positions, self.training(split).key
                asked.setdefault(key, (path, []))[1].append(split)
        tests: dict[tuple[Split, ...], RowSet] = {}
        jobs = []
        # Training sets that are still kept go first, before the others push them out.
        kept = self.workers.data.kept_keys()
        for key in sorted(asked, key=lambda key: (key[1] not in kept, key[1])):
            path, splits = asked[key]
            if tuple(splits) not in tests:
                tests[tuple(splits)] = RowSet(_union([split.test for split in splits]))
            train, test = self.training(splits[0]), tests[tuple(splits)]
            jobs.append(Job(self.learner, path, train, test, self.seed))
        self.jobs += jobs
        for job, outcome in zip(jobs, self.workers.run(jobs), strict=True):
            self.seconds += outcome.seconds
            self._enter(job, outcome.scores, outcome.failure)
            if outcome.sizes is not None:
                sizes = zip(job.path.positions, outcome.sizes.tolist(), strict=True)
                self._sizes.setdefault(job.train.key, {}).update(sizes)

    def covers(self, path: Path, split: Split) -> bool:
        """Whether `scores` can answer without more fitting."""
        return self._find(path, split) is not None

    def scores(self, path: Path, splits: Sequence[Split], part: slice = slice(None)) -> Array:
        """Settings × the splits' test rows, one split after another × outputs."""
        parts = []
        for split in splits:
            found = self._find(path, split)
            assert found is not None
            scores, positions = found[0][part], found[1]
            parts.append(scores if positions is None else scores.take(positions, axis=1))
        return np.concatenate(parts, axis=1)

    def size(self, position: int, splits: Sequence[Split]) -> float:
        """The largest of a setting's fits there. It is infinite for one that cannot be read."""
        fits = (self._sizes.get(self.training(split).key, {}) for split in splits)
        return max(sizes.get(position, np.inf) for sizes in fits)

    def works(self, path: Path) -> bool:
        """Whether any setting of the path has never failed."""
        return any(position not in self.failures for position in path.positions)

    def training(self, split: Split) -> RowSet:
        """The rows that this learner trains on in a split."""
        if split not in self._training:
            data = self.workers.data
            self._training[split] = data.at_most(split.train, self.most_rows, self.seed)
        return self._training[split]

    def _enter(self, job: Job, scores: Array | None, failure: str | None) -> None:
        assert job.test is not None
        failed = np.ones(len(job.path), bool) if scores is None else ~usable(scores)
        if scores is not None:
            known = self._scores.setdefault((job.path.positions, job.train.key), [])
            known.append((job.test.rows, scores))
        for position in compress(job.path.positions, failed):
            self.failures.setdefault(position, failure or "its predictions were not finite")

    def _find(self, path: Path, split: Split) -> tuple[Array, Array | None] | None:
        """A job's scores, and where the split's rows are in them unless they are all of them."""
        for rows, scores in self._scores.get((path.positions, self.training(split).key), []):
            if np.array_equal(rows, split.test):
                return scores, None
            positions = rows.searchsorted(split.test)
            if (rows.take(positions, mode="clip") == split.test).all():
                return scores, positions
        return None


def _union(parts: Sequence[Array]) -> Array:
    return np.flatnonzero(np.bincount(np.concatenate(parts)))
