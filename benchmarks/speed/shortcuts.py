"""Against the peers that have shortcuts of their own: path solvers, and scikit-learn-intelex."""

import importlib.util
import math
from functools import partial

import numpy as np
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

import outsample
from benchmarks.harness import Race, folds_of, timed
from benchmarks.peers import either, largest_alpha
from benchmarks.tables import REGRESS, arrays
from outsample.learners import Forest, Lasso, Logistic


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


def intelex(table, tolerance):
    """One forest of 100 trees, fitted and scored on one fold, so that no work is shared."""
    X, y = arrays(table)
    train, test = fold = folds_of(X, y)[0]
    measure = "r2" if table in REGRESS else "accuracy"
    grid, ours = timed(
        lambda: outsample.cross_validate(
            Forest(n_estimators=100, max_features="sqrt"), X, y, folds=[fold], measure=measure,
            threads=1,
        )
    )  # fmt: skip
    if not importlib.util.find_spec("sklearnex"):
        return Race(ours, "scikit-learn-intelex", math.nan, "the peer is not installed", True)
    family = either(importlib.import_module("sklearnex.ensemble"), "RandomForest", y)
    model = family(100, max_features="sqrt", n_jobs=1, random_state=0)
    score, theirs = timed(lambda: model.fit(X[train], y[train]).score(X[test], y[test]))
    answers = f"{measure} {grid.scores.item():.3f} against {score:.3f}"
    agrees = abs(grid.scores.item() - score) <= tolerance
    return Race(ours, "scikit-learn-intelex", theirs, answers, agrees)


CASES = {
    "lasso path, abalone": partial(against_lasso_cv, "abalone", 500),
    "lasso path, california_housing": partial(against_lasso_cv, "california_housing"),
    "logistic path, saheart": partial(against_logistic_cv, "saheart"),
    "logistic path, adult_train": partial(against_logistic_cv, "adult_train", 20_000),
    "one forest, saheart": partial(intelex, "saheart", 0.06),
    "one forest, spam": partial(intelex, "spam", 0.01),
    "one forest, letter": partial(intelex, "letter", 0.01),
    "one forest, california_housing": partial(intelex, "california_housing", 0.015),
}
