from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from outsample.associations.itemsets import bounded_itemsets, frequent_itemsets
from outsample.associations.reading import Layout, read_baskets
from outsample.data.options import AS_FOUND
from outsample.kernels import itemsets as kernels
from tests.associations.made_up import as_matrix, by_size_alone


def naive(held, longest):
    rows = [np.flatnonzero(row).tolist() for row in held]
    sizes = range(longest + 1)
    return Counter(frozenset(s) for row in rows for n in sizes for s in combinations(row, n))


def sets_of(found):
    return [frozenset(row[row >= 0].tolist()) for row in found.members]


@pytest.mark.parametrize(("support", "longest"), [(1, 2), (3, 4), (5, 9), (80, 3)])
def test_itemsets_and_their_counts_in_other_baskets_equal_a_naive_count(support, longest):
    first, second = by_size_alone(80, 9), by_size_alone(60, 9, seed=1)
    found = frequent_itemsets(as_matrix(first), support, longest)
    sets = sets_of(found)
    expected = {items: n for items, n in naive(first, longest).items() if n >= support}
    assert dict(zip(sets, found.counts, strict=True)) == expected
    counts = found.counted_in(as_matrix(second), np.arange(60) % 2)
    for group in range(2):
        known = naive(second[group::2], longest)
        assert counts[:, group].tolist() == [known[items] for items in sets]
    for node, place in np.argwhere(found.members >= 0):
        assert sets[found.without[node, place]] == sets[node] - {found.members[node, place]}
    assert [len(k.dispatcher.signatures) for k in (kernels.grow, kernels.recount)] == [1, 1]


def test_a_search_that_would_explode_raises_its_support():
    dense = as_matrix(np.random.default_rng(0).random((100, 80)) < 0.5)
    assert frequent_itemsets(dense, 2, 4) is None
    assert frequent_itemsets(dense, 30, 4, work=100) is None
    found, support = bounded_itemsets(dense, 2, 4)
    assert found.counts.min() >= support > 2


def test_the_groceries_have_as_many_itemsets_as_mlxtend_finds(shared):
    contents, _ = read_baskets(shared / "data" / "groceries.csv", Layout(), AS_FOUND)
    assert len(frequent_itemsets(contents.matrix, 10, 169)) - 1 == 13_492
