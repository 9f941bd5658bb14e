"""scikit-learn's side of the matrix's slow rows. Each times a sample of its fits, and scales up."""

import time
from functools import cache

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.harness import SCORERS, grid_search
from benchmarks.matrix_peer import encoder
from benchmarks.peers import UNSCALED, is_numeric, peer
from benchmarks.speed.clustering import estimator
from outsample.clustering.request import USUAL_MOST
from outsample.clustering.sweep import METHODS

SAMPLE_SECONDS = 0.7  # a learner's settings are timed, in a random order, until this has passed
TIMED_K = 6


def once(work):
    start = time.process_time()
    return work(), time.process_time() - start


def timed(work):
    """The result, and the best of a few runs. Only work of over two seconds is run just once."""
    runs = [once(work)]
    while len(runs) < 5 and sum(spent for _, spent in runs) < (2 if len(runs) == 1 else 0.2):
        runs.append(once(work))
    return min(runs, key=lambda run: run[1])


def view_of(learner, frame):
    if learner.takes_sparse and "text" in frame.columns:
        return "sparse"
    return "codes" if learner.name in UNSCALED else "dense"


def model_of(name, setting, view, X, y):
    if view != "sparse":
        return peer(name, setting, X, y)
    if name == "naive_bayes":
        return make_pipeline(MultinomialNB(alpha=setting["alpha"]))
    return peer(name, setting, X, y)[-1:]


def pipeline(learner, setting, frame):
    """From the table's columns to a prediction, unfitted."""
    view, y = view_of(learner, frame), frame["y"].to_numpy()
    model = model_of(learner.name, setting, view, np.empty((0, frame.width)), y)
    return make_pipeline(encoder(frame, view), model[-1])


def nested_search(frame, plan):
    """The seconds of the same grids on the same splits, and the best score that was seen.

    Columns are encoded once a split for all the settings, which a pipeline would do for each.
    Each learner is refitted for each fold. The last refit, calibration and intervals are spared.
    """
    resampling, y = plan.resampling, plan.dataset.y
    timed = resampling.outer_folds[0].inner[0]
    searched = sum(len(s.train) for splits in resampling.inner_splits for s in splits) / len(
        timed.train
    )
    refitted = sum(len(each.outer.train) for each in resampling.outer_folds) / len(timed.train)
    measure, seconds, scores = "mse" if is_numeric(y) else "accuracy", [], []

    @cache
    def encoded(view):
        def work():
            encoding = encoder(frame, view)
            train = encoding.fit_transform(frame[timed.train], y[timed.train])
            return train, encoding.transform(frame[timed.test])

        (train, test), spent = once(work)
        seconds.append(spent * (searched + refitted))
        return (abs(train), abs(test)) if view == "sparse" else (train, test)

    for planned in plan.learners:
        view = view_of(planned.learner, frame)
        train, test = encoded(view)
        most, spent = planned.schedule.most_rows, []
        train, known = train[:most], y[timed.train][:most]
        for position in np.random.default_rng(0).permutation(len(planned.grid)):
            model = model_of(planned.name, planned.grid[position], view, train, known)
            start = time.process_time()
            scores.append(SCORERS[measure](model.fit(train, known), test, y[timed.test]))
            spent.append(time.process_time() - start)
            if sum(spent) > SAMPLE_SECONDS:
                break
        seconds.append(np.mean(spent) * (len(planned.grid) * searched + refitted))
    return sum(seconds), measure, min(scores) if is_numeric(y) else max(scores), len(timed.test)


def first_fold(learner, settings, frame, y, fold):
    """`GridSearchCV` on one fold, of three settings: their positions, scores and mean seconds."""
    members = np.unique(np.linspace(0, len(settings) - 1, 3).round().astype(int))
    pipelines = [clone(pipeline(learner, settings[position], frame)) for position in members]
    measure = "mse" if is_numeric(y) else "accuracy"
    scores, seconds = grid_search(pipelines, frame, y, [fold], measure)
    return members, scores, seconds / len(members)


def sweep(frame, procedure):
    """The seconds of each method, with its defaults and a silhouette, for each k from 2.

    It gets as few rows and dimensions as we take. Our refits on halves are spared.
    """

    def prepare():
        points = encoder(frame, labelled=False).fit_transform(frame)
        if points.shape[1] > procedure.dimensions:
            points = PCA(procedure.dimensions, random_state=0).fit_transform(points)
        return points[: procedure.sample_rows]

    points, preparing = once(prepare)
    fits = (estimator(method, TIMED_K, defaults=True) for method in METHODS)
    _, fitting = once(lambda: [silhouette_score(points, fit.fit_predict(points)) for fit in fits])
    return preparing + fitting * (USUAL_MOST - 1)
