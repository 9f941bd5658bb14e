from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from outsample.errors import CannotFitError
from outsample.kernels.smo import MOST_ROWS, optimise
from outsample.learners import svm
from outsample.learners.margins import model, solvers
from outsample.learners.svm import SVM
from tests.tables import predictions, rows, shape_of, training

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf", "gamma": [0.05, 1.0, "scale"]},
    {"kernel": "poly", "degree": [2, 3], "coef0": [0.0, 1.0]},
]


def table(classes, size=200):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size + 100, 4))
    y = X[:, 0] + np.sin(2 * X[:, 1]) + 0.3 * rng.normal(size=len(X))
    if classes:
        y = np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
    X = StandardScaler().fit(X[:size]).transform(X)
    return X[:size], y[:size], X[size:]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [2, 4])
def test_a_class_scores_its_worst_libsvm_margin(kernel, classes, monkeypatch):
    monkeypatch.setattr(model, "BLOCK", 1)
    X, y, new = table(classes)
    learner = SVM(C=[0.01, 1, 10], **kernel)
    ours = predictions(learner, training(X, y), rows(new)) / model.LOG_ODDS_A_MARGIN
    for setting, scores in zip(learner.given_grid(), ours, strict=True):
        peer = SVC(**setting, tol=1e-5, decision_function_shape="ovo").fit(X, y)
        pairs = peer.decision_function(new).reshape(len(new), -1) * (-1 if classes == 2 else 1)
        margins = np.zeros((len(new), classes, classes))
        margins[:, *np.triu_indices(classes, 1)] = pairs
        worst = (margins - margins.swapaxes(1, 2)).min(axis=2)
        np.testing.assert_allclose(scores, worst, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("kernel", KERNELS)
def test_regression_equals_libsvm_on_the_standardised_target(kernel):
    X, y, new = table(classes=0)
    learner = SVM(C=[0.1, 3], epsilon=[0, 0.3], **kernel)
    ours = predictions(learner, training(X, 1e6 + 500 * y), rows(new))[..., 0]
    for setting, predicted in zip(learner.given_grid(), ours, strict=True):
        theirs = SVR(**setting, tol=1e-5).fit(X, (y - y.mean()) / y.std()).predict(new)
        standardised = ((predicted - 1e6) / 500 - y.mean()) / y.std()
        gaps = np.abs(standardised - theirs)
        assert np.median(gaps) < 0.005
        assert gaps.max() < 0.1  # far from the rows, a cubic magnifies the solver's tolerance


@pytest.mark.parametrize("classes", [2, 0])
def test_whole_weights_act_like_repeated_rows(classes):
    X, y, new = table(classes)
    counts = np.random.default_rng(1).integers(1, 4, len(y))
    weighted = training(X, y, weights=counts.astype(float))
    repeated = training(X.repeat(counts, axis=0), y.repeat(counts))
    np.testing.assert_allclose(
        predictions(SVM(gamma=0.3, C=counts.mean()), weighted, rows(new)),
        predictions(SVM(gamma=0.3, C=1), repeated, rows(new)),
        atol=0.01,
    )


def test_the_solver_reaches_the_optimum_that_a_general_one_finds():
    X, y, _ = table(classes=2, size=25)
    gram, signs = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / 4), 2.0 * y - 1
    lower, upper = np.minimum(2 * signs, 0), np.maximum(2 * signs, 0)
    found, room = np.zeros(25), np.empty((4, 25), np.float32)
    exact = np.empty(len(signs))
    assert optimise(gram.astype(np.float32), signs, lower, upper, 0.0, found, room, exact, 10_000)[
        1
    ]
    best = minimize(
        lambda c: c @ gram @ c / 2 - signs @ c,
        np.zeros(25),
        bounds=list(zip(lower, upper, strict=True)),
        constraints={"type": "eq", "fun": np.sum},
        tol=1e-10,
    )
    np.testing.assert_allclose(found, best.x, atol=0.02)
    assert svm.MOST_EXACT_ROWS <= MOST_ROWS


def test_pausing_for_the_clock_does_not_change_the_solution(monkeypatch):
    X, y, new = table(classes=2)
    whole, looks = predictions(SVM(C=10), training(X, y), rows(new)), []
    monkeypatch.setattr(solvers, "CELLS_A_CALL", 20 * len(X))
    train = training(X, y, checkpoint=lambda: looks.append(1))
    np.testing.assert_allclose(predictions(SVM(C=10), train, rows(new)), whole, atol=0.02)
    assert len(looks) > 5


@pytest.mark.parametrize("classes", [2, 3, 0])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_approximation_is_stated_and_close_to_the_exact_machine(classes, kernel, monkeypatch):
    X, y, new = table(classes, size=600)
    learner, shape = SVM(C=[0.3, 3], kernel=kernel), shape_of(training(X, y))
    exact = predictions(learner, training(X, y), rows(new))
    assert learner.remark(shape) is None
    monkeypatch.setattr(svm, "MOST_EXACT_ROWS", 200)
    monkeypatch.setattr(solvers, "landmark_count", lambda rows: 150)
    approximate = predictions(learner, training(X, y), rows(new))
    assert "Nyström" in learner.remark(shape)
    assert 0 < np.abs(approximate - exact).mean() < 0.08 * exact.std()


def test_a_picked_setting_keeps_only_its_own_support_vectors():
    X, y, _ = table(classes=2)
    learner = SVM(C=[0.01, 10])
    fitted = learner.fit(training(X, y), learner.paths(learner.given_grid())[0], seed=0)
    assert abs(len(fitted.pick(1).points) - len(SVC(C=10).fit(X, y).support_)) <= 2


def test_a_kernel_that_overflows_is_refused():
    X, y, new = table(classes=2)
    with pytest.raises(CannotFitError, match="overflow"):
        predictions(SVM(kernel="poly", degree=10, gamma=1e4), training(X, y), rows(new))


def test_settings_that_a_kernel_ignores_do_not_multiply_the_grid():
    shape = replace(shape_of(training(*table(classes=2)[:2])), effort="standard")
    assert SVM(kernel="linear", C=1).grid(shape) == [{"kernel": "linear", "C": 1}]
    assert SVM(gamma=0.1, C=1).grid(shape) == [{"gamma": 0.1, "C": 1}]


def test_a_warm_start_with_large_coefficients_ends_at_the_optimum():
    rng = np.random.default_rng(0)
    points, signs = rng.normal(size=(2000, 10)), np.repeat([1.0, -1.0], 1000)
    points[:, 0] += signs / 4
    gram = rbf_kernel(points, gamma=0.005).astype(np.float32)
    lower, upper = np.minimum(signs, 0), np.maximum(signs, 0)
    problem, coefficients = (
        solvers.Problem(points, signs, lower, upper, lambda: None),
        np.zeros(2000),
    )
    for strength in 16.0, 64.0:
        solvers._converge(problem, gram, strength, 0.0, coefficients)
    residuals = signs - gram.astype(float) @ coefficients
    gain = residuals[coefficients < 64 * upper].max() - residuals[coefficients > 64 * lower].min()
    assert gain < 3e-3
