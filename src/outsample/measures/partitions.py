"""How well two partitions agree, and how well one fits its points. Labels are codes from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Outcomes
from outsample.storage.values import storable


@storable("cluster_agreement")
@dataclass(frozen=True)
class Agreement:
    """How the clusters match known labels, in the rows that have one."""

    column: str
    labels: tuple[str, ...]
    counts: Annotated[Array, "amount labels _"]  # true labels × clusters
    adjusted_rand: float
    nmi: float

    @classmethod
    def of(cls, truth: Outcomes, labels: Array, parts: int) -> "Agreement":
        """A row with a negative label is in none of the parts, and does not count."""
        counts, rows = np.zeros((len(truth.target.labels), parts), np.int64), truth.known
        rows = rows & (labels >= 0)
        np.add.at(counts, (truth.y[rows], labels[rows]), 1)
        rand, information = adjusted_rand(counts), normalised_mutual_information(counts)
        return cls(truth.target.name, truth.target.labels, counts, rand, information)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "labels": list(self.labels), "counts": self.counts.tolist()}


def cross_table(first: Array, second: Array) -> Array:
    """Counts of rows, with the first partition's clusters in rows."""
    height, width = int(first.max()) + 1, int(second.max()) + 1
    return np.bincount(first * width + second, minlength=height * width).reshape(height, width)


def adjusted_rand(table: Array) -> float:
    """Agreement about which pairs of rows go together: 1 is perfect, and 0 is chance."""
    both, everything = _pairs(table).sum(), _pairs(table.sum())
    first, second = _pairs(table.sum(axis=1)).sum(), _pairs(table.sum(axis=0)).sum()
    if both == first == second:
        return 1.0
    expected = first * second / everything
    return float((both - expected) / ((first + second) / 2 - expected))


def normalised_mutual_information(table: Array) -> float:
    """The information that the partitions share, over the mean of their entropies."""
    first, second = _entropy(table.sum(axis=1)), _entropy(table.sum(axis=0))
    shared = max(first + second - _entropy(table), 0.0)
    return 2 * shared / (first + second) if first + second else 1.0


def prediction_strength(table: Array, k: int) -> float:
    """The share of pairs that stay together in the columns, in the worst of the k rows' clusters.

    This is Tibshirani and Walther's measure. A cluster with no pair of rows scores 0.
    """
    if len(table) < k:
        return 0.0
    return float((_pairs(table).sum(axis=1) / np.maximum(_pairs(table.sum(axis=1)), 1)).min())


def cohesion(labels: Array, neighbours: Array) -> float:
    """The share of a row's neighbours that are in its cluster, with each cluster counted alike."""
    sizes = np.bincount(labels)
    alike = np.bincount(labels, (labels[neighbours] == labels[:, None]).mean(axis=1))
    return float((alike[sizes > 0] / sizes[sizes > 0]).mean())


def silhouettes(distances: Array, partitions: Sequence[Array]) -> list[Array]:
    """Each row's silhouette in each partition, from one product with the square `distances`."""
    indicators = [labels == np.unique(labels)[:, None] for labels in partitions]
    totals = np.vstack(indicators).astype(distances.dtype) @ distances
    parts = np.split(totals, np.cumsum([len(inside) for inside in indicators])[:-1])
    return [_silhouette(*both) for both in zip(indicators, parts, strict=True)]


def _silhouette(inside: Array, totals: Array) -> Array:
    sizes, own = inside.sum(axis=1), inside.argmax(axis=0)
    if len(sizes) == 1:
        return np.zeros(len(own))
    within = totals[own, np.arange(len(own))] / np.maximum(sizes[own] - 1, 1)
    between = np.where(inside, np.inf, totals / sizes[:, None]).min(axis=0)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-300)
    return np.asarray(np.where(sizes[own] > 1, widths, 0.0))


def _pairs(counts: Array) -> Array:
    return np.asarray(counts * (counts - 1.0) / 2)


def _entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))
