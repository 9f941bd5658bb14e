"""scikit-learn's side of the slow rows. Each times a sample of its fits, and scales up."""

from functools import cache

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.metrics import silhouette_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading

from benchmarks import harness
from benchmarks.matrix.encoding import encoder
from benchmarks.matrix.work import Scaled, loss, once
from benchmarks.peers import UNSCALED, is_numeric, peer
from benchmarks.speed.clustering import estimator
from outsample.clustering.request import USUAL_MOST
from outsample.clustering.sweep import METHODS

SAMPLE_SECONDS = 0.3  # a learner's settings are timed, in a random order, until this has passed
TIMED_K = 6
NEIGHBOURS, BATCH = 15, 16  # as ours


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
    encoding_seconds = []

    @cache
    def encoded(view):
        encoding = encoder(X, view)
        run = once(
            lambda: (encoding.fit_transform(X[train], y[train]), encoding.transform(X[test]))
        )
        encoding_seconds.append(run.seconds * (plan["searched"] + plan["refitted"]) / len(train))
        return [*map(abs, run.result)] if view == "sparse" else run.result

    def tried(learner, setting):
        view, most = view_of(learner, X), learner["most_rows"]
        (rows, new), known = encoded(view), y[train][:most]
        model = model_of(learner["name"], setting, view, rows[:most], known)
        return once(lambda: loss(model.fit(rows[:most], known).predict(new), y[test]))

    return plus(scaled_up(plan, tried), *encoding_seconds)


def scaled_up(plan, tried):
    """From some of each learner's settings on one split. `tried` gives one's loss and seconds."""
    seconds, losses = 0, []
    for learner in plan["learners"]:
        runs, settings = [], learner["grid"]
        for position in np.random.default_rng(0).permutation(len(settings)):
            runs.append(tried(learner, settings[position]))
            if sum(run.seconds for run in runs) > SAMPLE_SECONDS:
                break
        fits = (len(settings) * plan["searched"] + plan["refitted"]) / len(plan["train"])
        seconds += fits * np.mean([run.seconds for run in runs])
        losses += [run.result for run in runs]
    return Scaled(min(losses), seconds)


def plus(run, *seconds):
    return Scaled(run.result, run.seconds + sum(seconds))


def codes_of(y):
    """With -1 for no label."""
    return (y.rank("dense").cast(int) - 1).fill_null(-1).to_numpy()


def spreading_search(X, y, plan):
    """A held-out row is in no graph, and is predicted from its neighbours."""
    points, y = encoder(X).fit_transform(X), codes_of(y)
    train, test = (np.flatnonzero(y >= 0)[plan[part]] for part in ("train", "test"))
    nodes = np.r_[train, np.flatnonzero(y < 0)]

    def tried(learner, setting):
        model = DummyClassifier()
        if learner["name"] == "propagation":
            model = LabelSpreading(
                "knn", n_neighbors=NEIGHBOURS, alpha=setting["alpha"], max_iter=1000
            )
        return once(lambda: loss(model.fit(points[nodes], y[nodes]).predict(points[test]), y[test]))

    return scaled_up(plan, tried)


def graph_search(table, links, plan):
    """Each column's mean one and two links away, and the training labels of the linked rows."""
    y = codes_of(table["kind"])
    train, test = (np.flatnonzero(y >= 0)[plan[part]] for part in ("train", "test"))
    known = np.full(len(y), -1)
    known[train] = y[train]

    def prepare():
        ends = [links[end].cast(pl.Enum(table["account"])).to_physical() for end in ("from", "to")]
        graph = sparse.csr_array((links["amount"], ends), (len(y), len(y)))
        means, own = normalize(graph + graph.T, "l1"), table.select("^x.*$").to_numpy()
        return graph + graph.T, means, np.c_[own, near := means @ own, means @ near]

    preparing = once(prepare)
    graph, means, X = preparing.result
    labelling = once(lambda: np.c_[X, means @ (known[:, None] == np.arange(y.max() + 1))])
    X = labelling.result

    def predicted(learner, setting):
        if learner["name"] != "propagation":
            return peer(learner["name"], setting, X, y).fit(X[train], y[train]).predict(X[test])
        model = LabelSpreading(lambda *_: graph, alpha=setting["alpha"], max_iter=1000)
        return model.fit(X, known).transduction_[test]

    run = scaled_up(plan, lambda *both: once(lambda: loss(predicted(*both), y[test])))
    return plus(run, preparing.seconds, labelling.seconds * plan["searched"] / len(train))


def encoded_search(encode, things, other_columns, y, plan):
    batches = (things[start : start + BATCH] for start in range(0, len(things), BATCH))
    encoding = once(lambda: np.vstack([*map(encode, batches)]))
    # Only centred, as ours are, and as long as the terms of a text.
    vectors = 4 * normalize(encoding.result - encoding.result.mean(axis=0))
    vectors = pl.DataFrame(vectors, [f"embedding {at}" for at in range(vectors.shape[1])])
    return plus(nested_search(vectors.with_columns(**other_columns), y, plan), encoding.seconds)


def grid(X, y, brief):
    """`GridSearchCV` on the first fold, of three of the settings."""
    y, settings = np.asarray(y), brief["settings"]
    pipelines = [pipeline(brief["learner"], setting, X, y) for setting in settings]
    measure = "mse" if is_numeric(y) else "accuracy"
    scores, seconds = harness.grid_search(pipelines, X, y, folds_of(y)[:1], measure)
    return Scaled(scores, seconds / len(settings) * brief["fits"])


def sweep(X, brief):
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
    chosen = estimator(brief["method"] if brief["k"] > 1 else "kmeans", brief["k"], defaults=False)
    starts = {"n_init": 10} if "n_init" in chosen.get_params() else {}
    labels = chosen.set_params(**starts).fit_predict(points)
    return Scaled(labels, preparing.seconds + fitting.seconds * (USUAL_MOST - 1))
