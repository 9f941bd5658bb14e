"""The evidence for each method and k, and the choice among them.

The rows are halved several times. Each half learns its own space and its own clusters, and then
places the rows of the other half, which it has never seen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.clustering.methods.mixture import Mixture
from outsample.clustering.result import LEAST_STRENGTH, Candidate
from outsample.clustering.space import space_of
from outsample.clustering.sweep import Grid, Key, Sweep
from outsample.clustering.valleys import Valleys
from outsample.data.features import Features
from outsample.engine.threads import Map
from outsample.measures import partitions

FEWEST_ROWS = 8  # two clusters with a pair of rows in each half
TIE = 0.005


class Half:
    """What half of the rows say about themselves and about the other half."""

    def __init__(
        self, features: Features, rows: Array, others: Array, grid: Grid, scale: bool, seed: Any
    ) -> None:
        self.rows, self.others = rows, others
        own, unseen = features.take(rows), features.take(others)
        space = space_of(own, scale)
        points, held_out = space.points(own), space.points(unseen)
        sweep = Sweep(points, space.floor, grid, seed)
        self.labels = sweep.labels
        self.placed = sweep.assign(held_out) if sweep.fits else {}
        self.neighbours = sweep.neighbours[1] if sweep.fits else None
        random = np.random.default_rng(seed)
        self._blurred = space.blurred(points, random), space.blurred(held_out, random)

    def repeatability(self, key: Key, other: "Half", whole: Array) -> tuple[float, float, float]:
        """Strength, stability and cohesion of this half's clusters on the other's rows."""
        if key not in self.placed or key not in other.labels or other.neighbours is None:
            return 0.0, 0.0, 0.0
        placed = self.placed[key]
        return (
            partitions.prediction_strength(
                partitions.cross_table(other.labels[key], placed), key[1]
            ),
            partitions.adjusted_rand(partitions.cross_table(whole[self.others], placed)),
            partitions.cohesion(placed, other.neighbours),
        )

    def valleys(self, keys: Sequence[Key]) -> list[float]:
        valleys = Valleys(*self._blurred)
        return [
            valleys.shallowest(self.labels[key], self.placed[key], key[1])
            if key in self.placed
            else 0.0
            for key in keys
        ]


@dataclass(frozen=True)
class Judge:
    """Judges the fits of a sweep over all of `features`."""

    features: Features
    grid: Grid
    scale: bool
    seed: int
    each: Map  # runs work on the threads

    @property
    def splits(self) -> int:
        rows = len(self.features)
        return 0 if rows < FEWEST_ROWS else 5 if rows <= 1000 else 3

    def candidates(self, whole: Sweep, distances: Array) -> tuple[Candidate, ...]:
        """The evidence for each fit. `distances` is the square matrix of the sweep's points."""
        keys = [key for key, labels in whole.labels.items() if len(np.unique(labels)) == key[1] > 1]
        held_out = self._held_out(whole, keys) if self.splits and keys else {}
        widths = (
            partitions.silhouettes(distances, [whole.labels[key] for key in keys]) if keys else []
        )
        silhouette = {key: float(each.mean()) for key, each in zip(keys, widths, strict=True)}
        return tuple(
            Candidate(
                *key,
                **held_out.get(key, {}),
                silhouette=silhouette.get(key),
                bic=fit.bic if isinstance(fit, Mixture) else None,
            )
            for key, fit in whole.fits.items()
            if key in silhouette or isinstance(fit, Mixture)
        )

    def _held_out(self, whole: Sweep, keys: Sequence[Key]) -> dict[Key, dict[str, Any]]:
        halves: list[Half] = self.each(self._half, range(2 * self.splits))
        pairs = [(half, halves[place ^ 1]) for place, half in enumerate(halves)]
        found = {}
        for key in keys:
            each = [half.repeatability(key, other, whole.labels[key]) for half, other in pairs]
            means = np.mean(each, axis=0).tolist()
            found[key] = dict(zip(("strength", "stability", "cohesion"), means, strict=True))
        if strong := [key for key in keys if found[key]["strength"] >= LEAST_STRENGTH]:
            depths = np.mean(self.each(lambda half: half.valleys(strong), halves), axis=0)
            for key, depth in zip(strong, depths.tolist(), strict=True):
                found[key]["valley"] = depth * math.sqrt(2)  # both halves of a split are counted
        return found

    def _half(self, number: int) -> Half:
        split, side = divmod(number, 2)
        order = np.random.default_rng([self.seed, split]).permutation(len(self.features))
        rows, others = order[side::2], order[1 - side :: 2]
        grid = {method: [k for k in ks if k > 1] for method, ks in self.grid.items()}
        return Half(self.features, rows, others, grid, self.scale, [self.seed, split, side + 1])


def choose(candidates: Sequence[Candidate], insist: bool) -> Candidate | None:
    """Of the clear candidates with the most clusters, the one whose borders are emptiest.

    If none is clear there is no choice, unless the user insists: then the one that repeats best.
    """
    if clear := [c for c in candidates if c.clear]:
        finest = [c for c in clear if c.k == max(each.k for each in clear)]
        deepest = max(c.valley or 0 for c in finest)
        return _first_best({c: (c.cohesion or 0) + (c.valley or 0) / deepest / 20 for c in finest})
    whole = [c for c in candidates if c.silhouette is not None]
    return _first_best({c: _repeatability(c) for c in whole}) if insist and whole else None


def _repeatability(candidate: Candidate) -> float:
    """With too few rows to repeat anything, the silhouette has to do."""
    measures = (candidate.strength, candidate.stability, candidate.cohesion)
    return sum(measure or 0 for measure in measures) / 3 or candidate.silhouette or 0


def _first_best(merits: dict[Candidate, float]) -> Candidate:
    return next(c for c, merit in merits.items() if merit >= max(merits.values()) - TIE)
