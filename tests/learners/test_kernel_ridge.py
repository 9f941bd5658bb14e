import numpy as np
import pytest
from sklearn import kernel_ridge as theirs
from sklearn.gaussian_process.kernels import Matern

from outsample.errors import CannotFitError
from outsample.learners import kernel_ridge
from outsample.learners.kernel_ridge import KernelRidge
from outsample.learners.margins.similarity import Kernel
from outsample.learners.svm import SVM
from outsample.views.standard import softened, standard
from tests.tables import predictions, rows, training


def one_direction(size, columns=8):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, columns))
    return X, np.sin(2 * X[:, 0] - X[:, 1]) + 0.05 * rng.normal(size=size)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_without_a_learned_metric_it_equals_scikit_learn(classes):
    X, y = one_direction(150)
    y = np.digitize(y, [-0.3, 0.3][: classes - 1]) if classes else y
    weights = np.random.default_rng(1).gamma(3, size=100)
    train, test = training(X[:100], y[:100], weights=weights), rows(X[100:])
    ours = predictions(KernelRidge(n_iter=0, gamma=2, alpha=[1, 0.01]), train, test)
    seen, new = (softened(each.encoded(standard(train))) for each in (train, test))
    kernel = Matern(np.sqrt(3 * 2 * seen.var(axis=0).sum()) / 2, nu=1.5)
    targets = 4 * np.eye(classes)[y[:100]] if classes else y[:100, None]
    mean = np.average(targets, axis=0, weights=weights)
    for scores, alpha in zip(ours, [1, 0.01], strict=True):
        peer = theirs.KernelRidge(alpha, kernel="precomputed")
        peer.fit(kernel(seen), targets - mean, train.weights)
        np.testing.assert_allclose(scores, peer.predict(kernel(new, seen)) + mean, atol=1e-6)


@pytest.mark.parametrize("turned", [True, False])
def test_the_metric_comes_from_the_numerical_slopes_of_the_pilot_fit(turned, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "MOST_TURNED", 3 if turned else 2)
    X, y = one_direction(60, columns=3)
    rng = np.random.default_rng(1)
    start = rng.normal(size=(3, 3)) if turned else np.diag([1.0, 0.5, 2.0])
    weights, kernel = rng.gamma(3, size=60), Matern(np.sqrt(3), nu=1.5)
    fitted = np.linalg.solve(
        kernel(X @ start) + np.diag(kernel_ridge.PILOT_ALPHA / weights), y / np.ptp(y)
    )
    slopes = np.column_stack(
        [
            (kernel((X + nudge) @ start, X @ start) - kernel((X - nudge) @ start, X @ start))
            @ fitted
            / 2e-5
            for nudge in 1e-5 * np.eye(3)
        ]
    )
    products = slopes.T * weights @ slopes
    metric = kernel_ridge._learned(start if turned else np.diag(start), X, y[:, None], weights)
    if turned:
        expected = products + np.diag(np.diag(products))
        np.testing.assert_allclose(metric @ metric.T, expected, rtol=1e-4)
    else:
        np.testing.assert_allclose(metric**2, np.diag(products), rtol=1e-4)


def test_learning_the_metric_sees_through_idle_columns():
    X, y = one_direction(900)
    learner = KernelRidge(n_iter=[0, 2], alpha=0.004)
    scores = predictions(learner, training(X[:400], y[:400]), rows(X[400:]))[..., 0]
    plain, learned = ((scores - y[400:]) ** 2).mean(axis=1)
    assert learned < plain / 5


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1.0), (0.0, 1e-100), (0.0, 1e100)])
def test_the_units_of_the_target_do_not_matter(offset, unit):
    X, y = one_direction(80)
    plain, moved = (
        predictions(KernelRidge(), training(X, target), rows(X + 0.1))
        for target in (y, offset + unit * y)
    )
    np.testing.assert_allclose((moved - offset) / unit, plain, atol=1e-4)


def test_copies_of_rows_with_next_to_no_penalty_fail_with_a_reason():
    X, y = one_direction(20)
    train = training(np.tile(X, (5, 1)), np.tile(y, 5))
    with pytest.raises(CannotFitError, match="alpha"):
        predictions(KernelRidge(alpha=1e-300), train, train)


@pytest.mark.parametrize("learner", [KernelRidge(), SVM()], ids=repr)
def test_the_training_side_of_a_kernel_is_made_once(learner, monkeypatch):
    X = np.random.default_rng(0).normal(size=(50, 3))
    fitted = learner.fit(training(X, X[:, 0] ** 2), learner.paths(learner.given_grid())[0], 0)
    fitted.predict(rows(X[:1]))
    sizes, sides = [], Kernel.sides
    monkeypatch.setattr(Kernel, "sides", lambda self, p: sizes.append(len(p)) or sides(self, p))
    fitted.predict(rows(X[:1]))
    assert sizes == [1]
