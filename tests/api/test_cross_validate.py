import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, PredefinedSplit, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import outsample
from outsample.learners import KNN, Logistic

X, Y = load_wine(return_X_y=True)
FOLDS = StratifiedKFold(4, shuffle=True, random_state=0)


@pytest.mark.parametrize("folds", [FOLDS, list(FOLDS.split(X, Y))], ids=["splitter", "pairs"])
def test_scores_equal_scikit_learns_on_the_same_folds(folds):
    grid = outsample.cross_validate(
        KNN(n_neighbors=[1, 9, 5]), X, Y, folds=folds, measure="accuracy"
    )
    assert grid.settings == [{"n_neighbors": k} for k in (1, 9, 5)]
    for setting, scores in zip(grid.settings, grid.scores, strict=True):
        peer = make_pipeline(StandardScaler(), KNeighborsClassifier(**setting))
        np.testing.assert_allclose(scores, cross_val_score(peer, X, Y, cv=FOLDS))


def test_a_setting_that_fails_has_no_scores_and_a_reason():
    grid = outsample.cross_validate(KNN(n_neighbors=[3, 900]), X, Y)
    assert np.isnan(grid.scores).sum(axis=1).tolist() == [0, 5]
    assert list(grid.failures) == [1]


def test_a_measure_for_numbers_makes_it_a_regression():
    assert outsample.cross_validate("ridge", X, Y, measure="r2").scores.max() > 0.8


@pytest.mark.parametrize("measure", ["accuracy", "log_loss"])
def test_raw_log_odds_of_two_classes_are_scored_as_their_probabilities_are(measure):
    y = Y == 1
    grid = outsample.cross_validate(Logistic(C=0.01), X, y, folds=FOLDS, measure=measure)
    peer = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, tol=1e-8))
    scoring = {"log_loss": "neg_log_loss"}.get(measure, measure)
    expected = np.abs(cross_val_score(peer, X, y, cv=FOLDS, scoring=scoring))
    np.testing.assert_allclose(grid.scores[0], expected, atol=1e-3)


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (LogisticRegression(), {}, "is not a learner"),
        ("ridge", {"measure": "ndcg"}, "--query"),
        ("lda", {"measure": "cost"}, "no costs"),
        ("lda", {"folds": None}, "folds is not a number"),
        ("lda", {"folds": "5"}, "folds is not a number"),
        ("lda", {"folds": [(range(1, 100), range(100, 179))]}, "only 178 rows"),
    ],
)
def test_a_mistake_gets_our_own_error(learner, options, message):
    with pytest.raises(outsample.InputError, match=message):
        outsample.cross_validate(learner, X, Y, **options)


def test_fixed_folds_never_slip_past_a_row_that_is_left_out():
    folds = PredefinedSplit(np.arange(178) % 3)
    with pytest.raises(outsample.InputError, match="only 177 rows"):
        outsample.cross_validate("lda", X, [None, *Y[1:]], folds=folds)


def test_a_wild_cell_and_a_bounded_target_leave_the_scores_as_scikit_learns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y = np.maximum(X[:, 0], 0)
    X[0, 1] = 1000
    ours = outsample.cross_validate("linear", X, y, folds=KFold(4)).scores[0]
    theirs = cross_val_score(
        LinearRegression(), X, y, cv=KFold(4), scoring="neg_mean_squared_error"
    )
    np.testing.assert_allclose(ours, -theirs)
