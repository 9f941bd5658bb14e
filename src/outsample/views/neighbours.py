"""The exact nearest neighbours: those of a float64 brute force, with ties to the lower index."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import places_in_runs, rows_by_code
from outsample.kernels.interpreting import can_spare
from outsample.kernels.neighbours import (
    MANY_COLUMNS,
    grow_tree,
    manhattan_lengths,
    offer_within,
    search_tree,
    sort_heaps,
)

METRICS = ("euclidean", "manhattan", "cosine")
TILE_POINTS = 2048
FEW_QUERIES = 100  # too few to repay a look for copies
SAMPLED_POINTS = 512
CELL_POINTS, MOST_CELLS = 1024, 256
FEWEST_FOR_CELLS = 16_000, 4_000  # points and queries
TILE_PAIRS = 2**20  # measured at once: few enough to stay in the processor's cache


def nearest(
    points: Array,
    queries: Array | None,
    k: int,
    metric: str = "euclidean",
    threads: int = 1,
    checkpoint: Callable[[], None] = lambda: None,
) -> tuple[Array, Array]:
    """Distances and indices of the k nearest points, queries × k, nearest first.

    With no queries, each point is a query and is left out of its own neighbours. The values must
    be finite, and there must be k points to find.
    """
    if queries is None:
        return _without_self(*nearest(points, points, k + 1, metric, threads, checkpoint))
    if not 1 <= k <= len(points):
        raise ValueError(f"cannot find {k} neighbours among {len(points)} points")
    if points.shape[1:] != queries.shape[1:]:
        raise ValueError(f"points of shape {points.shape} do not suit queries of {queries.shape}")
    points, queries = (np.require(rows, np.float64, ["C", "W"]) for rows in (points, queries))
    if metric == "cosine":
        points, queries = directions(points, spare=0), directions(queries, spare=1)
    squared = metric != "manhattan"
    # The kernel sums many columns in an order of its own, and rounding could decide a tie.
    if points.shape[1] < MANY_COLUMNS and can_spare(len(queries) * (1e-4 + 1e-8 * points.size)):
        lengths, indices = _without_kernels(points, queries, k, squared)
    else:
        lengths, indices = _search(points, queries, k, squared, threads, checkpoint)
    if metric == "euclidean":
        np.sqrt(lengths, out=lengths)
    elif metric == "cosine":
        lengths /= 2
    return lengths, indices


def _search(
    points: Array,
    queries: Array,
    k: int,
    squared: bool,
    threads: int,
    checkpoint: Callable[[], None],
) -> tuple[Array, Array]:
    if len(queries) > FEW_QUERIES and (rows := _first_copies(points, k)) is not None:
        lengths, indices = _search(points[rows], queries, k, squared, threads, checkpoint)
        return lengths, rows[indices]
    searcher = _searcher(points, len(queries), k, squared)
    lengths = np.full((len(queries), k), np.inf)
    indices = np.full((len(queries), k), len(points), np.int64)
    block = max(TILE_PAIRS // _tile_size(len(points), k), 1)
    if isinstance(searcher, Cells):  # each cell is scanned for only some of a block
        block *= 16

    def search(start: int) -> None:
        checkpoint()
        heaps = lengths[start : start + block], indices[start : start + block]
        searcher.search(queries[start : start + block], *heaps)
        sort_heaps(*heaps)

    with ThreadPoolExecutor(threads) as pool:
        # Once Polars is loaded, Ctrl-C ends only a wait that has a timeout.
        each = partial(pool.map, timeout=1e6) if threads > 1 else map
        list(each(search, range(0, len(queries), block)))
    return lengths, indices


def _first_copies(points: Array, k: int) -> Array | None:
    """The points without those that have k copies before them, if that leaves far fewer.

    Those are never among the nearest, but they tie with them, so a scan would measure each one.
    """
    factors = np.random.default_rng(0).random(points.shape[1])
    sampled = np.einsum("ij,j->i", points[:: len(points) // SAMPLED_POINTS + 1], factors)
    if tree_wins(*points.shape) or len(np.unique(sampled)) >= 0.9 * len(sampled):
        return None
    order = np.argsort(np.einsum("ij,j->i", points, factors), kind="stable")
    ordered = points[order]
    runs = np.r_[0, (ordered[1:] != ordered[:-1]).any(axis=1).cumsum()]
    rows = np.sort(order[places_in_runs(runs) < k])
    return rows if len(rows) < 0.95 * len(points) else None


def _without_kernels(points: Array, queries: Array, k: int, squared: bool) -> tuple[Array, Array]:
    lengths, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    for row, query in enumerate(queries):
        gaps = np.abs(points - query).T
        total = sum(gaps * gaps if squared else gaps, np.zeros(len(points)))
        near = np.flatnonzero(total <= np.partition(total, k - 1)[k - 1])
        indices[row] = near[np.argsort(total[near], kind="stable")[:k]]
        lengths[row] = total[indices[row]]
    return lengths, indices


def tree_wins(points: int, columns: int) -> bool:
    """Whether a k-d tree answers sooner than a scan, even if the points fill their space."""
    return columns > 0 and points >= 1000 + 200 * 2**columns


def query_seconds(points: int, columns: int, k: int, metric: str = "euclidean") -> float:
    """Roughly what the search for one row's neighbours takes."""
    if tree_wins(points, columns):
        return float(4e-8 * 2**columns * k**0.5)
    return points * (3e-10 + (1.5e-10 if metric == "manhattan" else 2.5e-11) * columns)


