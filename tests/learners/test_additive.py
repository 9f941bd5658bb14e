from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.stats import multivariate_normal
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from outsample.kernels.backfitting import sweep
from outsample.learners import Additive
from outsample.learners.curves.fitting import Backfitting
from outsample.learners.curves.terms import curves, pair
from tests.tables import features, fitted, mixed, rows, shape_of, training


def columns_of(model):
    return [tuple(axis.column for axis in term.axes) for term in model.terms[0]]


def increasing(X):
    return replace(X, names=replace(X.names, increasing=("x0",)))


@pytest.mark.parametrize("kind", ["curve", "gaps", "category", "pair", "increasing"])
def test_one_step_is_penalised_least_squares_and_its_evidence_the_marginal_likelihood(kind):
    X, y = mixed(80, 0)
    weights = np.random.default_rng(0).uniform(0.5, 1.5, 80)
    train = training(increasing(X) if kind == "increasing" else X, y, weights=weights)
    each, weights, y = curves(train, 5), train.weights, y - np.average(y, weights=weights)
    term = {"gaps": each[3], "category": each[4], "pair": pair(each[0], each[4])}.get(kind, each[0])
    block = Backfitting(train, y[None], 0)._block([term])
    [state], scores, residuals = block.states, np.zeros(80), weights * y
    state.variances[:] = 0.7, 0.2
    sweep(block.packed, state, weights, True, 2.0, -np.inf, residuals, scores, *block.scratch)

    design = term.on_rows().T
    design -= np.average(design, axis=0, weights=weights)
    prior, root = state.variances[0, term.groups], np.sqrt(2 * weights)
    stacked = np.vstack([design * root[:, None], np.diag(prior**-0.5)])
    aim = np.r_[y * root, np.zeros(len(prior))]
    expected = nnls(stacked, aim)[0] if term.signed else np.linalg.lstsq(stacked, aim)[0]
    np.testing.assert_allclose(scores, design @ expected, atol=1e-3 if term.signed else 1e-9)
    np.testing.assert_allclose(residuals, weights * (y - scores), atol=1e-9)
    if not term.signed:
        noise = np.diag(root**-2.0)
        both = (noise + design * prior @ design.T, noise)
        with_it, without = (multivariate_normal(cov=cov).logpdf(y) for cov in both)
        assert state.evidence[0] == pytest.approx(with_it - without)


def test_it_finds_the_curves_and_the_pair_and_leaves_out_most_noise():
    rng = np.random.default_rng(0)
    X, new = rng.uniform(-2, 2, (2, 1500, 12))

    def truth(X):
        return np.sin(2 * X[:, 0]) + X[:, 1] ** 2 / 2 + X[:, 2] * X[:, 3]

    model = fitted(
        Additive(n_pairs=1, min_evidence=3), training(X, truth(X) + rng.normal(0, 0.3, 1500))
    )
    assert {(0,), (1,)} <= {*columns_of(model)}
    assert sorted(columns_of(model)[-1]) == [2, 3]
    assert model.sizes()[0] <= 5
    assert np.std(model.predict(rows(new))[0, :, 0] - truth(new)) < 0.1


@pytest.mark.parametrize("classes", [2, 3])
def test_with_two_knots_and_many_rows_it_is_logistic_regression(classes):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (4000, 3))
    y = (X @ rng.normal(size=(3, classes)) + rng.gumbel(size=(4000, classes))).argmax(axis=1)
    model = fitted(Additive(n_knots=2, n_pairs=0, min_evidence=None, n_sweeps=30), training(X, y))
    odds = np.exp(model.predict(rows(X))[0])
    expected = LogisticRegression(C=1e6).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), expected, atol=0.02)


def test_an_increasing_curve_is_near_isotonic_regression():
    x = np.repeat(np.arange(20.0), 30)
    y = x / 5 + np.sin(x)
    train = training(increasing(features(x[:, None])), y)
    ours = fitted(Additive(n_knots=20), train).predict(rows(train.features))[0, :, 0]
    np.testing.assert_allclose(ours, IsotonicRegression().fit_transform(x, y), atol=0.05)


def test_it_finds_a_difference_between_two_alike_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 1)) + 0.05 * rng.normal(size=(500, 2))
    y = 20 * (X[:, 0] - X[:, 1])
    model = fitted(Additive(), training(X, y + rng.normal(0, 0.3, 500)))
    assert np.std(model.predict(rows(X))[0, :, 0] - y) < 0.15


def test_max_curves_keeps_the_strongest_and_pairs_only_those():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 8))
    model = fitted(Additive(max_curves=3), training(X, X @ np.arange(8.0) + X[:, 0] * X[:, 7]))
    assert {column for term in columns_of(model) for column in term} == {5, 6, 7}


def test_a_gap_that_training_never_had_adds_what_the_average_row_does():
    x = np.random.default_rng(0).lognormal(size=(300, 1))
    model = fitted(Additive(), training(x, np.log(x[:, 0])))
    assert model.predict(rows(np.array([[np.nan]]))).item() == pytest.approx(np.log(x).mean())


def test_its_grid_is_fuller_when_it_is_asked_for():
    shape = shape_of(training(*mixed()), "standard")
    assert len(Additive().grid(shape)) == 2 < len(Additive().changed(wanted=True).grid(shape))
