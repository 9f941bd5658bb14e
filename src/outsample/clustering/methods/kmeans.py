"""k-means: the best of ten starts for each k.

The first k centres of a k-means++ seeding are a seeding too, so one serves every k. Three of the
starts add a centre to the best solution for k - 1, which fresh seedings seldom beat at large k.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.kernels.lloyd import lloyd
from outsample.storable import storable

STARTS = 10
GROWN_STARTS = 3
SEED_TRIALS = 3


@storable
@dataclass(frozen=True)
class Centres:
    """A row belongs to its nearest centre."""

    centres: Array

    def assign(self, points: Array) -> Array:
        closeness = points @ self.centres.T - np.square(self.centres).sum(axis=1) / 2
        return np.asarray(closeness.argmax(axis=1))

    def refitted(self, points: Array) -> "Centres":
        """The solution that these centres lead to on more rows."""
        return Centres(_settle(np.ascontiguousarray(points.T), self.centres)[0])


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
        solutions = (_settle(columns, start) for start in starts)
        centres, squares = min(solutions, key=lambda solution: solution[1].sum())
        found[k] = Centres(centres)
    return found


def _settle(columns: Array, start: Array) -> tuple[Array, Array]:
    """The centres, and each row's squared distance from its own."""
    width, rows = columns.shape
    centres, work = start.copy(), np.zeros((3, rows))
    lloyd(columns, centres, np.full(rows, -1, np.int64), work, np.zeros((len(start), width + 1)))
    return centres, work[0]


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
