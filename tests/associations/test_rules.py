import numpy as np
import pytest
from scipy import stats

from outsample.associations.chance import SizeCounts
from outsample.associations.contents import halves_of
from outsample.associations.itemsets import frequent_itemsets
from outsample.associations.rules import Search, confirmed_rules, q_values
from outsample.associations.running import measured
from tests.associations.made_up import as_matrix, by_size_alone, with_a_rule


def confirmed(held):
    matrix = as_matrix(held)
    return confirmed_rules(matrix, halves_of(matrix, None, 0), Search(None, 4))


def rules_in(held):
    rules = measured(confirmed(held), range(held.shape[1]), len(held) // 2)
    return {(rule.conditions, rule.outcome): rule for rule in rules}


def test_large_baskets_lift_every_pair_and_make_no_rule():
    tables = [by_size_alone(1500, seed=seed) for seed in range(8)]
    assert (tables[0][:, 5] & tables[0][:, 6]).mean() > 1.3 * tables[0][:, 5:7].mean(0).prod()
    assert sum(bool(rules_in(held)) for held in tables) <= 1


def test_a_planted_rule_is_found_without_the_longer_ones_that_add_nothing():
    assert rules_in(with_a_rule(3000)).keys() == {((3,), 20), ((20,), 3)}


def test_a_rule_that_needs_two_items_is_found():
    held = by_size_alone(3000)
    held[:, 25] |= held[:, 0] & held[:, 1]
    assert rules_in(held)[(0, 1), 25].confidence.value == 1


def test_a_rule_of_the_first_half_alone_is_not_reported():
    held = by_size_alone(2000)
    first = halves_of(as_matrix(held), None, 0).train
    held[first, 20] |= held[first, 3]
    assert confirmed(held).tested > 0
    assert not rules_in(held)


def test_rules_are_found_among_baskets_of_one_size():
    rng = np.random.default_rng(0)
    keys = rng.random((1000, 20))
    keys[:, 7] = keys[:, 2] + rng.normal(0, 0.05, 1000)
    assert ((2,), 7) in rules_in(keys.argsort(1).argsort(1) < 4)


def test_confidence_and_lift_are_those_of_the_held_out_half():
    held = with_a_rule()
    rule, second = rules_in(held)[(3,), 20], held[halves_of(as_matrix(held), None, 0).test]
    both, given = (second[:, 3] & second[:, 20]).sum(), second[:, 3].sum()
    wilson = stats.binomtest(both, given).proportion_ci(method="wilson")
    assert rule.count == (held[:, 3] & held[:, 20]).sum()
    assert (rule.confidence.low, rule.confidence.high) == pytest.approx(wilson)
    assert rule.lift.value == pytest.approx(both / given / second[:, 20].mean())
    a, c = second[np.random.default_rng(0).integers(300, size=(1000, 300))][..., [3, 20]].T
    resampled = np.quantile((a & c).mean(0) / a.mean(0) / c.mean(0), [0.025, 0.975])
    assert (rule.lift.low, rule.lift.high) == pytest.approx(resampled, rel=0.06)


def test_the_p_value_is_close_to_the_exact_conditional_one():
    held = by_size_alone(400, 8)
    held[:30, 5] |= held[:30, 4]
    found = frequent_itemsets(as_matrix(held), 1, 2)
    nodes = {frozenset(row[row >= 0].tolist()): at for at, row in enumerate(found.members)}
    table = [[nodes[frozenset(items)] for items in ((), (4,), (5,), (4, 5))]]
    [p] = SizeCounts.of(found, as_matrix(held), False).p_values(np.array(table))
    others, law = held.sum(axis=1) - held[:, 4], np.ones(1)
    for rows in (held[others == size] for size in np.unique(others)):
        margins = len(rows), rows[:, 4].sum(), rows[:, 5].sum()
        law = np.convolve(law, stats.hypergeom.pmf(np.arange(len(rows) + 1), *margins))
    assert p == pytest.approx(law[(held[:, 4] & held[:, 5]).sum() :].sum(), rel=0.1)
    assert p < 0.5


def test_q_values_equal_scipys():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(q_values(p), stats.false_discovery_control(p))
