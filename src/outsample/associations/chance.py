"""Does one item go with another more often than basket sizes and popularity make it?

A large basket is likelier to hold anything. So baskets with an item are compared only with those
that lack it and have as many other items: a Cochran-Mantel-Haenszel test. If items were dealt by
popularity alone, those other items would be alike in both.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from outsample.arrays import Array, Sparse, slices
from outsample.associations.itemsets import Itemsets

EXACT_SIZES = 20  # larger sizes share a stratum with those within a tenth of them
_CELLS = 500_000  # tests × strata at a time


@dataclass(frozen=True, eq=False)
class SizeCounts:
    """How many baskets hold each itemset, by their size."""

    counts: Array  # itemsets × groups of sizes
    having: Array  # groups × strata: where a basket falls if it has the item that is tested
    lacking: Array

    @classmethod
    def of(cls, itemsets: Itemsets, baskets: Sparse, fixed_size: bool) -> "SizeCounts":
        """With a `fixed_size` one item takes another's place, so whole sizes are matched."""
        sizes = np.diff(baskets.indptr)
        known = np.flatnonzero(np.bincount(sizes))
        strata = _stratum(np.c_[known if fixed_size else np.maximum(known - 1, 0), known])
        pairs, group = np.unique(strata, axis=0, return_inverse=True)
        used = np.unique(pairs)
        having, lacking = (pairs.T[:, :, None] == used).astype(np.float64)
        groups = group.ravel()[np.searchsorted(known, sizes)]
        return cls(itemsets.counted_in(baskets, groups), having, lacking)

    def p_values(self, tables: Array) -> Array:
        """One-sided. Each row is four itemsets: some base, with a, with c, and with both."""
        step = _CELLS // self.having.shape[1]
        parts = [self._tested(tables[part]) for part in slices(len(tables), step)]
        return np.concatenate([[], *parts])

    def _tested(self, tables: Array) -> Array:
        base, first, second, both = self.counts[tables.T]
        drawn, seen = first @ self.having, both @ self.having
        rows = drawn + (base - first) @ self.lacking
        marked = seen + (second - both) @ self.lacking
        share = marked / np.maximum(rows, 1)
        variance = drawn * (rows - drawn) * share * (1 - share) / np.maximum(rows - 1, 1)
        # Counting from the least that the margins allow keeps each table's skew.
        least = np.maximum(drawn + marked - rows, 0)
        return _tail((seen - least).sum(1), (drawn * share - least).sum(1), variance.sum(1))


def has_fixed_size(baskets: Sparse) -> bool:
    """Whether most baskets that could hold a rule are of one size, as the rows of a survey are."""
    counts = np.bincount(np.diff(baskets.indptr), minlength=3)[2:]
    return bool(counts.max() > 0.8 * counts.sum())


def _stratum(sizes: Array) -> Array:
    beyond = np.log(np.maximum(sizes / EXACT_SIZES, 1)) / np.log(1.1)
    return np.asarray(np.minimum(sizes, EXACT_SIZES) + np.ceil(beyond).astype(np.int64))


def _tail(seen: Array, mean: Array, variance: Array) -> Array:
    """The chance of so many, for a binomial of this mean and variance. A normal's is too thin."""
    p = np.ones(len(seen))
    above = (seen > mean) & (variance > 0)
    seen, mean, variance = seen[above], mean[above], variance[above]
    trials = np.maximum(mean**2 / np.maximum(mean - variance, 1e-9 * mean), seen)
    p[above] = betainc(seen, trials - seen + 1, mean / trials)
    return p
