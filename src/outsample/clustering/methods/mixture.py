"""Gaussian mixtures, fitted by EM from the k-means solutions.

A Gaussian's log density is linear in the terms 1, x and x·xᵀ, and the sums of those terms are all
that the M step needs. With the terms made once, a step for every k together is two matrix products.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.storage.values import storable

KINDS = ("spherical", "diag", "tied", "full")
TOLERANCE = 1e-4  # on the gain in log-likelihood for each row
MOST_STEPS = 200
TRIAL_STEPS = 6  # after these, only the likeliest start of each k goes on
MOST_TERMS = 20_000_000  # held at once when refitting
View: TypeAlias = Callable[[Array, Array], Array]  # of centred points and their least variances


@storable("gaussian_mixture")
@dataclass(frozen=True)
class Mixture:
    """A row belongs to its likeliest component."""

    kind: str
    weights: Annotated[Array, "amount k"]
    means: Annotated[Array, "finite k width"]
    # Components × columns × columns, whatever the kind.
    covariances: Annotated[Array, "finite k width width"]
    floor: Annotated[Array, "float width"]  # what was added to each column's variance
    log_likelihood: float
    rows: int

    @property
    def bic(self) -> float:
        """Twice the log-likelihood less the penalty, so larger is better, as in R's mclust."""
        k, width = self.means.shape
        matrix = width * (width + 1) // 2
        spreads = {"spherical": k, "diag": k * width, "tied": matrix, "full": k * matrix}
        parameters = k - 1 + k * width + spreads[self.kind]
        return float(2 * self.log_likelihood - parameters * math.log(self.rows))

    def assign(self, points: Array) -> Array:
        roots = np.linalg.cholesky(self.covariances)
        heights = np.log(self.weights) - np.log(np.einsum("kii->ki", roots)).sum(axis=1)
        distances = np.empty((len(roots), len(points)))
        for component, whitening in enumerate(np.linalg.inv(roots)):
            white = (points - self.means[component]) @ whitening.T
            distances[component] = np.einsum("ij,ij->i", white, white)
        return np.asarray((distances / 2 - heights[:, None]).argmin(axis=0))

    def refitted(self, points: Array) -> "Mixture":
        """The solution that this one leads to on more rows, which come in random order."""
        points = points[: MOST_TERMS // len(_terms(points[:1], self.kind))]
        start = (len(self.weights), self.assign(points))
        return mixtures(points, self.kind, [start], self.floor)[start[0]]


def mixtures(
    points: Array, kind: str, starts: Sequence[tuple[int, Array]], floor: Array
) -> dict[int, Mixture]:
    """The best mixture for each k. A start is a k and a label for each of the centred points."""
    terms, scatter = _terms(points, kind), points.T @ points / len(points)
    ks = np.array([k for k, _ in starts])
    shares = np.vstack([labels == np.arange(k)[:, None] for k, labels in starts]).astype(float)
    before = np.full(len(ks), -np.inf)
    found: list[Mixture] = []
    for step in range(1, MOST_STEPS + 1):
        components = _Components(shares @ terms.T / len(points), kind, ks, scatter, floor)
        shares = components.coefficients @ terms
        now = np.array([_normalise(shares[part]) for part in _parts(ks)])
        done = (np.abs(now - before) < TOLERANCE) | (step == MOST_STEPS)
        for place in np.flatnonzero(done):
            fitted = components.of(_parts(ks)[place])
            total = float(now[place]) * len(points)
            found.append(Mixture(kind, *fitted, floor, total, len(points)))
        if step == TRIAL_STEPS:
            done |= [np.where(ks == k, now, -np.inf).argmax() != at for at, k in enumerate(ks)]
        if done.all():
            break
        if done.any():
            shares = shares[np.repeat(~done, ks)]
        ks, before = ks[~done], now[~done]
    found.sort(key=lambda mixture: (len(mixture.weights), mixture.log_likelihood))
    return {len(mixture.weights): mixture for mixture in found}


class _Components:
    """The M step: the components of several mixtures, from their mean terms."""

    def __init__(self, sums: Array, kind: str, ks: Array, scatter: Array, floor: Array) -> None:
        width = len(floor)
        self.weights = sums[:, 0] + 1e-15
        self.means, products = np.hsplit(sums[:, 1:] / self.weights[:, None], [width])
        if kind == "full":
            linear, quadratic, rest = self._full(products, floor)
        elif kind == "tied":
            linear, quadratic, rest = self._tied(ks, scatter, floor)
        else:
            linear, quadratic, rest = self._diagonal(products, floor, kind == "spherical")
        rest = rest + (linear * self.means).sum(axis=1) + width * math.log(2 * math.pi)
        self.coefficients = np.column_stack([np.log(self.weights) - rest / 2, linear, quadratic])

    def of(self, part: slice) -> tuple[Array, Array, Array]:
        """One mixture's weights, means and covariance matrices."""
        spreads = self.spreads[part]
        if spreads.ndim == 2:
            spreads = spreads[:, None] * np.eye(self.means.shape[1])
        return self.weights[part].copy(), self.means[part].copy(), spreads.copy()

    def _diagonal(self, squares: Array, floor: Array, spherical: bool) -> tuple[Array, ...]:
        self.spreads: Array = squares - np.square(self.means) + floor
        if spherical:
            self.spreads[:] = self.spreads.mean(axis=1, keepdims=True)
        return self.means / self.spreads, -0.5 / self.spreads, np.log(self.spreads).sum(axis=1)

    def _full(self, products: Array, floor: Array) -> tuple[Array, ...]:
        first, second = _pairs(len(floor))
        self.spreads = np.empty((len(products), len(floor), len(floor)))
        self.spreads[:, first, second] = self.spreads[:, second, first] = products
        self.spreads += np.diag(floor) - self.means[:, None] * self.means[:, :, None]
        precisions = np.linalg.inv(self.spreads)
        quadratic = precisions[:, first, second] * np.where(first == second, -0.5, -1.0)
        linear = np.einsum("kij,kj->ki", precisions, self.means)
        return linear, quadratic, np.linalg.slogdet(self.spreads).logabsdet

    def _tied(self, ks: Array, scatter: Array, floor: Array) -> tuple[Array, ...]:
        """The quadratic term is the same for every component, so its mean stands in for it."""
        weighted = self.means.T * self.weights
        between = np.array([weighted[:, part] @ self.means[part] for part in _parts(ks)])
        spreads = scatter - between + np.diag(floor)
        precisions = np.linalg.inv(spreads)
        rest = np.linalg.slogdet(spreads).logabsdet + (precisions * scatter).sum(axis=(1, 2))
        self.spreads = np.repeat(spreads, ks, axis=0)
        linear = np.einsum("kij,kj->ki", np.repeat(precisions, ks, axis=0), self.means)
        return linear, linear[:, :0], np.repeat(rest, ks)


def _normalise(logs: Array) -> float:
    """The E step: turn log densities into shares in place, and give the mean log-likelihood."""
    top = logs.max(axis=0)
    logs -= top
    # Single precision is four times as quick, and the limit keeps clear of slow subnormals.
    densities = np.exp(np.maximum(logs, -70.0, dtype=np.float32))
    total = densities.sum(axis=0, dtype=float)
    np.multiply(densities, 1 / total, out=logs)
    return float((top + np.log(total)).sum()) / len(top)


def _terms(points: Array, kind: str) -> Array:
    """Terms × rows."""
    columns = np.ascontiguousarray(points.T)
    if kind == "full":
        products = [column * columns[place:] for place, column in enumerate(columns)]
    else:
        products = [] if kind == "tied" else [np.square(columns)]
    return np.vstack([np.ones(len(points)), columns, *products])


def _pairs(width: int) -> tuple[Array, ...]:
    return np.nonzero(np.arange(width)[:, None] <= np.arange(width))


def _parts(ks: Array) -> list[slice]:
    return [slice(*ends) for ends in pairwise([0, *ks.cumsum().tolist()])]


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
