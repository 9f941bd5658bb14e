import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import ElasticNet, LogisticRegression

from outsample.learners import Lasso
from tests.learners.lines.fitting import fitted, from_frame, probabilities, table
from tests.tables import mixed, predictions, rows, shape_of, training

ALPHAS = [0.2, 0.05, 0.01]


@pytest.mark.parametrize("l1_ratio", [1.0, 0.4])
@pytest.mark.parametrize("shape", [(100, 8), (40, 200)])
def test_regression_matches_scikit_learn(shape, l1_ratio):
    X, y, weights, test = table(*shape, classes=0)
    learner = Lasso(alpha=ALPHAS, l1_ratio=l1_ratio)
    ours = predictions(learner, training(X, y, weights=weights), rows(test))[..., 0]
    for alpha, predicted in zip(ALPHAS, ours, strict=True):
        peer = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-10, max_iter=10**5).fit(X, y, weights)
        np.testing.assert_allclose(predicted, peer.predict(test), atol=1e-2)


@pytest.mark.parametrize("classes", [2, 3])
def test_classification_matches_scikit_learn(classes):
    X, y, weights, test = table(100, 5, classes)
    ours = probabilities(Lasso(alpha=0.02, l1_ratio=0.7), X, y, test, weights=weights)[0]
    peer = LogisticRegression(
        C=1 / (100 * 0.02), l1_ratio=0.7, solver="saga", tol=1e-8, max_iter=10**4, random_state=0
    )
    np.testing.assert_allclose(ours, peer.fit(X, y, weights).predict_proba(test), atol=1e-3)


@pytest.mark.parametrize(
    "shape", [(40, 300, 2), (50, 200, 4), (400, 30, 20), (200, 6, 4), (1500, 8, 3)]
)
def test_the_fit_meets_the_conditions_for_an_optimum(shape):
    X, y, weights, _ = table(*shape)
    model = fitted(Lasso(alpha=0.01), training(X, y, weights=weights))
    errors = softmax(model.predict(rows(X))[0], axis=1) - np.eye(shape[2])[y]
    slopes = model.slopes[:, 0]
    pull = -((X.T * weights) @ errors / len(y) / 0.01)[:, -slopes.shape[1] :]
    assert 0 < np.count_nonzero(slopes) < slopes.size
    assert np.abs(pull).max() < 1.01
    np.testing.assert_allclose(pull[slopes != 0], np.sign(slopes[slopes != 0]), atol=0.01)


def test_it_follows_glmnets_path(shared):
    frame = pd.read_csv(shared / "data/prostate.csv")
    chosen = frame.pop("train")
    train, theirs = (
        from_frame(frame[chosen], "lpsa"),
        pd.read_csv(shared / "reference/lasso_prostate.csv"),
    )
    learner = Lasso(relative_alpha=(theirs["lambda"] / theirs["lambda"][0]).to_numpy())
    model = learner.fit(train, learner.paths(learner.given_grid())[0], 0)
    tables = [model.pick(index).coefficients(train.features.names) for index in range(len(theirs))]
    ours = [[*each.intercepts, *each.estimates[:, 0]] for each in tables]
    np.testing.assert_allclose(ours, theirs.loc[:, "intercept":], atol=1e-4)
    assert [each.terms_in_use for each in tables[1:]] == list(theirs.nonzero[1:])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_relative_alpha_of_one_is_where_the_first_feature_enters(classes):
    train = training(*mixed(classes=classes))
    above, below = (fitted(Lasso(relative_alpha=share), train) for share in (1.001, 0.99))
    assert (np.count_nonzero(above.slopes), np.count_nonzero(below.slopes) > 0) == (0, True)


def test_relative_penalties_do_not_depend_on_the_targets_unit():
    X, y = mixed(classes=0)
    learner = Lasso(relative_alpha=[0.3, 0.01], l1_ratio=[0.5, 0])
    small, large = (predictions(learner, training(X, y * unit), rows(X)) for unit in (1, 1e6))
    np.testing.assert_allclose(small, large / 1e6, rtol=1e-4)


def test_an_absolute_alpha_replaces_the_relative_ones():
    grid = Lasso(alpha=[0.1, 1]).grid(shape_of(training(*mixed())))
    assert grid == [{"l1_ratio": 1, "alpha": 1}, {"l1_ratio": 1, "alpha": 0.1}]
