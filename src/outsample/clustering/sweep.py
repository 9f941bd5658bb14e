"""Every method at every k on one set of points, sharing whatever two fits have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.clustering.methods.hierarchy import LINKAGES, cuts, tree
from outsample.clustering.methods.kmeans import Centres, kmeans
from outsample.clustering.methods.mixture import KINDS, VIEWS, Mixture, View, mixtures
from outsample.clustering.methods.spectral import NEIGHBOURS, affinities, spectral
from outsample.storage.values import storable
from outsample.views.neighbours import nearest

MIXTURES = {f"mixture_{kind}": kind for kind in KINDS}
METHODS = ("kmeans", *MIXTURES, *LINKAGES, "spectral")  # a tie goes to the earliest


@storable("cluster_examples")
@dataclass(frozen=True)
class Members:
    """A row belongs with the nearest of the rows that were clustered."""

    points: Annotated[Array, "finite rows _"]
    labels: Annotated[Array, "index rows"]

    def assign(self, points: Array) -> Array:
        return self.labels[nearest(self.points, points, 1)[1][:, 0]]

    def refitted(self, points: Array) -> "Members":
        """These methods need memory for every pair of rows, so they keep to their sample."""
        return self


Partition: TypeAlias = Centres | Mixture | Members
Key: TypeAlias = tuple[str, int]  # a method and a k
Grid: TypeAlias = Mapping[str, Sequence[int]]  # the ascending ks to try with each method


class Sweep:
    """`fits` has a partition for each method and k that the points have enough distinct rows for.

    The points are centred. `floor` is added to each variance of a mixture.
    """

    def __init__(self, points: Array, floor: Array, grid: Grid, seed: Sequence[int]) -> None:
        self.points, self._floor, self._seed = points, floor, seed
        self._trees: dict[str, Array] = {}
        self._known_starts: dict[View, list[tuple[int, Array]]] = {}
        most = len(distinct_rows(points))
        self._grid = {method: [k for k in ks if k <= most] for method, ks in grid.items()}
        self.fits: dict[Key, Partition] = {
            (method, k): partition
            for method, ks in self._grid.items()
            if ks and most > 1
            for k, partition in self._fit(method, ks).items()
        }

    @cached_property
    def labels(self) -> dict[Key, Array]:
        """The cluster of each of these points, under each fit."""
        return {
            key: fit.labels if isinstance(fit, Members) else fit.assign(self.points)
            for key, fit in self.fits.items()
        }

    def assign(self, points: Array) -> dict[Key, Array]:
        """The same for other points. One search serves all the trees and spectral clusterings."""
        closest = nearest(self.points, points, 1)[1][:, 0]
        return {
            key: fit.labels[closest] if isinstance(fit, Members) else fit.assign(points)
            for key, fit in self.fits.items()
        }

    @cached_property
    def neighbours(self) -> tuple[Array, Array]:
        """Distances and indices. Few rows get few neighbours, or all clusters would be joined."""
        rows = len(self.points)
        return nearest(self.points, None, min(NEIGHBOURS, 2 + rows // 10, rows - 1))

    def tree(self, linkage: str) -> Array:
        if linkage not in self._trees:
            self._trees[linkage] = tree(self.distances, linkage)
        return self._trees[linkage]

    @cached_property
    def distances(self) -> Array:
        """Between every two points, in SciPy's condensed form."""
        from scipy.spatial.distance import pdist

        return np.asarray(pdist(self.points))

    def _fit(self, method: str, ks: Sequence[int]) -> Mapping[int, Partition]:
        if method == "kmeans":
            return {k: self._centres[k] for k in ks}
        if method in MIXTURES:
            kind = MIXTURES[method]
            starts = [(k, labels) for k, labels in self._starts(VIEWS[kind]) if k in ks]
            return mixtures(self.points, kind, starts, self._floor)
        if method == "spectral":
            labels = spectral(affinities(*self.neighbours), ks, np.random.default_rng(self._seed))
        else:
            labels = cuts(self.tree(method), ks)
        return {k: Members(self.points, labels[k]) for k in ks}

    @cached_property
    def _centres(self) -> dict[int, Centres]:
        ks = {k for method in ("kmeans", *MIXTURES) for k in self._grid.get(method, ())}
        return kmeans(self.points, sorted(ks), np.random.default_rng(self._seed))

    def _starts(self, view: View) -> list[tuple[int, Array]]:
        """For mixtures: k-means on the points as they are, and in another view of them."""
        if view not in self._known_starts:
            viewed = view(self.points, self._floor)
            others = kmeans(viewed, list(self._centres), np.random.default_rng(self._seed))
            both = ((self.points, self._centres), (viewed, others))
            starts = [(k, fit.assign(points)) for points, fits in both for k, fit in fits.items()]
            self._known_starts[view] = starts
        return self._known_starts[view]


def distinct_rows(points: Array) -> Array:
    """The position of the first copy of each row."""
    if not points.shape[1]:
        return np.zeros(1, np.int64)
    rows = np.ascontiguousarray(points + 0.0).view(f"V{points[0].nbytes}")  # + 0.0: no -0.0
    return np.sort(np.unique(rows, return_index=True)[1])
