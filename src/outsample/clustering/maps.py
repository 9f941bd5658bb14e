"""Points laid out in two dimensions."""

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.views.axes import principal_axes
from outsample.views.spreading import neighbour_graph

LANDMARKS = 60


def principal_map(points: Array) -> tuple[Array, tuple[float, ...]]:
    """The first two principal components, and their shares of the variance."""
    centred = points - points.mean(axis=0)
    axes, variances = principal_axes(centred, 2)
    return _flat(centred @ axes), tuple((variances / centred.var(axis=0).sum()).tolist())


def manifold_map(neighbours: tuple[Array, Array], distances: Array) -> Array:
    """Landmark Isomap: distances are measured through neighbours, so curved shapes unroll."""
    from scipy.sparse.csgraph import dijkstra

    lengths, indices = neighbours
    tiny = 1e-12 * distances.max()  # a sparse matrix takes a length of 0 for no edge
    graph = _connected(neighbour_graph(lengths + tiny, indices), distances, tiny)
    count = min(LANDMARKS, len(distances))
    landmarks = np.arange(count) * len(distances) // count
    squares = np.square(dijkstra(graph, directed=False, indices=landmarks))
    squares -= squares[:, landmarks].mean(axis=1, keepdims=True)
    squares -= squares.mean(axis=0)
    values, vectors = np.linalg.eigh(-squares[:, landmarks] / 2)
    kept = np.flatnonzero(values > 1e-9 * np.abs(values).max())[::-1][:2]
    return _flat(-squares.T @ vectors[:, kept] / (2 * np.sqrt(values[kept])))


def _connected(graph: Sparse, distances: Array, tiny: float) -> Sparse:
    """With the shortest edges that join its separate parts, as in Prim's algorithm."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count, parts = connected_components(graph, directed=False)
    joined = np.zeros(len(parts), bool)
    gaps, edges, row = np.full(len(parts), np.inf), [], 0
    for _ in range(count - 1):
        new = parts == parts[row]
        joined |= new
        gaps = np.where(joined, np.inf, np.minimum(gaps, distances[new].min(axis=0)))
        row = int(gaps.argmin())
        edges.append((row, np.where(joined, distances[row], np.inf).argmin()))
    ends = tuple(np.array(edges, np.int32).reshape(-1, 2).T)
    return graph + csr_array((distances[ends] + tiny, ends), graph.shape)


def _flat(coordinates: Array) -> Array:
    return np.pad(coordinates, ((0, 0), (0, 2 - coordinates.shape[1])))
