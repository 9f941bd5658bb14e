"""Shapley values of any model, by antithetic permutation sampling.

A *walk* turns a background row into the row to explain, a column at a time, and credits each
column with the change in the prediction. The credits add up, whatever the order. An order and its
reverse together are exact for every interaction of two columns. Each background row has orders of
its own, so what error is left averages out over the background at no further cost.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.table import Kind
from outsample.model.columns import LINKS, SPARSE_BLOCK, Placed

STEPS = 24  # a narrow table gets more orders, up to about this many steps in each direction
MOST_ORDERS = 3  # which makes three columns exact
CELLS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Walks:
    """The same for every row, so that its values do not depend on its batch.

    A *player* is a column, or several that move as one. The last axes of `turns` and of the values
    are players; the other arrays give the player of each feature.
    """

    starts: Array  # each walk's background row
    turns: Array  # walks × players: the step at which it changes
    numbers: Array
    codes: Array
    texts: Array
    sparse: int
    links: int
    embeddings: tuple[int, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, players: Sequence[Sequence[Placed]], background: int) -> "Walks":
        count = len(players)
        orders = int(np.clip(STEPS // max(count, 1), 1, MOST_ORDERS)) if count > 2 else 1
        first = np.random.default_rng(0).random((background, count)).argsort(axis=1)
        # Rotating an order puts other columns in its middle, which cancels more than a new draw.
        forward = np.vstack([(first + n * count // orders) % max(count, 1) for n in range(orders)])
        turns = np.vstack([forward, count - 1 - forward]).astype(np.min_scalar_type(count))

        def owners(*kinds: Kind) -> Array:
            pairs = sorted(
                (place, at)
                for at, player in enumerate(players)
                for column in player
                if column.kind in kinds
                for place in column.places
            )
            return np.array([at for _, at in pairs], np.int64)

        blocks = owners(Kind.NUMBER, Kind.DATE), owners(Kind.CATEGORY), owners(Kind.TEXT)
        placed = ((c.embedding, at) for at, player in enumerate(players) for c in player)
        embeddings = tuple(at for _, at in sorted(each for each in placed if each[0] is not None))
        sparse, links = (
            next((at for at, player in enumerate(players) if Placed(name, None) in player), 0)
            for name in (SPARSE_BLOCK, LINKS)
        )
        starts = np.arange(len(turns)) % background
        return cls(starts, turns, *blocks, sparse, links, embeddings=embeddings)

    def values(
        self, predict: Callable[[Features], Array], pool: Features, row: int, outputs: Array
    ) -> Array:
        """Players × outputs for one row of a pool, which starts with the background.

        `outputs` are the background's. A step that changes no cell is not predicted.
        """
        walks, steps = np.nonzero(changes := self._changes(pool, row))
        last = np.diff(walks, append=-1) != 0  # it ends at the row itself
        path = np.empty((len(walks), outputs.shape[1]))
        needed = np.r_[np.flatnonzero(last)[:1], np.flatnonzero(~last)]
        width = len(self.numbers) + len(self.codes) + sum(v.shape[1] for v in pool.embeddings)
        size = max(CELLS_AT_ONCE // max(width, 1), 1)
        for start in range(0, len(needed), size):
            at = needed[start : start + size]
            path[at] = predict(self._mixed(pool, row, walks[at], steps[at]))
        path[last] = path[needed[:1]]
        before = np.roll(path, 1, axis=0)
        first = np.roll(last, 1)
        before[first] = outputs[self.starts[walks[first]]]
        players = self.turns.argsort(axis=1, kind="stable")[changes]
        totals = [np.bincount(players, each, changes.shape[1]) for each in (path - before).T]
        return np.column_stack(totals) / len(self.turns)

    def _changes(self, pool: Features, row: int) -> Array:
        """Walks × steps: whether the step's player differs between the row and the start."""
        starts = slice(self.starts.max() + 1)
        ours, theirs = pool.numbers[row], pool.numbers[starts]
        differs = np.zeros((len(theirs), self.turns.shape[1]), bool)
        blocks = (
            (self.numbers, (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))),
            (self.codes, pool.codes[row] != pool.codes[starts]),
        )
        for owners, cells in blocks:
            at, places = np.nonzero(cells)
            differs[at, owners[places]] = True
        for owner, vectors in zip(self.embeddings, pool.embeddings, strict=True):
            differs[:, owner] |= (
                np.nan_to_num(vectors[starts]) != np.nan_to_num(vectors[row])
            ).any(axis=1)
        for owner, text in zip(self.texts, pool.texts, strict=True):
            differs[:, owner] |= text[starts] != text[row]
        if pool.sparse is not None:
            differs[:, self.sparse] = True
        if pool.nodes is not None:
            differs[:, self.links] = True
        changes = np.empty(self.turns.shape, bool)
        np.put_along_axis(changes, self.turns, differs[self.starts], axis=1)
        return changes

    def _mixed(self, pool: Features, row: int, walks: Array, steps: Array) -> Features:
        """Where each of these walks stands after that step."""
        starts = self.starts[walks]
        moved = self.turns[walks] <= steps.astype(self.turns.dtype)[:, None]

        def cells(block: Array, owners: Array) -> Array:
            return np.where(moved.take(owners, axis=1), block[row], block.take(starts, axis=0))

        def sources(owner: int) -> Array:
            return np.where(moved[:, owner], row, starts)

        grams = tuple(g.take(sources(at)) for g, at in zip(pool.grams, self.texts, strict=True))
        embedded = zip(pool.embeddings, self.embeddings, strict=True)
        return replace(
            pool,
            embeddings=tuple(vectors[sources(at)] for vectors, at in embedded),
            numbers=cells(pool.numbers, self.numbers),
            codes=cells(pool.codes, self.codes),
            texts=tuple(each.text for each in grams),
            grams=grams,
            sparse=None if pool.sparse is None else pool.sparse[sources(self.sparse)],
            nodes=pool.nodes and pool.nodes.take(sources(self.links)),
        )
