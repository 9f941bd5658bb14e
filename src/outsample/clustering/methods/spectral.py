"""Spectral clustering: k-means on the first k eigenvectors of a neighbour graph's Laplacian.

One decomposition serves every k. Edges are weighted on the local scale of both their ends
(Zelnik-Manor and Perona), and rows of eigenvectors are scaled to length 1 (Ng, Jordan and Weiss).
"""

import contextlib
from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.clustering.methods.kmeans import kmeans
from outsample.views.spreading import neighbour_graph

NEIGHBOURS = 10
SHARPNESS = 7.0
LEAST_WEIGHT = 1e-4  # so that a few stray rows do not count as a cluster


def affinities(distances: Array, neighbours: Array) -> Sparse:
    """The symmetric graph of each row's nearest rows."""
    reach = distances[:, -1] + 1e-6 * (distances.mean() or 1.0)
    # Halfway to one common scale, so that stray rows between two clusters make a weak bridge.
    scale = np.sqrt(reach * np.median(reach))
    weights = np.exp(-SHARPNESS * (distances / scale[:, None]) * (distances / scale[neighbours]))
    graph = neighbour_graph(weights + LEAST_WEIGHT, neighbours)
    return graph + graph.T


def spectral(graph: Sparse, ks: Sequence[int], random: np.random.Generator) -> dict[int, Array]:
    """Each row's cluster, for each k."""
    vectors = eigenvectors(graph, max(ks), random)
    found = {}
    for k in ks:
        rows = vectors[:, :k] / (np.linalg.norm(vectors[:, :k], axis=1, keepdims=True) + 1e-300)
        found[k] = kmeans(rows, [k], random)[k].assign(rows)
    return found


def eigenvectors(graph: Sparse, count: int, random: np.random.Generator) -> Array:
    """Those of the normalised Laplacian with the smallest eigenvalues, smallest first."""
    from scipy.linalg import eigh
    from scipy.sparse import diags_array, eye_array
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

    rows = graph.shape[0]
    scaling = diags_array(graph.sum(axis=1) ** -0.5)
    shifted = (eye_array(rows) * (1 + 1e-6) - scaling @ graph @ scaling).tocsc()
    start = random.uniform(-1, 1, rows)
    if rows > 20 * count:
        # The matrix is positive definite, so it needs no pivoting, which would fill the factors.
        factors = splu(shifted, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
        inverse = LinearOperator((rows, rows), factors.solve, dtype=float)
        with contextlib.suppress(ArpackError):
            values, vectors = eigsh(inverse, count, v0=start, tol=1e-10, maxiter=100)
            return np.asarray(vectors[:, np.argsort(-values)])
    return np.asarray(eigh(shifted.toarray(), subset_by_index=(0, count - 1))[1])
