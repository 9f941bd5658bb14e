import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from outsample.learners import Logistic
from outsample.learners.lines import directions, newton
from tests.learners.lines.fitting import fitted, probabilities, table, vowel_errors
from tests.tables import rows, training

CS = [0.01, 1.0, 30.0]


def assert_like_scikit_learn(size, width, classes):
    X, y, weights, test = table(size, width, classes)
    for C, ours in zip(CS, probabilities(Logistic(C=CS), X, y, test, weights=weights), strict=True):
        peer = LogisticRegression(C=C, solver="newton-cg", tol=1e-9).fit(X, y, weights)
        np.testing.assert_allclose(ours, peer.predict_proba(test), atol=3e-3)


@pytest.mark.parametrize(
    "shape",
    [
        (200, 6, 2),
        (200, 6, 4),
        (40, 150, 2),
        (40, 150, 3),
        (400, 8, 30),
        (1500, 6, 2),
        (1500, 6, 5),
    ],
)
def test_it_matches_scikit_learn(shape):
    assert_like_scikit_learn(*shape)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (directions, "DEAREST_HESSIAN"),
        (directions, "LARGEST_ORDER"),
        (newton, "LARGEST_DECOMPOSITION"),
    ],
)
def test_the_routes_for_large_problems_give_the_same_answer(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 0)
    assert_like_scikit_learn(200, 6, 4)


def test_it_matches_plain_gradient_descent():
    X, y, _, _ = table(60, 3, 3)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    slopes, intercepts = np.zeros((3, 3)), np.zeros(3)
    for _ in range(2000):
        errors = softmax(X @ slopes + intercepts, axis=1) - np.eye(3)[y]
        slopes -= 0.02 * (X.T @ errors + slopes)
        intercepts -= 0.02 * errors.sum(axis=0)
    np.testing.assert_allclose(fitted(Logistic(), training(X, y)).slopes[:, 0], slopes, atol=1e-4)


def test_with_no_penalty_it_makes_the_books_mistakes_on_vowel(shared):
    assert vowel_errors(Logistic(C="none"), shared) == [118, 237]


@pytest.mark.parametrize("classes", [2, 3])
def test_separated_classes_give_a_sure_and_finite_fit_whatever_the_path(classes):
    X, y = np.arange(30.0)[:, None], np.arange(30) * classes // 30
    alone = probabilities(Logistic(C=None), X, y, X)[0]
    np.testing.assert_allclose(alone, np.eye(classes)[y], atol=1e-6)
    np.testing.assert_array_equal(probabilities(Logistic(C=[1, None]), X, y, X)[1], alone)


def test_a_far_outlier_on_the_wrong_side_does_not_derail_it():
    X, y, _, test = table(3000, 2, 2)
    y = (X[:, 0] > 0).astype(int)
    X[0, 0], y[0] = 60, 0
    scale = X.std(axis=0)
    peer = LogisticRegression(C=100, solver="newton-cg", tol=1e-9).fit(X / scale, y)
    ours = softmax(fitted(Logistic(C=100), training(X, y)).predict(rows(test))[0], axis=-1)
    np.testing.assert_allclose(ours, peer.predict_proba(test / scale), atol=1e-3)
