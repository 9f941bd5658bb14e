"""Rows of any table as points, between which a Euclidean distance makes sense."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.features import Features
from outsample.storage.values import storable
from outsample.views.axes import principal_axes
from outsample.views.embeddings import Centred, centred, without_embeddings
from outsample.views.rows import without_labels
from outsample.views.sparse import SparseColumns
from outsample.views.standard import Standard, standard
from outsample.views.steps.condensing import Condensed, condensed

MOST_DIMENSIONS = 32
MOST_DONORS = 1000
DONOR_CELLS = 500_000
BATCH_CELLS = 4_000_000
FLAG_GRAIN = 2.0  # the least blur of one-hot columns that leaves no dip between two levels
COARSE = 0.3  # a grain above this many standard deviations could trap a mixture on one value


@storable("cluster_columns")
@dataclass(frozen=True)
class Columns:
    """Numbers, one-hot categories, the topics of any text, and any embeddings.

    A gap takes the value of the most similar row that has one. The mean would put such rows
    between the clusters, or make a cluster of them.
    """

    view: Standard
    donors: Annotated[Array, "float _ view.width"]  # rows in that view, with NaN in their gaps
    sparse: SparseColumns | None = None
    topics: Annotated[Array | None, "float _ _"] = None
    embeddings: tuple[Centred, ...] = ()

    def apply(self, features: Features) -> Array:
        matrix = _with_gaps(self.view, features)
        gapped = np.flatnonzero(np.isnan(matrix).any(axis=1))
        for rows in _batches(gapped, len(self.donors)):
            matrix[rows] = self._filled(matrix[rows])
        blocks = [] if self.sparse is None else [self.sparse.apply(features) @ self.topics]
        blocks += [each.apply(features) for each in self.embeddings]
        return np.hstack([matrix, *blocks]) if blocks else matrix

    def _filled(self, rows: Array) -> Array:
        gaps, donors = np.isnan(rows), np.nan_to_num(self.donors)
        rows = np.nan_to_num(rows)
        remoteness = ~gaps @ np.square(donors).T - 2 * rows @ donors.T
        for column in np.flatnonzero(gaps.any(axis=0)):
            if len(able := np.flatnonzero(~np.isnan(self.donors[:, column]))):
                closest = remoteness[gaps[:, column]].take(able, axis=1).argmin(axis=1)
                rows[gaps[:, column], column] = donors[able[closest], column]
        return rows


@storable("cluster_space")
@dataclass(frozen=True)
class Space:
    """The columns that vary, centred, or their leading principal components if they are many."""

    columns: Columns
    centre: Annotated[Array, "finite width"]
    axes: Annotated[Array, "finite width dimensions"]
    # For each column, the usual step from one of its values to the next.
    grain: Annotated[Array, "float width"]
    # For each dimension, the least variance that a mixture may give it.
    floor: Annotated[Array, "float dimensions"]
    kept_variance: float | None  # the share that the components hold, if they are used

    def points(self, features: Features) -> Array:
        """Rows × dimensions."""
        points = np.empty((len(features), self.axes.shape[1]))
        for rows in _batches(np.arange(len(features)), max(len(self.centre), 50)):
            batch = features if len(rows) == len(features) else features.take(rows)
            points[rows] = (self.columns.apply(batch) - self.centre) @ self.axes
        return points

    def blurred(self, points: Array, random: np.random.Generator) -> Array:
        """With each value spread over its grain, so that rounding and levels leave no gaps."""
        noise = random.uniform(-0.5, 0.5, (len(points), len(self.grain)))
        return np.asarray(points + (noise * self.grain) @ self.axes)


def space_of(features: Features, scale: bool) -> Space:
    """Learn the space from these rows alone. Without `scale`, numbers keep their units."""
    columns = _columns(features, scale)
    matrix = columns.apply(features)
    varies = np.ptp(matrix, axis=0) > 0
    centre = matrix.mean(axis=0)
    matrix -= centre
    variances = np.square(matrix).mean(axis=0)
    grain, numbers = np.zeros(len(centre)), features.numbers.shape[1]
    grain[:numbers] = _grain(matrix[:, :numbers])
    grain[numbers : columns.donors.shape[1]] = FLAG_GRAIN
    if varies.sum() > MOST_DIMENSIONS:
        axes, held = principal_axes(matrix, MOST_DIMENSIONS)
        kept_variance = float(held.sum() / variances.sum())
    else:
        axes = (np.arange(len(centre))[:, None] == np.flatnonzero(varies)).astype(float)
        held, kept_variance = variances[varies], None
    rounding = np.where(grain**2 > COARSE**2 * variances, grain**2 / 12, 0.0)
    floor = 1e-6 * held + rounding @ np.square(axes)
    return Space(columns, centre, axes, grain, floor, kept_variance)


def _columns(features: Features, scale: bool) -> Columns:
    embeddings = centred(without_labels(features))
    train = without_labels(without_embeddings(features))
    view = replace(standard(train), gapped=np.empty(0, np.int64))
    if not scale:
        # One unit for all the numbers, which is 1 unless their squares would overflow or vanish.
        widest = view.scale[np.isfinite(view.scale)].max(initial=0.0) or 1.0
        unit = widest / np.clip(widest, 1e-15, 1e15)
        view = replace(view, scale=np.where(np.isinf(view.scale), np.inf, unit))
    width = features.numbers.shape[1] + sum(map(len, view.levels))
    count = min(MOST_DONORS, max(DONOR_CELLS // max(width, 1), 50), len(features))
    donors = _with_gaps(view, features.take(np.arange(count) * len(features) // count))
    step, _ = condensed(train) or (None, train)
    if isinstance(step, Condensed):
        return Columns(view, donors, step.view, step.topics, embeddings)
    return Columns(view, donors, embeddings=embeddings)


def _with_gaps(view: Standard, features: Features) -> Array:
    matrix = view.apply(features)
    matrix[:, : features.numbers.shape[1]][np.isnan(features.numbers)] = np.nan
    return matrix


def _grain(matrix: Array) -> Array:
    """For each column, the median step between its distinct values."""
    ordered = np.sort(matrix, axis=0)
    steps = np.sort(np.diff(ordered, axis=0, prepend=ordered[:1]), axis=0)
    distinct = np.count_nonzero(steps, axis=0)
    middle = np.minimum(len(steps) - distinct + (distinct - 1) // 2, len(steps) - 1)
    return np.take_along_axis(steps, middle[None], axis=0).ravel()


def _batches(rows: Array, width: int) -> list[Array]:
    return [rows[batch] for batch in slices(len(rows), max(BATCH_CELLS // width, 1))]
