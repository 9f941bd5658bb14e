"""Views of the points in which k-means finds what it otherwise misses, to start mixtures from."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from outsample.arrays import Array

View: TypeAlias = Callable[[Array, Array], Array]  # of centred points and their least variances


def whitened(points: Array, floor: Array) -> Array:
    """With no correlation, so that long clusters side by side are not cut across."""
    covariance = points.T @ points / len(points) + np.diag(floor)
    return np.asarray(np.linalg.solve(np.linalg.cholesky(covariance), points.T).T)


def sharpened(points: Array, floor: Array) -> Array:
    """Each column over the length that its values really occupy, so that noise counts for less.

    Standardising shrinks a column for its gaps too, which are the very sign of clusters. The length
    is the exponential of Vasicek's estimate of the entropy.
    """
    ordered, span = np.sort(points, axis=0), math.isqrt(len(points))
    lengths = (ordered[span:] - ordered[:-span]) * len(points) / span
    least = np.maximum(np.sqrt(12 * floor), points.std(axis=0) / 4)
    return np.asarray(points / np.exp(np.log(np.maximum(lengths, least)).mean(axis=0)))


VIEWS: dict[str, View] = {
    "spherical": sharpened,
    "diag": sharpened,
    "tied": whitened,
    "full": whitened,
}
