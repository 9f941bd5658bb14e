import numpy as np
import pytest
from sklearn import linear_model

from outsample.learners import Ridge
from outsample.learners.lines import newton
from tests.learners.lines.fitting import table
from tests.tables import features, predictions, rows, training

ALPHAS = [100.0, 1.0, 0.01]


@pytest.mark.parametrize("shape", [(100, 6), (30, 200), (30, 30)])
def test_it_matches_scikit_learn(shape):
    X, y, weights, test = table(*shape, classes=0)
    ours = predictions(Ridge(alpha=ALPHAS), training(X, y, weights=weights), rows(test))
    theirs = [linear_model.Ridge(alpha).fit(X, y, weights).predict(test) for alpha in ALPHAS]
    np.testing.assert_allclose(ours[..., 0], theirs, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 5])
def test_it_chooses_the_classes_that_scikit_learn_does(classes):
    X, y, weights, test = table(100, 6, classes)
    ours = predictions(Ridge(alpha=ALPHAS), training(X, y, weights=weights), rows(test))
    theirs = [linear_model.RidgeClassifier(a).fit(X, y, weights).predict(test) for a in ALPHAS]
    np.testing.assert_array_equal(ours.argmax(axis=-1), theirs)


@pytest.mark.parametrize("size", [6, 60])
def test_categories_match_the_normal_equations(size):
    rng = np.random.default_rng(0)
    codes, y = np.column_stack([np.arange(size) % 5, np.arange(size) % 3]), rng.normal(size=size)
    X = features(np.empty((size, 0)), codes)
    flags = np.hstack([np.eye(5)[codes[:, 0]], np.eye(3)[codes[:, 1]], np.ones((size, 1))])
    naive = flags @ np.linalg.solve(flags.T @ flags + np.diag([2.0] * 8 + [0]), flags.T @ y)
    np.testing.assert_allclose(predictions(Ridge(alpha=2), training(X, y), rows(X))[0, :, 0], naive)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_table_too_large_to_decompose_gets_the_same_answer(monkeypatch, classes):
    X, y, weights, test = table(100, 6, classes)
    exact = predictions(Ridge(alpha=ALPHAS), training(X, y, weights=weights), rows(test))
    monkeypatch.setattr(newton, "LARGEST_DECOMPOSITION", 0)
    iterated = predictions(Ridge(alpha=ALPHAS), training(X, y, weights=weights), rows(test))
    np.testing.assert_allclose(iterated, exact, atol=2e-3)
