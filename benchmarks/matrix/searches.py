"""scikit-learn's side of the slow rows. Each times a sample of its fits, and scales up."""

from functools import cache

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks import harness
from benchmarks.matrix.encoding import encoder
from benchmarks.matrix.work import Scaled, loss, once
from benchmarks.peers import UNSCALED, is_numeric, peer
from benchmarks.speed.clustering import estimator
from outsample.clustering.request import USUAL_MOST
from outsample.clustering.sweep import METHODS

SAMPLE_SECONDS = 0.3  # a learner's settings are timed, in a random order, until this has passed
TIMED_K = 6


def described(learner):
    return {"name": learner.name, "takes_sparse": learner.takes_sparse}


def folds_of(y):
    return harness.folds_of(np.asarray(y), np.asarray(y))


def view_of(learner, X):
    if learner["takes_sparse"] and "text" in getattr(X, "columns", ["text"]):
        return "sparse"
    return "codes" if learner["name"] in UNSCALED else "dense"


def model_of(name, setting, view, X, y):
    if view != "sparse":
        return peer(name, setting, X, y)
    if name == "naive_bayes":
        return make_pipeline(MultinomialNB(alpha=setting["alpha"]))
    return peer(name, setting, X, y)[-1:]


def pipeline(learner, setting, X, y):
    """From the table's columns to a prediction, unfitted."""
    view = view_of(learner, X)
    model = model_of(learner["name"], setting, view, np.empty((0, X.shape[1])), np.asarray(y))
    return make_pipeline(encoder(X, view), model[-1])


def nested_search(X, y, plan):
    """The least loss that was seen, and the seconds of the same grids on the same splits.

    Columns are encoded once a split for all the settings, which a pipeline would do for each.
    Each learner is refitted for each fold. The last refit, calibration and intervals are spared.
    """
    y = np.asarray(y) if is_numeric(np.asarray(y)) else np.unique(y, return_inverse=True)[1]
    train, test = plan["train"], plan["test"]
    searched, refitted = plan["searched"] / len(train), plan["refitted"] / len(train)
    seconds, losses = [], []

    @cache
    def encoded(view):
        encoding = encoder(X, view)
        run = once(
            lambda: (encoding.fit_transform(X[train], y[train]), encoding.transform(X[test]))
        )
        seconds.append(run.seconds * (searched + refitted))
        return [*map(abs, run.result)] if view == "sparse" else run.result

    def tried(learner, setting):
        view, most = view_of(learner, X), learner["most_rows"]
        (rows, new), known = encoded(view), y[train][:most]
        model = model_of(learner["name"], setting, view, rows[:most], known)
        return once(
            lambda: losses.append(loss(model.fit(rows[:most], known).predict(new), y[test]))
        )

    for learner in plan["learners"]:
        spent, settings = [], learner["grid"]
        for position in np.random.default_rng(0).permutation(len(settings)):
            spent.append(tried(learner, settings[position]).seconds)
            if sum(spent) > SAMPLE_SECONDS:
                break
        seconds.append(np.mean(spent) * (len(settings) * searched + refitted))
    return Scaled(min(losses), sum(seconds))


def grid(X, y, brief):
    """`GridSearchCV` on the first fold, of three of the settings."""
    y, settings = np.asarray(y), brief["settings"]
    pipelines = [pipeline(brief["learner"], setting, X, y) for setting in settings]
    measure = "mse" if is_numeric(y) else "accuracy"
    scores, seconds = harness.grid_search(pipelines, X, y, folds_of(y)[:1], measure)
    return Scaled(scores, seconds / len(settings) * brief["fits"])


def sweep(X, _, brief):
    """The labels of the method and k that we chose, and the seconds of each method for each k.

    Each has its defaults and a silhouette, and as few rows and dimensions as we take.
    """

    def prepare():
        points = encoder(X, labelled=False).fit_transform(X)
        if points.shape[1] > brief["dimensions"]:
            points = PCA(brief["dimensions"], random_state=0).fit_transform(points)
        return points[: brief["rows"]]

    preparing = once(prepare)
    points, fits = preparing.result, (estimator(name, TIMED_K, defaults=True) for name in METHODS)
    fitting = once(lambda: [silhouette_score(points, fit.fit_predict(points)) for fit in fits])
    chosen = brief["k"] > 1 and estimator(brief["method"], brief["k"], defaults=False)
    labels = chosen.fit_predict(points) if chosen is not False else []
    return Scaled(labels, preparing.seconds + fitting.seconds * (USUAL_MOST - 1))
