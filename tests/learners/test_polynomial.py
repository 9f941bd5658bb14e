import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from outsample.errors import CannotFitError
from outsample.learners import Polynomial
from tests.learners.lines.fitting import fitted, table
from tests.tables import features, predictions, rows, shape_of, training


@pytest.mark.parametrize(("width", "degree"), [(1, 6), (3, 1), (3, 4), (12, 2)])
def test_it_matches_a_scikit_learn_pipeline(width, degree):
    X, y, _, test = table(60, width, classes=0)
    ours = predictions(Polynomial(degree=degree, alpha=0.5), training(X, y), rows(test))
    steps = StandardScaler(), PolynomialFeatures(degree, include_bias=False), StandardScaler()
    peer = make_pipeline(*steps, Ridge(0.5)).fit(X, y)
    np.testing.assert_allclose(ours[0, :, 0], peer.predict(test), atol=1e-7)


def test_the_default_degrees_show_underfitting_and_overfitting():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (312, 1))
    y = 3 * x[:, 0] ** 2 + rng.normal(0, 0.3, 312)
    train, learner = training(x[:12], y[:12]), Polynomial(alpha=0)
    scores = predictions(learner, train, rows(x[12:]), learner.grid(shape_of(train, "standard")))
    errors = ((scores[..., 0] - y[12:]) ** 2).mean(axis=1)
    assert errors[0] > 2 * errors[1] < errors[-1]


def test_each_term_is_named_for_what_it_multiplies():
    rng = np.random.default_rng(0)
    X = features(rng.normal(size=(80, 3)), rng.integers(0, 2, (80, 1)))
    z = (X.numbers - X.numbers.mean(axis=0)) / X.numbers.std(axis=0)
    model = fitted(Polynomial(degree=3, alpha=0), training(X, 5 * z[:, 1] ** 2 * z[:, 2]))
    terms = model.coefficients(X.names)
    [strongest] = terms.strongest(1)
    assert terms.terms[strongest] == "z(x1)^2 × z(x2)"
    assert terms.estimates[strongest] == pytest.approx(5)


def test_too_many_terms_are_refused_before_any_is_made():
    X, y, _, _ = table(20, 100, classes=0)
    with pytest.raises(CannotFitError, match="degree 5 would add 96,560,545 columns"):
        fitted(Polynomial(degree=5), training(X, y))
