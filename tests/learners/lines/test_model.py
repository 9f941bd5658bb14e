import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import linear_model

from outsample.learners import GLM, LDA, Lasso, Linear, Logistic, Ridge
from outsample.learners.lines.model import MOST_TERMS
from outsample.storage.values import pack, unpack
from outsample.views.sparse import sparse_design
from tests.learners.lines.fitting import fitted, table
from tests.tables import features, predictions, rows, shape_of, training
from tests.texts import TELLING, reviews, word_counts


@pytest.mark.parametrize(
    ("learner", "classes"), [(Ridge(), 0), (GLM(), 0), (Logistic(), 2), (LDA(), 3)], ids=repr
)
def test_the_coefficients_give_the_predictions_from_the_raw_columns(learner, classes):
    X, y, _, _ = table(80, 3, classes)
    X, y = X * [1, 100, 0.01] + [0, 1e4, 5], np.abs(y)
    codes = np.arange(80)[:, None] % 2
    train = training(features(X, codes), y)
    model = fitted(learner, train)
    terms = model.coefficients(train.features.names, "abc")
    raw = np.hstack([X, codes == 0, codes == 1])
    sums = raw @ terms.estimates + terms.intercepts
    predicted = model.predict(rows(train.features))[0, :, -sums.shape[1] :]
    np.testing.assert_allclose(np.exp(sums) if terms.scale == "log target" else sums, predicted)
    np.testing.assert_allclose(terms.per_deviation, terms.estimates * raw.std(axis=0)[:, None])
    assert terms.outputs == {0: (), 2: ("b",), 3: ("a", "b", "c")}[classes]


def test_a_model_of_probabilities_speaks_for_the_positive_class():
    X = np.array([[0.0], [0], [0], [0], [1], [1], [1], [1]])
    train = training(X, np.array([0, 0, 0, 2, 0, 2, 2, 2]))
    terms = fitted(Linear(), train).coefficients(train.features.names, "abc", positive=0)
    assert terms.outputs == ("a",)
    np.testing.assert_allclose([terms.intercepts[0], terms.estimates[0, 0]], [0.75, -0.5])


def test_a_wide_table_keeps_its_strongest_terms():
    X, _, _, _ = table(40, 900, classes=0)
    train = training(X, X[:, 777])
    terms = fitted(Lasso(relative_alpha=0.5), train).coefficients(train.features.names)
    assert (len(terms.terms), terms.terms_in_all, terms.terms_in_use) == (MOST_TERMS, 900, 1)
    assert terms.terms[terms.strongest(1)[0]] == "x777"


@pytest.mark.parametrize("learner", [Logistic(), Ridge(), Lasso(relative_alpha=0.1)], ids=repr)
def test_a_stored_model_of_text_predicts_and_shows_the_telling_words(learner):
    X, y = reviews()
    arrays = {}
    stored = json.dumps(pack(fitted(learner, training(X.take(np.arange(150)), y[:150])), arrays))
    model = unpack(json.loads(stored), arrays)
    assert (model.predict(rows(X))[0].argmax(axis=1) == y)[150:].mean() > 0.9
    terms = model.coefficients(X.names, "ab")
    words = [term for term in terms.strongest(MOST_TERMS) if " says " in terms.terms[term]]
    for term in words[:2]:
        telling = " ".join(TELLING[int(terms.estimates[term, 0] > 0)]).lower()
        assert terms.terms[term].split('"')[1] in telling


@pytest.fixture(params=[2, 3])
def sparse_table(request):
    """A sparse block beside two numbers, and the matrix that the linear learners make of it."""
    X, y = word_counts()
    rng = np.random.default_rng(0)
    y = np.where(rng.random(200) < 0.3, request.param - 1, y)
    X = replace(features(rng.normal(size=(200, 2)) + y[:, None]), sparse=X.sparse)
    train = training(X, y, weights=rng.uniform(0.5, 2, 200))
    return train, train.encoded(train.shared(sparse_design)).toarray()


def test_sparse_logistic_regression_matches_scikit_learn(sparse_table):
    train, matrix = sparse_table
    learner = Logistic()
    grid = learner.grid(replace(shape_of(train), sparse=True), steps=False)
    for setting, ours in zip(grid, predictions(learner, train, train, grid), strict=True):
        peer = linear_model.LogisticRegression(**setting, solver="newton-cg", tol=1e-9)
        peer.fit(matrix, train.target, train.weights)
        np.testing.assert_allclose(softmax(ours, axis=1), peer.predict_proba(matrix), atol=5e-3)


@pytest.mark.parametrize(
    ("learner", "peer"),
    [
        (Ridge(alpha=3), linear_model.Ridge(3)),
        (Lasso(alpha=0.003), linear_model.Lasso(0.003, tol=1e-10)),
    ],
    ids=repr,
)
def test_sparse_regression_matches_scikit_learn(sparse_table, learner, peer):
    train, matrix = sparse_table
    y = train.target + 1e6
    ours = predictions(learner, training(train.features, y, weights=train.weights), train)
    theirs = peer.fit(matrix, y, train.weights).predict(matrix)
    np.testing.assert_allclose(ours[0, :, 0] - 1e6, theirs - 1e6, atol=3e-3)
