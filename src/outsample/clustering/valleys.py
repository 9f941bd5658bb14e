"""Whether held-out rows thin out between clusters.

Stable clusters need not be real: k-means cuts a long cloud in the same place every time. So rows
are counted in three equal windows on a line: one on each of two clusters, and one between them.
With a single peak, the middle window expects at least as many as the emptier of the others. A flat
density is the closest call, which makes it the no-cluster reference. The known rows fix the line
and the windows, and only held-out rows are counted.
"""

from itertools import combinations

import numpy as np

from outsample.arrays import Array

# Options × windows × ends, on a line where the two clusters' medians are 0 and 1.
_WINDOWS = np.array(
    [
        np.add.outer([0.0, middle, 1.0], [-width / 2, width / 2])
        for width, places in ((1 / 2, 1), (1 / 3, 3), (1 / 4, 5))
        for middle in np.linspace(width, 1 - width, places)
    ]
)
# A difference of two distances changes up to twice as fast in a gap, which thins even flat rows.
_CURVED_REFERENCE = 0.5


class Valleys:
    """Tests partitions of the same known and held-out points."""

    def __init__(self, known: Array, held_out: Array) -> None:
        from scipy.spatial.distance import cdist

        self.points = np.vstack([known, held_out])
        self.is_known = np.arange(len(self.points)) < len(known)
        self.distances = cdist(known, self.points)
        np.fill_diagonal(self.distances, np.inf)

    def shallowest(self, known_labels: Array, held_out_labels: Array, k: int) -> float:
        """In standard errors, how far below the reference the least separated pair dips.

        Each pair has two chances: along Fisher's straight line, and, for curved shapes, along the
        difference between a row's distances from the two clusters.
        """
        rows_of = [np.flatnonzero(known_labels == cluster) for cluster in range(k)]
        if min(map(len, rows_of)) < 2:
            return 0.0
        labels = np.concatenate([known_labels, held_out_labels])
        reach = [self.distances[rows].min(axis=0) for rows in rows_of]
        shapes = [_Shape(self.points[rows]) for rows in rows_of]
        depths = []
        for a, b in combinations(range(k), 2):
            rows = np.flatnonzero((labels == a) | (labels == b))
            sides = self.is_known[rows], labels[rows] == b
            line = shapes[a].line_to(shapes[b])
            thinning = _thinning(self.points[rows[sides[0]]], shapes[a].mean, shapes[b].mean, line)
            straight = dip(self.points[rows] @ line, *sides, thinning)
            curved = dip(reach[a][rows] - reach[b][rows], *sides, _CURVED_REFERENCE)
            depths.append(max(straight, curved))
        return min(depths)


def dip(places: Array, is_known: Array, in_second: Array, reference: float) -> float:
    """The z score of held-out rows, in the windows that suit the known rows best."""
    start, end = (_median(places[is_known & side]) for side in (~in_second, in_second))
    windows = start + (end - start) * _WINDOWS
    if end <= start:
        return 0.0
    best = _shortfall(places[is_known], windows, reference).argmax()
    return float(_shortfall(places[~is_known], windows[best], reference))


def _thinning(points: Array, start: Array, end: Array, line: Array) -> float:
    """The reference for a straight line, which is below 1 if the rows bend away from it.

    An even arc looks thin in the middle when it is flattened onto its chord.
    """
    chord = end - start
    along = (points - start) @ line / (chord @ line + 1e-300)
    middle = np.abs(along - 0.5) < 1 / 6
    if middle.sum() < 3:
        return 1.0
    aside = points[middle] - start - np.outer(along[middle], chord)
    chance = aside.var(axis=0, ddof=1).sum() / len(aside)
    bend = max(np.square(aside.mean(axis=0)).sum() - 2 * chance, 0.0) / (chord @ chord)
    return float(1 / (1 + 16 * bend))


def _shortfall(places: Array, windows: Array, reference: float) -> Array:
    """The binomial score test that the middle has `reference` times the lower peak's rows."""
    below = np.sort(places).searchsorted(windows)
    first, middle, second = (below[..., 1] - below[..., 0]).T
    peak = np.minimum(first, second)
    return np.asarray((reference * peak - middle) / np.sqrt(reference * (peak + middle) + 1e-9))


def _median(values: Array) -> float:
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


class _Shape:
    def __init__(self, points: Array) -> None:
        self.rows, self.mean = len(points), points.mean(axis=0)
        offsets = points - self.mean
        self.covariance = offsets.T @ offsets / len(points)

    def line_to(self, other: "_Shape") -> Array:
        """Fisher's direction, shrunk towards that of the means as far as rows are few."""
        spread = self.covariance + other.covariance
        variances = np.diag(spread) + 1e-9 * np.square(other.mean - self.mean).max() + 1e-300
        shrinkage = 2 * len(spread) / (self.rows + other.rows)
        line = np.linalg.solve(spread + np.diag(shrinkage * variances), other.mean - self.mean)
        return np.asarray(line)
