"""A learner that declares `takes_directions` keeps to them, whatever the rows say."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import lsq_linear, minimize

from outsample.learners import GLM, Lasso, Linear, Logistic, Ridge
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.views.standard import standard
from tests.tables import features, mixed, predictions, rows, shape_of, training

CASES = [
    (name, classes)
    for name in CATALOGUE
    for classes, task in ((2, "classify"), (0, "rank"))
    if not learner_class(name)().unsuited(task, monotone=True)
]


def directed(X, increasing=("x0",), decreasing=("x1", "x3")):
    return replace(X, names=replace(X.names, increasing=increasing, decreasing=decreasing))


def largest_breach(learner, train, grid):
    """The furthest that any setting's score moves against x0, x1 or x3."""
    X, breaches = train.features, []
    for column, sign in ((0, 1), (1, -1), (3, -1)):
        sweep = np.nanquantile(X.numbers[:, column], np.linspace(0, 1, 25))
        moved = X.take(np.repeat(np.arange(30), len(sweep)))
        moved.numbers[:, column] = np.tile(sweep, 30)
        breaches.append((moved, sign))
    test = replace(
        X,
        numbers=np.vstack([moved.numbers for moved, _ in breaches]),
        codes=np.vstack([moved.codes for moved, _ in breaches]),
    )
    scores = predictions(learner, train, rows(test), grid)
    score = scores[..., -1] - (scores[..., 0] if train.classes else 0)
    steps = np.diff(score.reshape(len(grid), 3, 30, 25), axis=-1)
    return -(steps * np.array([sign for _, sign in breaches])[:, None, None]).min()


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_no_score_moves_against_a_column(name, classes):
    learner, (X, _) = learner_class(name)(), mixed(200)
    a, b = X.numbers[:, 0], (X.numbers[:, 1] - 1e4) / 100
    signal = (
        np.sin(3 * a) + a * (X.codes[:, 0] - 0.3) + b * b / 2 + b + np.nan_to_num(X.numbers[:, 3])
    )
    y = (signal > np.median(signal)).astype(int) if classes else np.exp(signal / 4)
    roles = {"queries": None if classes else np.arange(200) % 20}
    train = training(directed(X), y, classes, **roles)
    grid = learner.grid(replace(shape_of(train), monotone=True))
    assert largest_breach(learner, train, grid) <= 1e-9
    if learner.uses_features:
        assert largest_breach(learner, training(X, y, classes, **roles), grid) > 1e-4


@pytest.mark.parametrize("name", ["boosting", "symmetric_boosting"])
def test_trees_reach_the_best_monotone_curve_and_stay_there(name):
    from sklearn.isotonic import IsotonicRegression

    x = np.repeat(np.arange(20.0), 30)
    y = x / 5 + np.sin(x)
    train = training(directed(features(x[:, None]), decreasing=()), y)
    learner = learner_class(name)(n_estimators=1000, learning_rate=0.2)
    ours = predictions(learner, train, rows(train.features))[0, :, 0]
    best = IsotonicRegression().fit_transform(x, y)
    assert np.mean((ours - y) ** 2) < 1.03 * np.mean((best - y) ** 2)


@pytest.fixture
def contrary():
    """x0 and x3 go against their directions, and x0 is correlated with the free x2."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    X[:, 2] += X[:, 0]
    return directed(features(X)), X @ [-0.6, -0.5, 0.4, 0.3] + rng.normal(0, 0.5, 300)


def slopes_and_design(learner, train):
    [path] = learner.paths(learner.given_grid())
    design = np.column_stack([train.encoded(train.shared(standard)), np.ones(len(train))])
    return learner.fit(train, path, 0).slopes[:, 0, 0], design


def test_bounded_least_squares_matches_scipy(contrary):
    slopes, design = slopes_and_design(Linear(), training(*contrary))
    low, high = [0, -np.inf, -np.inf, -np.inf, -np.inf], [np.inf, 0, np.inf, 0, np.inf]
    expected = lsq_linear(design, contrary[1], (low, high), "bvls").x[:4]
    np.testing.assert_allclose(slopes, expected, atol=1e-5)
    assert slopes[0] == slopes[3] == 0


@pytest.mark.parametrize(
    ("learner", "target", "loss"),
    [
        (Ridge(alpha=30), lambda s: s, lambda f, y, b: np.sum((f - y) ** 2) + 30 * b @ b),
        (
            Lasso(alpha=0.05),
            lambda s: s,
            lambda f, y, b: np.mean((f - y) ** 2) / 2 + 0.05 * b @ [1, -1, 1, -1],
        ),
        (
            Logistic(C=0.1),
            lambda s: (s > 0).astype(int),
            lambda f, y, b: np.sum(np.logaddexp(0, f) - y * f) + 5 * b @ b,
        ),
        (GLM(alpha=0), lambda s: np.floor(np.exp(s)), lambda f, y, b: np.mean(np.exp(f) - y * f)),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_bounded_slopes_match_a_general_optimiser(contrary, learner, target, loss):
    y = target(contrary[1])
    slopes, design = slopes_and_design(learner, training(contrary[0], y))
    bounds = [(0, None), (None, 0), (None, None), (None, 0), (None, None)]
    best = minimize(lambda b: loss(design @ b, y, b[:4]), np.zeros(5), bounds=bounds, tol=1e-13)
    np.testing.assert_allclose(slopes, best.x[:4], atol=1e-3)
