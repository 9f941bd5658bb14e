import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_val_score, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks

from outsample import Classifier, Regressor
from outsample.errors import InputError
from tests.tables import frame

UNLIKE_COPIES = {
    f"check_sample_weight_equivalence_on_{kind}_data": "copies of a row change the folds"
    for kind in ("dense", "sparse")
}


@parametrize_with_checks(
    [Classifier(["lda"], folds=3), Regressor(["ridge"], folds=3)],
    expected_failed_checks=lambda estimator: UNLIKE_COPIES,
)
def test_scikit_learns_own_checks_pass(estimator, check):
    check(estimator)


def test_a_frame_with_categories_and_gaps_needs_no_preparation():
    table = pd.DataFrame(frame(200))
    scores = cross_val_score(
        Classifier(["logistic"]), table.drop(columns="y"), table["y"], scoring="roc_auc", cv=2
    )
    assert scores.min() > 0.9


def test_weights_decide_the_fit_and_a_class_with_none_is_never_predicted():
    y = np.arange(90) % 3
    X, weights = np.random.default_rng(0).normal(size=(90, 2)), np.array([0, 1, 9])[y]
    assert Regressor(["baseline"]).fit(X, y, weights).predict(X[:1]) == pytest.approx([1.9])
    shares = Classifier(["baseline"]).fit(X, y, weights).predict_proba(X[:1])
    np.testing.assert_allclose(shares, [[0, 0.1, 0.9]], atol=0.02)
    with pytest.raises(InputError, match="given to fit and in options"):
        Regressor(options={"weight": weights}).fit(X, y, weights)


@pytest.mark.parametrize("kind", [Classifier, Regressor])
def test_metadata_routing_brings_weights_and_groups_to_the_study(kind):
    rng = np.random.default_rng(0)
    X, groups, weights = rng.normal(size=(120, 2)), np.arange(120) // 4, rng.uniform(1, 3, 120)
    with config_context(enable_metadata_routing=True):
        model = kind(["ridge"], folds=2).set_fit_request(sample_weight=True, groups=True)
        fits = cross_validate(
            model.set_score_request(sample_weight=True), X, (X[:, 0] > 0).astype(int),
            cv=GroupKFold(2), params={"sample_weight": weights, "groups": groups},
            return_estimator=True, return_indices=True,
        )  # fmt: skip
    result = fits["estimator"][0].study_.result
    rows = fits["indices"]["train"][0][result.row_numbers - 1]
    np.testing.assert_allclose(result.held_out.weights, weights[rows])
    assert len(set(zip(groups[rows], result.held_out.folds, strict=True))) == 15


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
