"""Trees against scikit-learn's searches, and forests against scikit-learn-intelex."""

import importlib.util
import math
from functools import partial

import numpy as np
from sklearn import ensemble, tree

import outsample
from benchmarks.harness import Race, against_grid_search, folds_of, timed
from benchmarks.tables import REGRESS, arrays
from outsample.learners.adaboost import AdaBoost
from outsample.learners.cart import CART
from outsample.learners.extra_trees import ExtraTrees
from outsample.learners.forest import Forest

LARGE = ("letter", "california_housing")


def race(learner, estimator, table, tolerance, translate=dict):
    """The tolerances allow for other random draws, and for ties between splits broken otherwise."""
    return against_grid_search(
        learner, estimator, table, "mse" if table in REGRESS else "accuracy", tolerance,
        scaled=False, one_fold=table in LARGE, translate=translate,
    )  # fmt: skip


def peer(module, family, table):
    return getattr(module, family + ("Regressor" if table in REGRESS else "Classifier"))


def cart(table, tolerance):
    _, y = arrays(table)
    impurity = y.var() if table in REGRESS else 1 - np.square(np.bincount(y) / len(y)).sum()

    def translate(setting):
        leaf = setting["min_samples_leaf"]
        return {"ccp_alpha": setting["cp"] * impurity, "min_samples_leaf": leaf}

    estimator = peer(tree, "DecisionTree", table)(random_state=0)
    return race(CART(), estimator, table, tolerance, translate)


def forest(learner, family, table, tolerance):
    return race(learner, peer(ensemble, family, table)(random_state=0), table, tolerance)


def adaboost(table, tolerance):
    def translate(setting):
        rounds = setting["n_estimators"]
        return {"estimator__max_depth": setting["max_depth"], "n_estimators": rounds}

    estimator = ensemble.AdaBoostClassifier(tree.DecisionTreeClassifier(), random_state=0)
    return race(AdaBoost(), estimator, table, tolerance, translate)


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
    family = peer(importlib.import_module("sklearnex.ensemble"), "RandomForest", table)
    model = family(100, max_features="sqrt", n_jobs=1, random_state=0)
    score, theirs = timed(lambda: model.fit(X[train], y[train]).score(X[test], y[test]))
    answers = f"{measure} {grid.scores.item():.3f} against {score:.3f}"
    agrees = abs(grid.scores.item() - score) <= tolerance
    return Race(ours, "scikit-learn-intelex", theirs, answers, agrees)


CASES = {
    "cart, saheart": partial(cart, "saheart", 0.03),
    "cart, letter": partial(cart, "letter", 0.01),
    "forest, saheart": partial(forest, Forest(), "RandomForest", "saheart", 0.03),
    "forest, letter": partial(forest, Forest(), "RandomForest", "letter", 0.01),
    "extra trees, saheart": partial(forest, ExtraTrees(), "ExtraTrees", "saheart", 0.03),
    "extra trees, letter": partial(forest, ExtraTrees(), "ExtraTrees", "letter", 0.01),
    "adaboost, saheart": partial(adaboost, "saheart", 0.04),
    "adaboost, letter": partial(adaboost, "letter", 0.02),
    "one forest, saheart": partial(intelex, "saheart", 0.06),
    "one forest, spam": partial(intelex, "spam", 0.01),
    "one forest, letter": partial(intelex, "letter", 0.01),
    "one forest, california_housing": partial(intelex, "california_housing", 0.015),
}