class Exhaustive:
    """Measures every pair. It needs no preparation, which suits a handful of queries."""

    def __init__(self, points: Array, squared: bool) -> None:
        self.points = points
        self.squared = squared

    def search(self, queries: Array, lengths: Array, indices: Array) -> None:
        """Fill the queries' heaps."""
        tile = np.arange(len(self.points))
        bounds = np.zeros((len(queries), len(tile)), np.float32)
        limits = np.zeros(len(queries), np.float32)
        offer_within(bounds, limits, tile, self.points, queries, self.squared, lengths, indices)


class KDTree:
    """Skips whole boxes of points, which pays in few dimensions."""

    def __init__(self, points: Array, squared: bool) -> None:
        self.squared = squared
        points, rows = points.copy(), np.arange(len(points))
        nodes = np.empty((2 * len(points), 4), np.int64)  # room that is never used costs nothing
        low, high = np.empty((2, len(nodes), points.shape[1]))
        self.size = grow_tree(points, rows, nodes, low, high)
        self.tree = points, rows, nodes, low, high

    def search(self, queries: Array, lengths: Array, indices: Array) -> None:
        """Fill the queries' heaps."""
        stack = np.empty(self.size, np.int64), np.empty(self.size)
        search_tree(*self.tree, queries, self.squared, lengths, indices, *stack)


class Scan:
    """Screens tiles of points by a quick lower bound, and measures only those that may be near.

    Each tile is spread evenly over the points, so the first gives a tight limit even if the rows
    are sorted.
    """

    def __init__(self, points: Array, k: int, squared: bool) -> None:
        self.points = points
        self.squared = squared
        count = len(points) // _tile_size(len(points), k)
        self.tiles = [np.arange(first, len(points), count) for first in range(count)]
        self.screen = ProductScreen(points) if squared else ManhattanScreen()
        self.prepared = self.screen.of_points(points, count)

    def search(self, queries: Array, lengths: Array, indices: Array) -> None:
        """Fill the queries' heaps."""
        prepared, offsets = self.screen.of_queries(queries)
        room = np.empty(len(queries) * len(self.tiles[0]), np.float32)
        exact = self.points, queries, self.squared, lengths, indices
        for tile, columns in zip(self.tiles, self.prepared, strict=True):
            bounds = room[: len(queries) * len(tile)].reshape(len(queries), len(tile))
            self.screen.bound(prepared, columns, bounds)
            if tile is self.tiles[0]:
                offer_within(bounds, _admitting(bounds, lengths.shape[1]), tile, *exact)
            with np.errstate(over="ignore"):
                limits = (lengths[:, 0] - offsets).astype(np.float32)
            offer_within(bounds, limits, tile, *exact)


