import numpy as np
import pytest

from outsample.learners import Rules
from tests.tables import features, fitted, mixed, rows, training


def test_it_finds_a_hidden_list_with_an_exception_and_a_gap():
    rng = np.random.default_rng(0)
    X = features(rng.integers(0, 10, (1500, 5)), rng.integers(-1, 4, (1500, 2)))
    (a, b, c, *_), (colour, size) = X.numbers.T, X.codes.T
    y = np.select([size < 0, (a > 6) & (b <= 3), (colour == 2) & (c > 4)], [0, 1, 2], 0)
    model = fitted(Rules(), training(X.take(np.arange(1000)), y[:1000]))
    assert (model.predict(rows(X))[0].argmax(axis=1) == y).all()
    assert model.sizes() <= 7


def test_it_finds_the_steps_of_a_number():
    X = np.random.default_rng(0).integers(0, 10, (400, 3))
    y = np.select([(X[:, 0] > 4) & (X[:, 1] > 4), X[:, 2] <= 1], [70.0, -20.0], 5.0)
    model = fitted(Rules(), training(X, y))
    np.testing.assert_allclose(model.predict(rows(X))[0, :, 0], y)
    assert model.sizes() == 3


@pytest.mark.parametrize("classes", [2, 0])
def test_every_list_of_a_path_keeps_to_its_limits(classes):
    train = training(*mixed(600, classes))
    model = fitted(Rules(max_conditions=[1, 4, 9], max_rule_length=2), train)
    assert (model.sizes() <= [1, 4, 9]).all()
    assert (np.diff(model.sizes()) > 0).all()
    assert max(len(rule) for each in model.lists for rule in each.rules) == 2
    assert [len(each.rules) - 1 for each in fitted(Rules(max_rules=[1, 3]), train).lists] == [1, 3]
    assert fitted(Rules(min_samples_leaf=50), train).lists[0].weights.min() >= 50


def test_a_rule_that_is_too_long_for_the_list_is_cut_to_fit():
    X = np.random.default_rng(0).integers(0, 2, (600, 4))
    model = fitted(Rules(max_conditions=[1, 2, 3]), training(X, X[:, :3].all(axis=1) * 1))
    assert model.sizes().tolist() == [1, 2, 3]


def test_the_order_of_the_rows_changes_nothing():
    X, y = mixed(300, 3)
    order = np.random.default_rng(0).permutation(300)
    plain, shuffled = (
        fitted(Rules(), training(X, y)),
        fitted(Rules(), training(X.take(order), y[order])),
    )
    assert plain.conditions == shuffled.conditions
    assert plain.lists[0].rules == shuffled.lists[0].rules
