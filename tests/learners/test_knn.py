from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from outsample.learners import knn
from outsample.learners.knn import KNN
from tests.tables import features, fitted, predictions, rows, shape_of, training


def table(classes, size=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, 5)) * [1, 10, 100, 0.1, 1] + 50
    return X, rng.integers(0, classes, size) if classes else rng.normal(size=size)


@pytest.mark.parametrize("classes", [3, 0])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_every_setting_equals_scikit_learn(classes, metric, monkeypatch):
    monkeypatch.setattr(knn, "NEIGHBOURS_AT_ONCE", 500)
    X, y = table(classes)
    learner = KNN(n_neighbors=[1, 4, 30], weights=["uniform", "distance"], metric=metric)
    ours = predictions(learner, training(X[:150], y[:150]), rows(X[150:]))
    scaled = StandardScaler().fit(X[:150]).transform(X)
    for setting, scores in zip(learner.given_grid(), ours, strict=True):
        peer = (KNeighborsClassifier if classes else KNeighborsRegressor)(**setting)
        peer.fit(scaled[:150], y[:150])
        theirs = (peer.predict_proba if classes else peer.predict)(scaled[150:])
        np.testing.assert_allclose(scores, theirs.reshape(scores.shape), atol=1e-9)


def test_exact_matches_alone_count_when_votes_go_by_distance():
    train = training(np.array([[0.0], [0.0], [0.1], [5.0]]), np.array([1.0, 3.0, 100.0, 100.0]))
    assert predictions(KNN(n_neighbors=3, weights="distance"), train, rows([[0.0]])).item() == 2


def test_row_weights_multiply_votes():
    weights = np.array([3.0, 1.0, 1.0])
    train = training(np.array([[0.0], [1.0], [9.0]]), np.array([0, 1, 1]), weights=weights)
    np.testing.assert_allclose(
        predictions(KNN(n_neighbors=2), train, rows([[0.6]])), [[[0.75, 0.25]]]
    )


def test_new_examples_vote_at_once_and_leave_the_old_model_alone():
    X, y = table(classes=2)
    model = fitted(KNN(n_neighbors=1), training(X[:150], y[:150]))
    before = model.predict(rows(X[150:]))
    grown = model.with_examples(features(X[150:]), y[150:])
    np.testing.assert_array_equal(grown.predict(rows(X))[0].argmax(axis=1), y)
    np.testing.assert_array_equal(model.predict(rows(X[150:])), before)
    assert (before[0].argmax(axis=1) != y[150:]).any()


def test_more_neighbours_than_the_smallest_training_set_is_an_objection():
    shape = replace(shape_of(training(*table(classes=2))), fewest_rows=12)
    assert KNN().objection({"n_neighbors": 12}, shape) is None
    assert "12 rows" in KNN().objection({"n_neighbors": 13}, shape)
