import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import softmax
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB

from outsample.learners import BayesNet
from outsample.learners.bayes.structure import link_gains, telling_columns
from tests.tables import features, fitted, rows, training


def categories(codes, levels=None):
    return features(np.empty((len(codes), 0)), codes, levels)


def chained(size=500, gaps=0.0):
    """Each column mostly copies an earlier one, and otherwise leans to the class."""
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=size)
    codes = np.where(rng.random((size, 6)) < 0.4, y[:, None], rng.integers(3, size=(size, 6)))
    for child, parent in enumerate([0, 1, 1, 3, 0], 1):
        codes[:, child] = np.where(rng.random(size) < 0.6, codes[:, parent], codes[:, child])
    return np.where(rng.random(codes.shape) < gaps, -1, codes), y


def links(network):
    columns = [each.states.column for each in network.variables]
    pairs = zip(columns, network.variables, strict=True)
    return {tuple(sorted((own, columns[v.parent]))) for own, v in pairs if v.parent is not None}


def test_the_tree_spans_the_most_conditional_mutual_information_even_with_gaps():
    codes, y = chained(gaps=0.15)
    train, expected = training(categories(codes), y), np.zeros((6, 6))
    for (a, b), label in itertools.product(itertools.combinations(range(6), 2), range(3)):
        both = codes[(y == label) & (codes[:, [a, b]] >= 0).all(axis=1)]
        expected[a, b] += len(both) * mutual_info_score(both[:, a], both[:, b])
    columns = sorted(telling_columns(train), key=lambda each: each.states.column)
    np.testing.assert_allclose(np.triu(link_gains(train, columns)[0], 1), expected)
    tree = set(zip(*minimum_spanning_tree(-expected).nonzero(), strict=True))
    assert links(fitted(BayesNet(), train)) == tree == {(0, 1), (1, 2), (1, 3), (3, 4), (0, 5)}


def test_a_gap_is_summed_over_every_way_to_fill_it():
    codes, y = chained(gaps=0.1)
    network = fitted(BayesNet(alpha=[1, 30]), training(categories(codes), y))
    every = np.array([*itertools.product(range(3), repeat=6)])
    joint = np.tile(network.shares, (len(every), 1, 1))
    for each in network.variables:
        above = 0 if each.parent is None else every[:, network.variables[each.parent].states.column]
        joint *= each.table[above, every[:, each.states.column]]
    np.testing.assert_allclose(joint.sum(axis=(0, 2)), 1)
    new = np.where([*itertools.product([0, 1], repeat=6)], -1, chained(64)[0])
    sums = np.array([joint[((every == row) | (row < 0)).all(axis=1)].sum(axis=0) for row in new])
    found = softmax(network.predict(rows(categories(new, [3] * 6))), axis=-1)
    np.testing.assert_allclose(found.swapaxes(0, 1), sums / sums.sum(axis=-1, keepdims=True))


@pytest.mark.parametrize("settings", [{"alpha": 1e9}, {"link_penalty": 1e9}])
def test_without_its_links_it_is_scikit_learns_naive_bayes(settings):
    codes, y = chained(3000)
    scores = fitted(BayesNet(**settings), training(categories(codes), y)).predict(
        rows(categories(codes))
    )
    expected = CategoricalNB(alpha=2 / 3).fit(codes, y).predict_proba(codes)
    np.testing.assert_allclose(softmax(scores[0], axis=1), expected, atol=1e-3)


def test_a_weight_counts_as_copies_of_its_row():
    codes, y = chained()
    copies = np.tile([2, 2, 1, 1], 125)
    repeated = np.repeat(np.arange(500), copies)
    gains = [
        link_gains(train, telling_columns(train))[0] / len(train)
        for train in (
            training(categories(codes), y, weights=copies * 1.0),
            training(categories(codes[repeated]), y[repeated]),
        )
    ]
    np.testing.assert_allclose(*gains)


def test_few_features_are_those_that_say_most():
    codes, y = chained()
    codes[:, 4] = y
    network = fitted(BayesNet(max_features=1), training(categories(codes), y))
    assert [each.states.column for each in network.variables] == [4]
