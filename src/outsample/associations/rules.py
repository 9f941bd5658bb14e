"""Association rules, found in one half of the baskets and tested in the other."""

import math
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.associations.chance import SizeCounts, has_fixed_size
from outsample.associations.itemsets import Itemsets, bounded_itemsets
from outsample.sampling.resampling import Split

FALSE_DISCOVERY_RATE = 0.05
PROMISING = 0.05  # the p-value, in the first half, that earns a test in the second
LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Search:
    """What to look for."""

    support: int | None  # among all the baskets
    longest: int
    categorical: bool = False  # each row has one level of each column, so its size says nothing


@dataclass(frozen=True, eq=False)
class Confirmed:
    """The rules that held, one in each row of the arrays, and how they were found."""

    conditions: Array  # items, and -1 for none
    outcomes: Array
    counts: Array  # in all the baskets
    held_out: Array  # baskets with the conditions, with the outcome, and with both
    q_values: Array
    support: int  # that was used
    wanted_support: int
    itemsets: int
    candidates: int
    tested: int


def default_support(baskets: int) -> int:
    """It grows slowly, since a rule's evidence is its count and not its share."""
    return max(10, round(math.sqrt(baskets) / 5))


def confirmed_rules(baskets: Sparse, halves: Split, search: Search) -> Confirmed:
    first, second = baskets[halves.train], baskets[halves.test]
    share = len(halves.train) / baskets.shape[0]
    wanted = search.support or default_support(baskets.shape[0])
    least = max(1, round(wanted * share))
    itemsets, used = bounded_itemsets(first, least, search.longest)
    support = wanted if used == least else round(used / share)
    fixed_size = search.categorical or has_fixed_size(first)

    nodes, places = np.nonzero((itemsets.members >= 0) & (itemsets.lengths > 1)[:, None])
    candidates = len(nodes)
    p = _p_values(itemsets, SizeCounts.of(itemsets, first, fixed_size), nodes, places)
    promising = p <= PROMISING
    # The first half also says which rules deserve most of the second's allowance of errors.
    weights = 1 - q_values(p)[promising] + LEAST_WEIGHT
    nodes, places = nodes[promising], places[promising]

    later = SizeCounts.of(itemsets, second, fixed_size)
    held = later.counts.sum(axis=1)
    counts = itemsets.counts[nodes] + held[nodes]
    p = np.where(counts >= support, _p_values(itemsets, later, nodes, places), np.inf)
    q = q_values(p * weights.sum() / (weights * len(weights)))
    kept = q <= FALSE_DISCOVERY_RATE
    nodes, places = nodes[kept], places[kept]
    conditions, outcomes = itemsets.without[nodes, places], itemsets.members[nodes, places]
    popularity = np.bincount(second.indices, minlength=baskets.shape[1])
    return Confirmed(
        itemsets.members[conditions], outcomes, counts[kept],
        np.c_[held[conditions], popularity[outcomes], held[nodes]], q[kept],
        support, wanted, len(itemsets) - 1, candidates, len(weights),
    )  # fmt: skip


def q_values(p: Array) -> Array:
    """Benjamini and Hochberg's. SciPy's refuses the weighted p-values that exceed 1."""
    order = np.argsort(-p)
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.asarray(np.minimum(q, 1))


def _p_values(itemsets: Itemsets, sizes: SizeCounts, nodes: Array, places: Array) -> Array:
    """For the rules that predict the item at each place of each itemset from its other items.

    Every condition must add to the rule that lacks it, so the largest of their p-values counts.
    """
    without, totals = itemsets.without, sizes.counts.sum(axis=1, dtype=np.int64)
    conditions = without[nodes, places]
    singles = np.flatnonzero(itemsets.lengths == 1)  # in the order of `items`
    alone = singles[np.argsort(itemsets.items)][
        np.searchsorted(np.sort(itemsets.items), itemsets.members[nodes, places])
    ]
    p = np.where(totals[nodes] * totals[0] > totals[conditions] * totals[alone], 0.0, 1.0)
    for other in range(without.shape[1]):
        at = np.flatnonzero((p < 1) & (places != other) & (other < itemsets.lengths[nodes]))
        base = without[conditions[at], other - (other > places[at])]
        shorter = without[nodes[at], other]
        surer = totals[nodes[at]] * totals[base] > totals[conditions[at]] * totals[shorter]
        p[at[~surer]] = 1
        tables = np.c_[base, conditions[at], shorter, nodes[at]][surer]
        p[at[surer]] = np.maximum(p[at[surer]], sizes.p_values(tables))
    return p
