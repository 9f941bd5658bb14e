"""Frequent itemsets: finding them in some baskets, and counting them in others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.kernels import itemsets as kernels

MOST_ITEMSETS = 100_000
MOST_WORK = 300_000_000  # cells visited, which is about a second


@dataclass(frozen=True, eq=False)
class Itemsets:
    """A prefix tree, depth first. Itemset 0 is the empty one."""

    items: Array  # the frequent items, most frequent first
    tree: Array  # each itemset's parent, last item as a place in `items`, length and count

    def __len__(self) -> int:
        return len(self.tree)

    @property
    def lengths(self) -> Array:
        return self.tree[:, 2]

    @property
    def counts(self) -> Array:
        return self.tree[:, 3]

    @cached_property
    def members(self) -> Array:
        """Each itemset's items, and then -1."""
        members = np.full((len(self), self.lengths.max()), -1)
        for place in range(members.shape[1]):
            nodes = np.flatnonzero(self.lengths == place + 1)
            members[nodes] = members[self.tree[nodes, 0]]
            members[nodes, place] = self.items[self.tree[nodes, 1]]
        return members

    @cached_property
    def without(self) -> Array:
        """For each of `members`, the itemset that is left when it is taken out."""
        parents, lasts = self.tree[:, :2].T.astype(np.int64)
        keys = parents * len(self.items) + lasts
        order = np.argsort(keys[1:]) + 1
        without = np.zeros_like(self.members)
        for place in range(without.shape[1]):
            nodes = np.flatnonzero(self.lengths == place + 1)
            wanted = without[parents[nodes], :place] * len(self.items) + lasts[nodes, None]
            without[nodes, :place] = order[np.searchsorted(keys[order], wanted)]
            without[nodes, place] = parents[nodes]
        return without

    def counted_in(self, baskets: Sparse, groups: Array) -> Array:
        """How many of these baskets hold each itemset, as itemsets × groups."""
        sizes, layout = _laid_out(baskets, self.items)
        totals = np.bincount(groups)
        counts = np.zeros((len(self), len(totals)), np.int32)
        counts[0] = totals
        kernels.recount(*layout, np.repeat(groups.astype(np.uint16), sizes + 1), self.tree, counts)
        return counts


def frequent_itemsets(
    baskets: Sparse, support: int, longest: int, most: int = MOST_ITEMSETS, work: int = MOST_WORK
) -> Itemsets | None:
    """All of up to `longest` items in at least `support` baskets, or None if that is too many."""
    counts = np.bincount(baskets.indices, minlength=baskets.shape[1])
    items = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= support)]
    tree = np.zeros((most + 1, 4), np.int32)
    tree[0, 3] = baskets.shape[0]
    pending = np.empty((len(items), 2), np.int64)
    found = kernels.grow(*_laid_out(baskets, items)[1], support, longest, work, pending, tree)
    return Itemsets(items, tree[:found].copy()) if found else None


def bounded_itemsets(baskets: Sparse, support: int, longest: int) -> tuple[Itemsets, int]:
    """The same, with the support raised until the search fits, and that support."""
    while (found := frequent_itemsets(baskets, support, longest)) is None:
        support += (support + 1) // 2
    return found, support


def _laid_out(baskets: Sparse, items: Array) -> tuple[Array, tuple[Array, Array, Array, Array]]:
    """How many of the items each basket has, and the kernels' cells, buckets, starts and ends."""
    columns = baskets.tocsc()[:, items]
    holders, starts = columns.indices.astype(np.int32), columns.indptr.astype(np.int32)
    sizes = np.bincount(holders, minlength=baskets.shape[0])
    cells = np.full(len(holders) + len(sizes), -1, np.int32)
    buckets = np.empty(len(holders), np.int32)
    kernels.lay_out(
        holders, (np.cumsum(sizes + 1) - sizes).astype(np.int32), starts, cells, buckets
    )
    return sizes, (cells, buckets, starts, starts[1:].copy())
