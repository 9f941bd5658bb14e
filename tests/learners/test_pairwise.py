from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from outsample.errors import CannotFitError
from outsample.learners import Pairwise
from tests.learners.lines.fitting import fitted, table
from tests.tables import mixed, predictions, rows, training


@pytest.mark.parametrize(("width", "per_query"), [(4, 2), (4, 12), (90, 6)])
def test_it_matches_logistic_regression_on_the_differences_of_all_pairs(width, per_query):
    X, signal, weights, test = table(60, width, classes=0)
    y, queries = np.round(signal / 2), np.arange(60) % (60 // per_query) * 7
    first, second = np.array(
        [(a, b) for a, b in permutations(range(60), 2) if queries[a] == queries[b] and y[a] != y[b]]
    ).T
    shares = (weights[first] + weights[second]) / np.bincount(queries[first])[queries[first]]
    Cs = [0.01, 0.1, 3]
    ours = predictions(Pairwise(C=Cs), training(X, y, weights=weights, queries=queries), rows(test))
    for C, scores in zip(Cs, ours[..., 0], strict=True):
        peer = LogisticRegression(C=C, fit_intercept=False, solver="newton-cg", tol=1e-9)
        peer.fit(X[first] - X[second], y[first] > y[second], 60 * shares / shares.sum())
        np.testing.assert_allclose(scores, peer.decision_function(test), atol=0.02)


def test_it_learns_the_order_within_long_queries_whatever_their_levels():
    rng = np.random.default_rng(0)
    queries, within = np.arange(900) % 3, rng.normal(size=900)
    X = (within + 10 * queries)[:, None]
    y = (within > 1) + 5.0 * (2 - queries)
    assert fitted(Pairwise(), training(X, y, queries=queries)).slopes.item() > 0


def test_gaps_categories_and_constant_columns_give_finite_scores():
    X, y = mixed(classes=0)
    for columns in (X, np.ones((160, 2))):
        model = fitted(Pairwise(), training(columns, y, queries=np.arange(160) // 7))
        assert np.isfinite(model.predict(rows(columns))).all()


def test_queries_with_nothing_to_order_are_refused_with_the_reason():
    with pytest.raises(CannotFitError, match="no query has rows that differ"):
        fitted(Pairwise(), training(np.eye(4), np.arange(4.0) // 2, queries=np.arange(4) // 2))
