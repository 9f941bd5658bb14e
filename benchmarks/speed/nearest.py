"""The exact 10 nearest neighbours. Times include building any index."""

import importlib.util
import math
from functools import cache, partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

import outsample
from benchmarks.harness import Race, timed
from benchmarks.tables import arrays

K = 10
CHECKED = 50  # queries compared with a float64 brute force
QUERIES = {4: 10_000, 16: 5000, 64: 2000, 256: 2000, "letter": 4000, "zip_train": 2000}


def scikit_learn(points, queries):
    return NearestNeighbors(n_neighbors=K).fit(points).kneighbors(queries)[1]


def faiss_flat(points, queries):
    import faiss

    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points.astype(np.float32))
    return index.search(queries.astype(np.float32), K)[1]


def intelex(points, queries):
    from sklearnex.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=K, n_jobs=1).fit(points).kneighbors(queries)[1]


PEERS = {
    "scikit-learn": ("sklearn", scikit_learn),
    "faiss flat": ("faiss", faiss_flat),
    "scikit-learn-intelex": ("sklearnex", intelex),
}


@cache
def ours(table):
    """The points, the queries, our seconds, the true neighbours, and whether ours are those."""
    count = QUERIES[table]
    if isinstance(table, int):
        rows = np.random.default_rng(0).normal(size=(100_000 + count, table))
    else:
        rows = arrays(table)[0]
    points, queries = rows[count:], rows[:count]
    outsample.nearest(points[:20_000], queries[:500], K)  # load the kernels
    (_, found), seconds = timed(lambda: outsample.nearest(points, queries, K, threads=1))
    truth = np.argsort(cdist(queries[:CHECKED], points), kind="stable")[:, :K]
    return points, queries, seconds, truth, np.array_equal(found[:CHECKED], truth)


def race(table, peer):
    points, queries, seconds, truth, exact = ours(table)
    module, search = PEERS[peer]
    if not importlib.util.find_spec(module):
        return Race(seconds, peer, math.nan, "the peer is not installed", exact)
    search(points[:1000], queries[:100])  # import it
    found, theirs = timed(lambda: search(points, queries))
    same = (found[:CHECKED] == truth).mean()
    return Race(seconds, peer, theirs, f"the peer matches {same:.0%} of a brute force", exact)


def matrix_product(table):
    """The time that the search's multiplications would take at the machine's best float32 rate."""
    points, queries, seconds, _, exact = ours(table)
    square = np.ones((2000, 2000), np.float32)
    limit = timed(lambda: square @ square)[1] / 2000**3 * points.size * len(queries)
    return Race(seconds, "the matrix product", limit, f"{limit / seconds:.0%} of the limit", exact)


def title(table):
    points = f"100,000 × {table}" if isinstance(table, int) else table
    return f"nearest, {points}, {QUERIES[table]:,} queries"


CASES = {
    **{
        f"{title(table)}, {peer}": partial(race, table, peer) for table in QUERIES for peer in PEERS
    },
    **{f"{title(table)}, limit": partial(matrix_product, table) for table in (64, 256)},
}
