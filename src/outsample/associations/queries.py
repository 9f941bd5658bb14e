"""What recommenders are asked: an item hidden from a basket, or a visitor's next click."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.associations.contents import Clicks
from outsample.data.codes import places_in_runs

ENOUGH_QUERIES = 2_000  # fewer baskets than this are asked for several items, one at a time
MOST_FROM_A_BASKET = 5
MOST_QUERIES = 20_000


@dataclass(frozen=True, eq=False)
class Queries:
    rows: Array  # that the splits deal: baskets, or clicks. They are sorted.
    baskets: Array
    known: Sparse  # the items that the recommender sees
    hidden: Array
    latest: Sparse | None = None  # those of `known` that came last

    def __len__(self) -> int:
        return len(self.rows)

    def among(self, rows: Array) -> Array:
        return np.flatnonzero(np.isin(self.rows, rows))


def hidden_items(matrix: Sparse, rows: Array, rng: np.random.Generator) -> Queries:
    """From those of the baskets that have another item to go on."""
    sizes = np.diff(matrix.indptr)
    rows = _thinned(rows[sizes[rows] > 1], rng)
    each = np.clip(ENOUGH_QUERIES // max(len(rows), 1), 1, MOST_FROM_A_BASKET)
    cells = matrix[rows].tocoo()
    shuffled = np.lexsort((rng.random(cells.nnz), cells.row))
    picked = shuffled[places_in_runs(cells.row) < each]
    baskets, hidden = rows[cells.row[picked]], cells.col[picked]
    known = matrix[baskets]
    known.data = known.indices != np.repeat(hidden, sizes[baskets])
    known.eliminate_zeros()
    return Queries(baskets, baskets, known, hidden)


def next_clicks(clicks: Clicks, rows: Array, items: int, rng: np.random.Generator) -> Queries:
    """Those of the clicks that follow another of their basket."""
    rows = _thinned(rows[clicks.moment_starts[rows] > clicks.basket_starts[rows]], rng)
    ends = clicks.moment_starts[rows]
    known = clicks.between(clicks.basket_starts[rows], ends, items)
    latest = clicks.between(clicks.moment_starts[ends - 1], ends, items)
    return Queries(rows, clicks.baskets[rows], known, clicks.items[rows], latest)


def _thinned(rows: Array, rng: np.random.Generator) -> Array:
    return np.sort(rng.permutation(rows)[:MOST_QUERIES])
