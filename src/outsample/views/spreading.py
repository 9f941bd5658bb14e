"""Label spreading over a sparse graph (Zhou and others, 2004).

The usual iteration F ← aSF + (1 - a)Y tends to (1 - a)(I - aS)⁻¹Y. We sum that function's
Chebyshev series. It needs about the square root of the iteration's number of products with S, and
the same products serve every alpha, a.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from outsample.arrays import Array, Sparse

TOLERANCE = 1e-5  # of the result, as a share of the seeds' length


def neighbour_graph(values: Array, neighbours: Array) -> Sparse:
    """A sparse matrix with a value for each row and each of its neighbours."""
    from scipy.sparse import csr_array

    rows, count = neighbours.shape
    starts = np.arange(rows + 1, dtype=np.int32) * np.int32(count)
    return csr_array((values.ravel(), neighbours.astype(np.int32).ravel(), starts), (rows, rows))


def normalised(graph: Sparse) -> Sparse:
    """S = D^-½ W D^-½ for a symmetric CSR graph W with no negative weights."""
    degrees = graph @ np.ones(graph.shape[0])
    scales = np.divide(1, np.sqrt(degrees), out=np.zeros(len(degrees)), where=degrees > 0)
    weights = graph.data * scales[graph.indices] * np.repeat(scales, np.diff(graph.indptr))
    return type(graph)((weights.astype(np.float32), graph.indices, graph.indptr), graph.shape)


def spread(
    graph: Sparse,
    seeds: Array,
    alphas: Sequence[float],
    checkpoint: Callable[[], None] = lambda: None,
    tolerance: float = TOLERANCE,
) -> Array:
    """Alphas × nodes × outputs, in float32, for a `normalised` graph and seeds of nodes × outputs.

    An alpha is from 0 to below 1, and its result does not depend on the others. It is linear in
    the seeds, so a value that should be 0 or just above may come out just below.
    """
    series = [_coefficients(alpha, tolerance) for alpha in alphas]
    current = np.ascontiguousarray(seeds, np.float32)
    totals, before = np.array([each[0] * current for each in series]), current
    for degree in range(1, max(map(len, series))):
        checkpoint()
        product = graph @ current
        before, current = current, product if degree == 1 else 2 * product - before
        for total, each in zip(totals, series, strict=True):
            if degree < len(each):
                total += each[degree] * current
    return totals


def products(alpha: float, tolerance: float = TOLERANCE) -> int:
    """How many products with the graph `spread` takes."""
    return len(_coefficients(alpha, tolerance)) - 1


def _coefficients(alpha: float, tolerance: float) -> Array:
    """Of (1 - a) / (1 - ax) on [-1, 1]. They fall geometrically, and so does what is left out."""
    root = math.sqrt(1 - alpha**2)
    ratio = alpha / (1 + root)
    count = math.ceil(math.log(tolerance / 2) / math.log(ratio)) if alpha else 1
    coefficients = 2 * (1 - alpha) / root * ratio ** np.arange(count)
    coefficients[0] /= 2
    return coefficients.astype(np.float32)
