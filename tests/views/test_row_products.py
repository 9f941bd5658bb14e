"""Fits in the span of the rows are those among the terms."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model

from outsample.learners import Logistic, Ridge
from outsample.learners.lines.objective import PenalisedLoss
from outsample.views import row_products
from outsample.views.moments import design
from outsample.views.sparse import sparse_columns
from outsample.views.steps.condensing import condensed
from tests.tables import features, predictions, rows, training
from tests.texts import reviews


def table(classes=4, size=90):
    """Text with copies and an empty row, beside two numbers."""
    text, y = reviews(size)
    rng = np.random.default_rng(0)
    texts = text.texts[0].copy()
    texts[:3], texts[3] = texts[4], ""
    numbers = features(rng.normal(size=(size, 2)))
    X = replace(numbers, names=replace(numbers.names, texts=("review",)), texts=(texts,))
    return X, (y + 2 * rng.integers(classes // 2, size=size)), rng.uniform(0.5, 2, size)


def both_ways(monkeypatch, work):
    X, y, weights = table()
    assert row_products.has_small_span(training(X, y))
    in_span = work(training(X, y, weights=weights), X)
    monkeypatch.setattr(row_products, "MOST_ROWS", 0)
    return in_span, work(training(X, y, weights=weights), X)


def test_the_products_are_those_of_the_dense_matrix():
    train = training(*table()[:2])
    dense = train.encoded(train.shared(sparse_columns)).toarray()
    assert np.allclose(row_products.row_products(train), dense @ dense.T)


@pytest.mark.parametrize("learner", [Ridge(alpha=[30, 1]), Logistic(C=[0.1, 3])], ids=repr)
def test_a_linear_fit_is_the_same(learner, monkeypatch):
    found, expected = both_ways(monkeypatch, lambda train, X: predictions(learner, train, rows(X)))
    assert np.allclose(found, expected, atol=0.05)  # iterating stops a little short


def test_ridge_in_the_span_is_exact():
    X, y, weights = table()
    train = training(X, y, weights=weights)
    dense = train.shared(design).matrix.toarray()
    theirs = linear_model.Ridge(1).fit(dense, np.eye(4)[y], train.weights).predict(dense)
    assert np.allclose(predictions(Ridge(alpha=1), train, rows(X))[0], 4 * theirs)


def test_condensed_scores_are_the_same(monkeypatch):
    def numbers(train, X):
        step, changed = condensed(train)
        return np.vstack([changed.features.numbers, step.apply(X).features.numbers])

    assert np.allclose(*both_ways(monkeypatch, numbers), atol=2e-3)


def test_logistic_steps_on_few_texts_do_not_grow_with_the_vocabulary(monkeypatch):
    sizes, at = [], PenalisedLoss.at
    monkeypatch.setattr(PenalisedLoss, "at", lambda self, c: sizes.append(c.size) or at(self, c))
    X, y, _ = table(classes=12)
    predictions(Logistic(), training(X, y), rows(X))
    assert 0 < max(sizes) <= 12 * len(y)
