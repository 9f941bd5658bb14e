"""k-means: the best of five starts for each k, improved by moving one centre at a time.

The first k centres of a k-means++ seeding are a seeding too, so one serves every k, and two starts
add a centre to the best solution for k - 1. Every run is rough but the last, which goes to the end
and takes Hartigan's single moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.kernels.lloyd import hartigan, lloyd
from outsample.storage.values import storable

STARTS = 5
GROWN_STARTS = 2
JUMPS = 8
SEED_TRIALS = 3
ROUGH, FINE = 0.005, 0.0002  # a run ends when no more than this share of the rows moves


@storable("cluster_centres")
@dataclass(frozen=True)
class Centres:
    """A row belongs to its nearest centre."""

    centres: Annotated[Array, "finite _ _"]

    def assign(self, points: Array) -> Array:
        closeness = points @ self.centres.T - np.square(self.centres).sum(axis=1) / 2
        return np.asarray(closeness.argmax(axis=1))

    def refitted(self, points: Array) -> "Centres":
        """The solution that these centres lead to on more rows."""
        return Centres(_Run(np.ascontiguousarray(points.T), self.centres, FINE).centres)


def kmeans(points: Array, ks: Sequence[int], random: np.random.Generator) -> dict[int, Centres]:
    """A solution for each of the ascending `ks`."""
    columns = np.ascontiguousarray(points.T)
    seedings = _seedings(points, max(ks), random)
    found: dict[int, Centres] = {}
    squares = np.zeros(len(points))
    for k in ks:
        starts = list(seedings[: STARTS if k > 1 else 1, :k])
        if k - 1 in found:
            added = points[_draw(squares, GROWN_STARTS, random)]
            starts[-GROWN_STARTS:] = [np.vstack([found[k - 1].centres, row]) for row in added]
        best = min((_Run(columns, start, ROUGH) for start in starts), key=_inertia)
        for _ in range(JUMPS * (k > 1)):
            start = best.centres.copy()
            start[random.integers(k)] = points[_draw(best.squares, 1, random)[0]]
            best = min(best, _Run(columns, start, ROUGH), key=_inertia)
        best = best.finished()
        found[k], squares = Centres(best.centres), best.squares
    return found


class _Run:
    """Lloyd's iterations from one start."""

    def __init__(self, columns: Array, start: Array, slack: float) -> None:
        width, rows = columns.shape
        self.columns, self.centres = columns, start.copy()
        self.labels, self.totals = np.full(rows, -1, np.int64), np.zeros((len(start), width + 1))
        work = np.zeros((3, rows))
        lloyd(columns, self.centres, self.labels, work, self.totals, int(slack * rows))
        self.squares, self.inertia = work[0], float(work[0].sum())

    def finished(self) -> "_Run":
        run = _Run(self.columns, self.centres, FINE)
        if FINE * len(run.labels) >= 1:  # among so many rows, no single move matters
            return run
        hartigan(run.columns, run.centres, run.labels, run.totals)
        return _Run(run.columns, run.centres, FINE)


_inertia = attrgetter("inertia")


def _seedings(points: Array, k: int, random: np.random.Generator) -> Array:
    """Greedy k-means++ for every start at once: starts × k × columns."""
    lengths = np.square(points).sum(axis=1)

    def squares_from(rows: Array) -> Array:
        squares = (-2 * points[rows]) @ points.T + lengths
        return np.asarray(np.maximum(squares + lengths[rows, None], 0.0))

    seeds = [random.integers(len(points), size=STARTS)]
    least, starts = squares_from(seeds[0]), np.arange(STARTS)
    for _ in range(k - 1):
        trials = np.array([_draw(squares, SEED_TRIALS, random) for squares in least])
        after = squares_from(trials.ravel()).reshape(*trials.shape, -1)
        best = np.minimum(after, least[:, None], out=after).sum(axis=2).argmin(axis=1)
        seeds.append(trials[starts, best])
        least = after[starts, best]
    return np.asarray(points[np.transpose(seeds)])


def _draw(weights: Array, count: int, random: np.random.Generator) -> Array:
    running = weights.cumsum()
    return np.asarray(running.searchsorted(random.random(count) * running[-1]))
