import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from outsample.learners import KNN, Boosting, Forest, Logistic, NaiveBayes, Ridge
from outsample.learners.base import STEPS, Shape
from outsample.learners.steps import fit_path, shape_for, unwrap
from outsample.storage.values import pack, unpack
from outsample.views.steps.fences import Fences
from tests.tables import features, mixed, predictions, rows, shape_of, training
from tests.texts import reviews, word_counts

TRAIN, TEST = np.arange(300), np.arange(300, 400)
EVERY_STEP = {"transform": "quantile", "select": 12, "pca": 6}


def fitted(learner, train):
    return fit_path(learner, train, learner.paths(learner.given_grid())[0], seed=0)


def everything(classes=2):
    """Skewed numbers, gaps, a category of many levels, text and a sparse block."""
    (X, y), (words, _), (counts, _) = mixed(400, classes), reviews(400), word_counts(400)
    codes = np.column_stack([X.codes, np.random.default_rng(1).integers(0, 100, 400)])
    X = features(np.column_stack([X.numbers, np.exp(X.numbers[:, 0])]), codes)
    names = replace(X.names, texts=("review",))
    return replace(X, names=names, texts=words.texts, sparse=counts.sparse), y


def test_a_plain_table_gets_no_steps_even_if_more_are_asked_for_than_it_has():
    assert [type(step) for step in fitted(KNN(select=50), training(*mixed())).steps] == [Fences]


@pytest.mark.parametrize("columns", [12, 200])
def test_select_then_pca_equals_a_scikit_learn_pipeline(columns):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 90)
    X = rng.normal(size=(90, columns)) + np.outer(y, rng.normal(size=columns))
    count = columns * 2 // 3
    steps = StandardScaler(), SelectKBest(k=count), PCA(4), StandardScaler()
    theirs = make_pipeline(*steps, KNeighborsClassifier(5)).fit(X[:60], y[:60])
    learner = KNN(n_neighbors=5, select=count, pca=4)
    ours = predictions(learner, training(X[:60], y[:60]), rows(X[60:]))[0]
    np.testing.assert_allclose(ours, theirs.predict_proba(X[60:]))


def test_more_components_than_the_rows_allow_are_clipped():
    X = np.random.default_rng(0).normal(size=(8, 30))
    train = training(X, X[:, 0])
    assert len(unwrap(fitted(Ridge(pca=20), train), train.features.names)[1].numbers) == 7


def test_learners_share_their_steps():
    train = training(*everything())
    first, second = (fitted(learner(**EVERY_STEP), train) for learner in (KNN, Logistic))
    assert list(map(id, first.steps)) == list(map(id, second.steps))
    assert len(first.steps) == 6


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("settings", [{}, EVERY_STEP])
def test_steps_are_stored_with_the_model_and_treat_each_new_row_alone(classes, settings):
    X, y = everything(classes)
    model = fitted(Ridge(**settings), training(X.take(TRAIN), y[TRAIN]))
    arrays = {}
    loaded = unpack(json.loads(json.dumps(pack(model.pick(0), arrays), allow_nan=False)), arrays)
    expected = model.predict(rows(X.take(TEST)))[:, :3]
    np.testing.assert_allclose(loaded.predict(rows(X.take(TEST[:3]))), expected, atol=1e-9)


def test_unwrap_names_the_columns_that_the_learner_saw():
    X, y = everything()
    inner, names = unwrap(fitted(KNN(transform="quantile"), training(X, y)), X.names)
    columns = inner.view.column_names(names)
    assert len(columns) == inner.points.shape[1]
    assert {"x0", "x4 (normal score)", "c2 effect", "review score"} <= set(columns)
    assert names.categories == ("c0", "c1")


def test_new_examples_pass_through_the_steps():
    X, y = everything()
    model = fitted(KNN(n_neighbors=1, pca=5), training(X.take(TRAIN), y[TRAIN]))
    taught = model.with_examples(X.take(TEST), 1 - y[TEST])
    np.testing.assert_array_equal(taught.predict(rows(X.take(TEST)))[0].argmax(1), 1 - y[TEST])


@pytest.mark.parametrize("table", [reviews, word_counts])
def test_a_dense_learner_can_learn_from_text_or_a_sparse_block_alone(table):
    (X, y), (test, truth) = table(), table(seed=1)
    scores = predictions(Boosting(n_estimators=20), training(X, y), rows(test))[0]
    assert (scores.argmax(axis=1) == truth).mean() > 0.9


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_every_step_copes_with_a_handful_of_rows(classes, size):
    X, y = everything(classes)
    train = training(X.take(np.arange(size)), y[:size], classes)
    assert np.isfinite(predictions(KNN(**EVERY_STEP), train, rows(X))).all()


def test_a_dense_learner_plans_for_the_numbers_that_text_becomes():
    X, y = reviews()
    shape = replace(shape_of(training(X, y)), sparse=True)
    names = unwrap(fitted(KNN(), training(X, y)), X.names)[1]
    assert shape_for(KNN(), shape).columns == len(names.numbers)
    assert shape_for(NaiveBayes(), shape) == shape


@pytest.mark.parametrize(("skewed", "transformed"), [(1, False), (2, True)])
def test_auto_transforms_only_where_most_training_columns_are_very_skewed(skewed, transformed):
    X = np.random.default_rng(0).normal(size=(200, 3))
    X[:, :skewed] = np.exp(3 * X[:, :skewed])
    assert len(fitted(KNN(transform="auto"), training(X, X[:, 2])).steps) == 1 + transformed


@pytest.mark.parametrize(
    ("learner", "columns", "expected"),
    [
        (KNN(), 10, {"transform"}),
        (Logistic(), 2000, {"transform", "select", "pca"}),
        (Logistic(C=[1, 10]), 2000, set()),
        (Forest(), 2000, set()),
    ],
)
def test_default_grids_try_the_steps_that_suit_the_shape(learner, columns, expected):
    shape = Shape(60, 40, columns, columns, 2)
    assert {name for setting in learner.grid(shape) for name in setting} & set(STEPS) == expected
    assert not any(set(setting) & set(STEPS) for setting in learner.grid(shape, steps=False))
