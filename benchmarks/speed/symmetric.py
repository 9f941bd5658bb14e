"""Symmetric boosting against CatBoost and ChimeraBoost.

Each is trained on 70% of at most 5,000 rows, and timed from a table in memory to its predictions
for the rest. The peers get our rounds, depth and learning rate. CatBoost keeps its other defaults.
ChimeraBoost runs twice: as plain boosting like ours, and with all its own defaults.
"""

import importlib.util
import math
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.model_selection import train_test_split

from benchmarks.accuracy import figure, row_losses
from benchmarks.harness import Race, timed
from benchmarks.tables import DATA
from outsample.data.features import Features, Names
from outsample.learners import SymmetricBoosting
from outsample.learners.steps import fit_path
from outsample.views.rows import Rows, TrainingSet

TABLES = {
    **dict.fromkeys(["cylinder_bands", "titanic", "sick", "magic", "bank_marketing"], "classify"),
    **dict.fromkeys(["splice", "page_blocks", "mfeat_fourier"], "classify"),
    **dict.fromkeys(["house_prices", "wind", "puma32h", "pol"], "regress"),
}
ROUNDS, DEPTH, RATE = 300, 6, 0.08


@cache
def split(table):
    """The training and test frames. Categories are text, and classes are numbered."""
    frame = pd.read_csv(DATA / "accuracy" / f"{table}.csv.gz")
    frame = frame.sample(min(len(frame), 5000), random_state=0)
    strata = None
    if TABLES[table] == "classify":
        strata = frame["target"] = np.unique(frame["target"], return_inverse=True)[1]
    return train_test_split(frame, test_size=0.3, random_state=0, stratify=strata)


def categories_of(frame):
    return list(frame.drop(columns="target").select_dtypes(exclude="number"))


def loss(table, predicted):
    task = TABLES[table]
    return figure(row_losses(predicted, split(table)[1]["target"].to_numpy(), task), task)


def symmetric(table, **settings):
    train, test = split(table)
    categories, both = categories_of(train), pd.concat([train, test]).drop(columns="target")
    numbers = both.drop(columns=categories)
    coded = [pd.factorize(both[name]) for name in categories]
    features = Features(
        Names(tuple(numbers), tuple(categories), tuple(tuple(levels) for _, levels in coded)),
        np.ascontiguousarray(numbers, float),
        np.array([codes for codes, _ in coded], np.int32).reshape(-1, len(both)).T.copy(),
    )
    target, rows = train["target"].to_numpy(), np.arange(len(both))
    classes = int(target.max()) + 1 if TABLES[table] == "classify" else 0
    training = TrainingSet(
        features.take(rows[: len(train)]), target if classes else target.astype(float), classes
    )
    same = {"n_estimators": ROUNDS, "max_depth": DEPTH, "learning_rate": RATE}
    learner = SymmetricBoosting(**same | settings)
    fitted = fit_path(learner, training, learner.paths(learner.given_grid())[0], seed=0)
    scores = fitted.predict(Rows(features.take(rows[len(train) :])))[0]
    return softmax(scores, axis=1) if classes else scores


def peer_predictions(table, classifier, regressor, **options):
    train, test = split(table)
    categories = categories_of(train)
    X, new = (
        frame.drop(columns="target").fillna(dict.fromkeys(categories, "missing"))
        for frame in (train, test)
    )
    classify = TABLES[table] == "classify"
    model = (classifier if classify else regressor)(thread_count=1, random_state=0, **options)
    model.fit(X, train["target"], cat_features=[X.columns.get_loc(name) for name in categories])
    return model.predict_proba(new) if classify else model.predict(new)


def catboost(table):
    from catboost import CatBoostClassifier, CatBoostRegressor

    return peer_predictions(
        table, CatBoostClassifier, CatBoostRegressor, n_estimators=ROUNDS, depth=DEPTH,
        learning_rate=RATE, verbose=False, allow_writing_files=False,
    )  # fmt: skip


def chimeraboost(table, **options):
    from chimeraboost import ChimeraBoostClassifier, ChimeraBoostRegressor

    return peer_predictions(table, ChimeraBoostClassifier, ChimeraBoostRegressor, **options)


plain_chimeraboost = partial(
    chimeraboost, n_estimators=ROUNDS, depth=DEPTH, learning_rate=RATE, early_stopping=False,
    linear_leaves=False, cross_features=False, cat_combinations=False,
)  # fmt: skip
PEERS = {
    "CatBoost": ("catboost", catboost),
    "ChimeraBoost, same rounds": ("chimeraboost", plain_chimeraboost),
    "ChimeraBoost, its defaults": ("chimeraboost", chimeraboost),
}


@cache
def measured(run, table):
    """The test loss and the seconds. A first run may import and compile, and is not timed."""
    if run is not catboost:
        run(table)
    predicted, seconds = timed(lambda: run(table))
    return loss(table, predicted), seconds


def race(table, peer):
    mine, seconds = measured(symmetric, table)
    module, run = PEERS[peer]
    if not importlib.util.find_spec(module):
        return Race(seconds, peer, math.nan, "the peer is not installed", True)
    importlib.import_module(module)
    other, theirs = measured(run, table)
    return Race(seconds, peer, theirs, f"test loss {mine:.4g} against {other:.4g}", True)


CASES = {f"{table}, {peer}": partial(race, table, peer) for peer in PEERS for table in TABLES}
