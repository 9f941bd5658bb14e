import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from outsample.errors import CannotFitError, InputError
from outsample.learners import Sklearn
from outsample.learners.steps import fit_path
from outsample.storage.values import pack, unpack
from outsample.views.standard import standard
from tests.tables import mixed, predictions, rows, training
from tests.texts import reviews


def test_a_bare_estimator_gets_the_standard_view_and_the_weights():
    X, y = mixed(classes=0)
    train = training(X, y, weights=np.linspace(1, 5, len(y)))
    ours = predictions(Sklearn(Ridge(), {"alpha": np.array([1.0, 50.0])}), train, rows(X))
    matrix = standard(train).apply(X)
    for scores, alpha in zip(ours, [1, 50], strict=True):
        theirs = Ridge(alpha).fit(matrix, y, train.weights).predict(matrix).clip(0)  # as y is
        np.testing.assert_allclose(scores[:, 0], theirs)


def test_it_knows_its_task_and_whether_it_takes_weights():
    piped = Sklearn(make_pipeline(StandardScaler(), Ridge()))
    assert (piped.name, piped.tasks, piped.takes_weights) == ("Ridge", ("regress",), True)
    neighbours = Sklearn(KNeighborsClassifier(), name="mine")
    assert (neighbours.tasks, neighbours.takes_weights) == (("classify",), False)


class OnlyLabels(BaseEstimator):
    def fit(self, X, y):
        self.inner_ = LogisticRegression().fit(X, y)
        X[:] = 0
        return self

    def predict(self, X):
        return self.inner_.predict(X)


@pytest.mark.parametrize("estimator", [LogisticRegression(), SVC(), OnlyLabels()])
@pytest.mark.parametrize("present", [[2], [1, 3], [0, 2, 3]])
def test_any_kind_of_output_lands_on_the_classes_present(estimator, present):
    X, y = mixed(classes=len(present))
    y = np.array(present)[y]
    train = training(X, y, classes=4)
    (scores,) = predictions(Sklearn(estimator), train, rows(X))
    assert (scores.argmax(axis=1) == y).mean() > 0.75
    assert np.flatnonzero(np.isfinite(scores).all(axis=0)).tolist() == present
    assert train.encoded(train.shared(standard)).any()


@pytest.mark.parametrize("pandas", [True, False])
def test_a_pipeline_can_pick_the_users_columns_by_name(pandas, monkeypatch):
    (X, y), (words, _) = mixed(200), reviews()
    X = replace(X, names=replace(X.names, texts=("review",)), texts=words.texts)
    if not pandas:
        monkeypatch.setattr("outsample.views.frame.find_spec", lambda name: None)
    columns = make_column_transformer(
        ("passthrough", ["x0"]), (OneHotEncoder(), ["c1"]), (TfidfVectorizer(), "review")
    )
    learner = Sklearn(make_pipeline(columns, LogisticRegression()))
    (ours,) = predictions(learner, training(X, y), rows(X))
    text = TfidfVectorizer().fit_transform(X.texts[0]).toarray()
    matrix = np.column_stack([X.numbers[:, 0], np.eye(6)[X.codes[:, 1]], text])
    theirs = LogisticRegression().fit(matrix, y).predict_proba(matrix)
    np.testing.assert_allclose(softmax(ours, axis=1), theirs, atol=1e-3)


@pytest.mark.parametrize("positions", [[0, 4], slice(0, 2)])
def test_picking_by_position_among_mixed_columns_is_refused(positions):
    X, y = mixed(classes=0)
    pipeline = make_pipeline(make_column_transformer(("passthrough", positions)), Ridge())
    with pytest.raises(CannotFitError, match="by name"):
        predictions(Sklearn(pipeline), training(X, y), rows(X))


@pytest.mark.parametrize("steps", [[], [TfidfVectorizer()]])
def test_text_reaches_a_vectoriser_as_it_is_and_others_as_numbers(steps):
    (X, y), (test, truth) = reviews(), reviews(seed=1)
    learner = Sklearn(make_pipeline(*steps, LogisticRegression(C=100)))
    assert (
        predictions(learner, training(X, y), rows(test))[0].argmax(axis=1) == truth
    ).mean() > 0.9


def test_a_grid_may_hold_objects_and_name_a_step_called_pca():
    X, y = mixed(classes=0)
    grids = [{"pca": [PCA(1), "passthrough"]}, {"pca__n_components": [1]}, {"ridge__alpha": [1]}]
    learner = Sklearn(make_pipeline(PCA(2), Ridge()), grids)
    assert json.loads(json.dumps(learner.given_grid()))[0] == {"pca": "PCA(n_components=1)"}
    one, every, also_one, two = predictions(learner, training(X, y), rows(X))
    np.testing.assert_allclose(one, also_one)
    assert np.var(every[:, 0] - y) < np.var(two[:, 0] - y) < np.var(one[:, 0] - y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SVC(), {"gama": [1]}), 'Did you mean "gamma"'),
        ((make_pipeline(PCA(), SVC()), {"C": [1]}), 'Did you mean "svc__C"'),
        ((SVC(), {"C": [1, -1]}), "'C' parameter"),
        ((SVC(), {"C": []}), "no values"),
        ((SVC,), "Give an instance"),
        ((PCA(),), "not a scikit-learn-style estimator"),
        ((SVC(), None, "svm"), "built-in"),
    ],
)
def test_mistakes_are_errors_before_any_fitting(arguments, message):
    with pytest.raises(InputError, match=message):
        Sklearn(*arguments)


def test_an_unseeded_estimator_is_repeatable_and_the_original_is_untouched():
    X, y = mixed()
    forest = RandomForestClassifier(5, n_jobs=-1)
    first, second = (predictions(Sklearn(forest), training(X, y), rows(X)) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert (forest.random_state, forest.n_jobs, hasattr(forest, "classes_")) == (None, -1, False)


def test_a_stored_estimator_is_not_unpickled_until_it_predicts(monkeypatch):
    X, y = mixed()
    learner = Sklearn(make_pipeline(FunctionTransformer(lambda X: X**3), LogisticRegression()))
    fitted = fit_path(learner, training(X, y), learner.paths([{}])[0], seed=0)
    arrays = {}
    stored = json.dumps(pack(fitted.pick(0), arrays))
    with monkeypatch.context() as patch:
        patch.delattr(pickle, "loads")
        loaded = unpack(json.loads(stored), arrays, trust=True)
    with pytest.raises(InputError, match="trust"):
        unpack(json.loads(stored), arrays)
    np.testing.assert_array_equal(loaded.predict(rows(X)), fitted.predict(rows(X)))
