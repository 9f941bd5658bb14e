from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import TweedieRegressor

from outsample.errors import CannotFitError
from outsample.learners import GLM
from tests.learners.lines.fitting import fitted, table
from tests.tables import mixed, predictions, rows, shape_of, training


@pytest.mark.parametrize("power", [1, 1.5, 2])
@pytest.mark.parametrize("shape", [(150, 5), (30, 80)])
def test_it_matches_scikit_learn(shape, power):
    X, signal, weights, test = table(*shape, classes=0)
    y = np.random.default_rng(0).poisson(np.exp(signal / 3)) + float(power == 2)
    alphas = [1.0, 0.03]
    ours = predictions(GLM(power=power, alpha=alphas), training(X, y, weights=weights), rows(test))
    for alpha, predicted in zip(alphas, ours[..., 0], strict=True):
        peer = TweedieRegressor(power=power, alpha=alpha, solver="newton-cholesky", tol=1e-10)
        np.testing.assert_allclose(predicted, peer.fit(X, y, weights).predict(test), rtol=2e-3)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_relative_penalties_do_not_depend_on_the_targets_unit(unit):
    X, y = mixed(classes=0)
    learner = GLM(power=[1, 1.5, 2], relative_alpha=[1, 0.01, 0])
    plain, scaled = (predictions(learner, training(X, target), rows(X)) for target in (y, y * unit))
    np.testing.assert_allclose(scaled / unit, plain, rtol=1e-5)


@pytest.mark.parametrize(("power", "y"), [(1, [-1, 2, 3]), (1.5, [0, 0, 0]), (2, [0, 1, 2])])
def test_a_target_outside_the_family_is_refused_with_the_reason(power, y):
    with pytest.raises(CannotFitError, match="needs a target"):
        fitted(GLM(power=power), training(np.eye(3), np.array(y, float)))


def test_it_enters_by_default_only_where_the_target_suits():
    shape = shape_of(training(*mixed(classes=0)), "standard")
    assert not GLM().by_default(replace(shape, target="any"))
    for target, powers in {"counts": {1}, "non_negative": {1, 1.5}, "positive": {1, 2}}.items():
        suited = replace(shape, target=target)
        assert GLM().by_default(suited)
        assert {setting["power"] for setting in GLM().grid(suited)} == powers


def test_a_far_outlier_gets_a_finite_prediction():
    X = np.arange(10.0)[:, None]
    model = fitted(GLM(alpha=0), training(X, np.exp(X[:, 0])))
    assert np.isfinite(model.predict(rows([[1e9]])).astype(np.float32)).all()
