"""Frequent itemsets, by the occurrence deliver of LCM (Uno, Kiyomi and Arimura).

Items are numbered from the most frequent. All baskets lie in one array, each sorted and after a -1.
An itemset grows only by items of a lower number, which stand just before its last one in a basket.
Each item has a bucket of places in that array. Lower items are visited first, so an itemset can
refill their buckets, and the whole search needs no more memory than the baskets do.
"""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import inlined, kernel, step


@kernel
def lay_out(baskets: Array, free: Array, starts: Array, cells: Array, buckets: Array) -> None:
    """Fill `cells` and `buckets` from each item's `baskets`. `free` is where each basket begins."""
    for item in range(len(starts) - 1):
        for at in range(starts[item], starts[item + 1]):
            place = free[baskets[at]]
            cells[place], buckets[at] = item, place
            free[baskets[at]] = place + 1


@inlined
@step
def _deliver(item: int, cells: Array, buckets: Array, starts: Array, ends: Array) -> int:
    """Put the baskets in this item's bucket into those of their lower items. Returns the work."""
    for lower in range(item):
        ends[lower] = starts[lower]
    work = item
    for at in range(starts[item], ends[item]):
        first = place = buckets[np.uintp(at)] - 1
        # Unsigned indices spare numba's test for negative ones.
        while cells[np.uintp(place)] >= 0:
            other = np.uintp(cells[np.uintp(place)])
            end = ends[other]
            buckets[np.uintp(end)] = place
            ends[other] = end + 1
            place -= 1
        work += first - place
    return work


@kernel
def grow(
    cells: Array, buckets: Array, starts: Array, ends: Array, support: int, longest: int,
    most_work: int, pending: Array, found: Array,
) -> int:  # fmt: skip
    """Write each itemset's parent, last item, length and count to a row of `found`, depth first.

    Row 0 is the empty itemset. Returns the number of rows, or 0 if room or work runs out.
    """
    node, item, length, waiting, work = 0, len(ends), 0, 0, 0
    while True:
        for lower in range(item - 1 if length < longest else -1, -1, -1):
            if ends[lower] - starts[lower] >= support:
                pending[waiting, 0], pending[waiting, 1] = node, lower
                waiting += 1
        if not waiting:
            return node + 1
        node, waiting = node + 1, waiting - 1
        if node == len(found) or work > most_work:
            return 0
        parent, item = pending[waiting, 0], pending[waiting, 1]
        length = found[parent, 2] + 1
        found[node, 0], found[node, 1], found[node, 2] = parent, item, length
        found[node, 3] = ends[item] - starts[item]
        if length < longest:
            work += _deliver(item, cells, buckets, starts, ends)


@kernel
def recount(
    cells: Array, buckets: Array, starts: Array, ends: Array, groups: Array, found: Array,
    counts: Array,
) -> None:  # fmt: skip
    """Count the itemsets that `grow` found, in any baskets, by the group of each cell."""
    for node in range(1, len(found)):
        item = found[node, 1]
        for at in range(starts[item], ends[item]):
            counts[node, groups[np.uintp(buckets[np.uintp(at)])]] += 1
        if node + 1 < len(found) and found[node + 1, 0] == node:
            _deliver(item, cells, buckets, starts, ends)
