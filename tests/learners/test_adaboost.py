import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from outsample.learners.adaboost import AdaBoost
from tests.learners import naive_trees
from tests.learners.test_cart import table
from tests.tables import predictions, rows, training


def test_its_votes_are_those_of_naive_samme():
    X, y, weights = table(30, 2, 3)
    ours = predictions(AdaBoost(n_estimators=range(1, 7)), training(X, y, weights=weights), rows(X))
    targets, votes = np.eye(3)[y], np.zeros((30, 3))
    for scores in ours:
        stump = naive_trees.grow(X, targets, weights)
        stump["sides"] = [{"value": side["value"]} for side in stump["sides"]]
        predicted = naive_trees.predict(stump, X).argmax(axis=1)
        error = np.average(predicted != y, weights=weights)
        say = np.log((1 - error) / error) + np.log(2)
        votes += say * np.eye(3)[predicted]
        weights = weights * np.exp(say * (predicted != y))
        np.testing.assert_allclose(scores, votes)


@pytest.mark.parametrize(("classes", "depth", "rate"), [(2, 1, 1.0), (4, 2, 0.5), (3, 1, 1.5)])
def test_every_round_count_agrees_with_scikit_learn(classes, depth, rate):
    X, y, weights = table(250, 4, classes)
    learner = AdaBoost(n_estimators=range(1, 26), max_depth=depth, learning_rate=rate)
    ours = predictions(learner, training(X, y, weights=weights), rows(X))
    peer = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=depth), n_estimators=25, learning_rate=rate, random_state=0
    ).fit(X, y, weights)
    np.testing.assert_array_equal(ours.argmax(axis=-1), list(peer.staged_predict(X)))
    np.testing.assert_allclose(ours[:, 0].sum(axis=1), peer.estimator_weights_.cumsum())


def test_a_perfect_tree_ends_the_rounds_with_a_finite_say():
    X, y = np.arange(10.0)[:, None], np.arange(10) // 5
    scores = predictions(AdaBoost(n_estimators=[1, 50]), training(X, y), rows(X))
    np.testing.assert_array_equal(scores, [np.eye(2)[y]] * 2)


def test_many_rounds_at_a_high_rate_keep_finite_votes():
    X, y, _ = table(60, 2, 3)
    learner = AdaBoost(n_estimators=1000, learning_rate=[2, 10], max_depth=2)
    assert np.isfinite(predictions(learner, training(X, y), rows(X))).all()
