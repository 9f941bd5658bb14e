"""The linear learners against scikit-learn's search, and against its own shortcuts for a path."""

from functools import partial

import numpy as np
from sklearn import linear_model
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import outsample
from benchmarks.harness import Race, against_grid_search, folds_of, timed
from benchmarks.tables import arrays
from outsample.learners import GLM, LDA, QDA, Lasso, Logistic, Perceptron, Polynomial, Ridge


class Relative(RegressorMixin, BaseEstimator):
    """scikit-learn's lasso, or its GLM of a power, with our rule for alpha."""

    def __init__(self, relative_alpha=1.0, l1_ratio=1.0, power=None):
        self.relative_alpha, self.l1_ratio, self.power = relative_alpha, l1_ratio, power

    def fit(self, X, y):
        if self.power:
            alpha = self.relative_alpha * y.mean() ** (2 - self.power)
            model = linear_model.TweedieRegressor(power=self.power, alpha=alpha, max_iter=1000)
        else:
            model = linear_model.Lasso(self.relative_alpha * largest_alpha(X, y))
        self.model_ = model.fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


def largest_alpha(X, y):
    return np.abs((y - y.mean()) @ X).max() / len(y)


def against_lasso_cv(table, rows=None):
    """The peer is given columns that are already standardised, and we scale each fold."""
    X, y = arrays(table, rows)
    X, folds = StandardScaler().fit_transform(X), folds_of(X, y)
    shares = [
        setting["relative_alpha"] for setting in cross_validate(Lasso(), X, y, "mse").settings
    ]
    alphas = largest_alpha(X, y) * np.array(shares)
    grid, ours = timed(lambda: cross_validate(Lasso(alpha=alphas), X, y, "mse", folds))
    peer, theirs = timed(lambda: linear_model.LassoCV(alphas=alphas, cv=folds).fit(X, y))
    gap = np.abs(grid.scores.mean(axis=1) / peer.mse_path_.mean(axis=1) - 1).max()
    return Race(
        ours, "LassoCV", theirs, f"{len(alphas)} settings, mse within {gap:.2g}", gap < 0.03
    )


def against_logistic_cv(table, rows=None):
    """With the peer's quickest solver, and columns that are already standardised."""
    X, y = arrays(table, rows)
    X, folds = StandardScaler().fit_transform(X), folds_of(X, y)
    grid, ours = timed(lambda: cross_validate(Logistic(), X, y, "accuracy", folds))
    searches = (
        linear_model.LogisticRegressionCV(
            Cs=[setting["C"] for setting in grid.settings], l1_ratios=(0,), cv=folds, solver=solver,
            scoring="accuracy", max_iter=1000, refit=False, use_legacy_attributes=False,
        )
        for solver in ("lbfgs", "newton-cholesky")
    )  # fmt: skip
    peer, theirs = min((timed(partial(s.fit, X, y)) for s in searches), key=lambda race: race[1])
    gap = np.abs(grid.scores.mean(axis=1) - peer.scores_.mean(axis=(0, 1))).max()
    answers = f"{len(grid.settings)} settings, accuracy within {gap:.2g}"
    return Race(ours, f"LogisticRegressionCV ({peer.solver})", theirs, answers, gap < 0.01)


def cross_validate(learner, X, y, measure, folds=5):
    return outsample.cross_validate(learner, X, y, folds=folds, measure=measure, threads=1)


def polynomial_setting(setting):
    return {"powers__degree": setting["degree"], "ridge__alpha": setting["alpha"]}


POLYNOMIAL = Pipeline(
    [
        ("powers", PolynomialFeatures(include_bias=False)),
        ("scale", StandardScaler()),
        ("ridge", linear_model.Ridge()),
    ]
)
PERCEPTRON = linear_model.SGDClassifier(
    "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, tol=None,
    random_state=0,
)  # fmt: skip
LOGISTIC = linear_model.LogisticRegression(max_iter=1000)

SAHEART = {"table": "saheart"}
ADULT = {"table": "adult_train", "rows": 20_000, "one_fold": True}
LETTER = {"table": "letter", "one_fold": True}
ABALONE = {"table": "abalone", "rows": 500}
HOUSING = {"table": "california_housing", "one_fold": True}

SEARCHES = [
    (Logistic(), LOGISTIC, "log_loss", 0.002, [SAHEART, ADULT, LETTER]),
    (Ridge(), linear_model.Ridge(), "mse", 1e-8, [ABALONE, HOUSING]),
    (Lasso(), Relative(), "mse", 0.005, [ABALONE, HOUSING]),
    (GLM(), Relative(), "mse", 0.005, [ABALONE, HOUSING]),
    (Polynomial(), POLYNOMIAL, "mse", 1e-4, [ABALONE, HOUSING]),
    (LDA(), LinearDiscriminantAnalysis("lsqr"), "accuracy", 0.005, [SAHEART, LETTER]),
    (QDA(), QuadraticDiscriminantAnalysis(tol=0), "accuracy", 0.005, [SAHEART, LETTER]),
    (Perceptron(), PERCEPTRON, "accuracy", 0.03, [SAHEART, ADULT]),
]

CASES = {
    f"{learner.name}, {table['table']}": partial(
        against_grid_search, learner, peer, measure=measure, tolerance=tolerance,
        translate=polynomial_setting if peer is POLYNOMIAL else dict, **table,
    )
    for learner, peer, measure, tolerance, tables in SEARCHES
    for table in tables
} | {
    "lasso path, abalone": partial(against_lasso_cv, "abalone", 500),
    "lasso path, california_housing": partial(against_lasso_cv, "california_housing"),
    "logistic path, saheart": partial(against_logistic_cv, "saheart"),
    "logistic path, adult_train": partial(against_logistic_cv, "adult_train", 20_000),
}  # fmt: skip