class Cells:
    """Scans clusters of points, each for only those queries that it may hold a neighbour of.

    A query starts in the cell of its nearest centre. Along the line from there to another centre,
    the gap to that cell's first point is a lower bound on the Euclidean distance to all of it.
    """

    def __init__(self, points: Array, k: int) -> None:
        self.points = points
        self.screen = ProductScreen(points)
        count = min(len(points) // max(CELL_POINTS, 16 * k) + 1, MOST_CELLS)
        with np.errstate(all="ignore"):
            sample = points[:: len(points) // (32 * count) + 1] - self.screen.centre
            self.centres = _centres(sample, count)
            homes = np.concatenate([self._along(part)[1] for part in np.array_split(points, count)])
            self.centres, cells = self.centres[np.unique(homes)], rows_by_code(homes)
            products = (self._along(points[cell])[0] for cell in cells)
            # Cell × other cell: how far its points lie along the line from the other's centre.
            self.starts = np.array([(p[:, [at]] - p).min(axis=0) for at, p in enumerate(products)])
            self.apart = np.array([np.linalg.norm(self.centres - c, axis=1) for c in self.centres])
            self.size = self._sizes(points).max()
        self.cells = [(cell, *self.screen.of_points(points[cell], 1)) for cell in cells]

    def search(self, queries: Array, lengths: Array, indices: Array) -> None:
        """Fill the queries' heaps."""
        prepared, offsets = self.screen.of_queries(queries)
        k = lengths.shape[1]

        def scan(cell: int, wanted: Array, first: bool) -> None:
            (tile, columns), rows = self.cells[cell], np.flatnonzero(wanted)
            size = TILE_PAIRS // (4 * len(tile)) + 1
            for some in (rows[start : start + size] for start in range(0, len(rows), size)):
                heaps = lengths.take(some, axis=0), indices.take(some, axis=0)
                exact = tile, self.points, queries.take(some, axis=0), True, *heaps
                bounds = prepared.take(some, axis=0) @ columns
                if first and len(tile) >= k:
                    offer_within(bounds, _admitting(bounds, k), *exact)
                offer_within(bounds, (heaps[0][:, 0] - offsets[some]).astype(np.float32), *exact)
                lengths[some], indices[some] = heaps

        with np.errstate(all="ignore"):  # a gap that overflows to NaN rules nothing out
            products, homes = self._along(queries)
            own = products[np.arange(len(queries)), homes]
            own -= 1e-9 * (self.size + self._sizes(queries)) * self.size + 1e-300  # for rounding
            for cell in range(len(self.cells)):
                scan(cell, homes == cell, first=True)
            for cell in range(len(self.cells)):
                gaps = self.starts[cell, homes] - (products[:, cell] - own)
                far = np.square(gaps.clip(0) / self.apart[cell, homes]) > lengths[:, 0]
                scan(cell, ~far & (homes != cell), first=False)

    def _along(self, rows: Array) -> tuple[Array, Array]:
        return _by_centres(rows - self.screen.centre, self.centres)

    def _sizes(self, rows: Array) -> Array:
        return np.asarray(np.linalg.norm(rows - self.screen.centre, axis=1))


def _by_centres(rows: Array, centres: Array) -> tuple[Array, Array]:
    """Each row's product with each centre, and its nearest centre."""
    products = rows @ centres.T
    return products, (products - np.vecdot(centres, centres) / 2).argmax(axis=1)


def _centres(sample: Array, count: int) -> Array:
    """A few steps of k-means. Any centres give the exact neighbours, and good ones sooner."""
    centres = sample[:: len(sample) // count]
    for _ in range(4):
        cells = rows_by_code(_by_centres(sample, centres)[1])
        centres = np.array([sample[cell].mean(axis=0) for cell in cells])
    return centres


class ProductScreen:
    """Bounds |q - p|² - |q|² from below by one float32 matrix product, [-2q, 1] · [p, |p|²].

    Rounding errs by a small share of |q|² + |p|², so that share is taken off both. Centring keeps
    it small. Clipping stops overflow, and can only bring two points closer.
    """

    def __init__(self, points: Array) -> None:
        sample = np.sort(points[:: len(points) // 32 + 1], axis=0)
        self.centre = sample[len(sample) // 2]
        self.certain = 1 - (2 * points.shape[1] + 8) * 2.0**-23

    def of_points(self, points: Array, tiles: int) -> list[Array]:
        extended, squares = self._extended(points)
        extended[:, -1] = squares
        return [extended[first::tiles].T for first in range(tiles)]

    def of_queries(self, queries: Array) -> tuple[Array, Array]:
        extended, squares = self._extended(queries)
        extended *= -2
        extended[:, -1] = 1
        return extended, squares - 1e-30  # more than underflow can lose

    def bound(self, queries: Array, columns: Array, out: Array) -> None:
        np.matmul(queries, columns, out=out)

    def _extended(self, rows: Array) -> tuple[Array, Array]:
        extended = np.zeros((len(rows), rows.shape[1] + 1), np.float32)
        with np.errstate(over="ignore"):
            np.subtract(rows, self.centre, out=extended[:, :-1], casting="same_kind")
            squares = np.vecdot(extended, extended)
        if squares.max() > 1e29:
            np.clip(extended, -1e15, 1e15, out=extended)
            squares = np.vecdot(extended, extended)
        return extended, self.certain * squares


class ManhattanScreen:
    """No product gives these lengths, so the bound is the length itself, many points at a time."""

    def of_points(self, points: Array, tiles: int) -> list[Array]:
        return [np.ascontiguousarray(points[first::tiles].T) for first in range(tiles)]

    def of_queries(self, queries: Array) -> tuple[Array, Array]:
        return queries, np.zeros(len(queries))

    def bound(self, queries: Array, columns: Array, out: Array) -> None:
        manhattan_lengths(queries, columns, np.zeros(columns.shape[1]), out)


def _searcher(
    points: Array, queries: int, k: int, squared: bool
) -> Exhaustive | KDTree | Cells | Scan:
    if queries <= 4:
        return Exhaustive(points, squared)
    if queries >= 400 and tree_wins(*points.shape):
        return KDTree(points, squared)
    if squared and len(points) >= FEWEST_FOR_CELLS[0] and queries >= FEWEST_FOR_CELLS[1]:
        return Cells(points, k)
    return Scan(points, k, squared)


def _tile_size(points: int, k: int) -> int:
    return min(max(TILE_POINTS, 128 * k), points)


def _admitting(bounds: Array, k: int) -> Array:
    """For each row, a limit that k of its bounds meet, and few more than k."""
    width = min(max(4 * k, 256), bounds.shape[1])
    whole = bounds[:, : bounds.shape[1] // width * width]
    least = whole.reshape(len(bounds), -1, width).min(axis=1)
    return np.ascontiguousarray(np.partition(least, k - 1)[:, k - 1])


def directions(rows: Array, spare: int) -> Array:
    """Unit vectors. A row of zeros points along a spare axis, at a right angle to all others."""
    largest = np.abs(rows).max(axis=1, keepdims=True, initial=0.0)
    units = np.zeros((len(rows), rows.shape[1] + 2))
    np.divide(rows, largest, out=units[:, 2:], where=largest > 0)
    units[:, spare] = largest[:, 0] == 0
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    return units


def _without_self(distances: Array, indices: Array) -> tuple[Array, Array]:
    others = indices != np.arange(len(indices))[:, None]
    others[others.all(axis=1), -1] = False  # earlier copies of a row can crowd it out
    return distances[others].reshape(len(others), -1), indices[others].reshape(len(others), -1)
