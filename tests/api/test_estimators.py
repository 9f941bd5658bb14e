import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from outsample import Classifier, Regressor
from tests.tables import frame


@parametrize_with_checks([Classifier(["lda"], folds=3), Regressor(["ridge"], folds=3)])
def test_scikit_learns_own_checks_pass(estimator, check):
    check(estimator)


def test_a_frame_with_categories_and_gaps_needs_no_preparation():
    table = pd.DataFrame(frame(200))
    scores = cross_val_score(
        Classifier(["logistic"]), table.drop(columns="y"), table["y"], scoring="roc_auc", cv=2
    )
    assert scores.min() > 0.9


def test_every_column_of_an_array_is_a_feature():
    X = np.column_stack([np.arange(60), np.random.default_rng(0).normal(size=(60, 2))])
    for y in X[:, 0] + 3 * X[:, 1], X[:, 1] + X[:, 2]:
        assert Regressor(["ridge"]).fit(X, y).score(X, y) > 0.99


def test_a_column_of_a_frame_is_not_left_out_silently():
    table = pd.DataFrame(frame() | {"id": np.arange(120)})
    with pytest.warns(UserWarning, match='Left out "id"'):
        Classifier(["lda"]).fit(table.drop(columns="y"), table["y"])


@pytest.mark.parametrize("labels", [("NA", "yes", "no"), ("a ", "b", ""), ("Yes", "yes", "no")])
def test_labels_come_back_exactly_as_given(labels):
    codes = np.arange(60) % 3
    X, y = np.random.default_rng(0).normal(codes[:, None], 0.05, (60, 2)), np.array(labels)[codes]
    fitted = Classifier(["lda"]).fit(X, y)
    assert (fitted.predict(X) == y).all()
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == y).all()
