import itertools

import numpy as np
import pytest

from outsample.learners.conditions.covering import Covering
from outsample.learners.conditions.outcomes import PRIOR_ROWS
from outsample.views.conditions import offered
from tests.tables import mixed, training


def search(classes):
    weights = np.random.default_rng(0).uniform(0.5, 2, 300)
    choice = offered(training(*mixed(300, classes), weights=weights))
    return Covering(choice, longest=4, least_rows=3, penalty=0.5), choice


def owners(rules, choice):
    met = [np.all([choice.holds(each) for each in rule], axis=0) for rule in rules]
    return np.argmax([*met, np.ones(len(choice.cells), bool)], axis=0)


@pytest.mark.parametrize("classes", [3, 0])
def test_a_rule_is_grown_by_foils_gain(classes):
    covering, choice = search(classes)
    holds = np.array([choice.holds(index) for index in range(len(choice))])
    gains = covering.errors - covering.outcome.errors_under(2, np.arange(300))
    rows, grown = np.ones(300, bool), covering._grown(2, last=False)
    assert len(grown) > 1
    for chosen in grown:
        right, both = (holds & rows) @ np.maximum(gains, 0), (holds & rows) @ np.abs(gains)
        before = np.maximum(gains, 0)[rows].sum() / np.abs(gains)[rows].sum()
        foil = right * np.log((right + 1e-300) / (both + 1e-100) / before)
        assert foil[chosen] == pytest.approx(foil.max())
        rows &= holds[chosen]


def test_a_rule_is_pruned_and_placed_as_trying_every_list_would():
    covering, choice = search(3)
    *_, target, weights, _ = choice.table
    marks = np.eye(3)[target.astype(int)] * weights[:, None]

    def length(rules):
        counts = np.eye(len(rules) + 1)[owners(rules, choice)].T @ marks
        sizes = counts.sum(axis=1)
        if ((sizes > 0) & (sizes < 3)).any() or not sizes[-1]:
            return np.inf
        shares = (counts + PRIOR_ROWS * marks.mean(axis=0)) / (sizes[:, None] + PRIOR_ROWS)
        conditions = sum(len(rule) for rule, size in zip(rules, sizes, strict=False) if size)
        return covering.price * conditions - np.sum(counts * np.log(shares))

    checked = 0
    for grown in itertools.islice(covering.lists(), 4):
        conditions, rules = grown._grown(1, last=False), grown.rules
        best = max(
            (length(rules) - length((*rules[:at], rule, *rules[at:]))) / np.sqrt(size + 1)
            for size in range(1, len(conditions) + 1)
            for rule in itertools.combinations(conditions, size)
            for at in range(len(rules) + 1)
        )
        assert grown._pruned(grown._weighed(conditions), covering.price).worth == pytest.approx(
            max(best, 0), abs=1e-6
        )
        checked += best > 0
    assert checked > 1


def test_each_rule_gives_the_mean_of_the_rows_that_it_decides():
    covering, choice = search(0)
    lists = list(covering.lists())
    assert len(lists) > 4
    for rules, values, sizes in ((each.rules, each.values, each.weights) for each in lists):
        first, (*_, target, weights, _) = owners(rules, choice), choice.table
        np.testing.assert_allclose(sizes, np.bincount(first, weights))
        np.testing.assert_allclose(values[:, 0], np.bincount(first, weights * target) / sizes)
        assert sizes.min() >= 3
