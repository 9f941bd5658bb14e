"""Each learner's default grid against `GridSearchCV`, on the same five folds."""

from functools import partial

import numpy as np

import outsample
from benchmarks.harness import Race, folds_of, grid_search, timed
from benchmarks.peers import PLAIN_NETWORK, is_numeric, peer
from benchmarks.tables import arrays
from outsample.learners import KernelRidge, Network

LARGE_ROWS = 2000  # from here the peer runs only the first fold
ROWS = {"abalone": 500, "adult_train": 20_000}
# scikit-learn has nothing that learns the metric, and only a plain network.
LEARNERS = {
    "kernel_ridge": KernelRidge(n_iter=0, alpha=[2.0, 0.3, 0.04, 0.004]),
    "network": Network(
        **PLAIN_NETWORK, hidden_layers=2, hidden_units=64, alpha=[0.1, 0.01],
        learning_rate_init=0.01, max_iter=60, n_networks=3,
    ),
}  # fmt: skip
MEASURES = {"logistic": "log_loss", "boosting": "log_loss"}

# The gap allowed between mean scores, over all settings; for squared error it is relative.
TOLERANCES = {
    # These are exact, but for rows at equal distances and scikit-learn's divisor for a variance.
    "knn": {"saheart": 1e-9, "letter": 2e-3, "california_housing": 1e-6},
    "ridge": {"abalone": 1e-8, "california_housing": 1e-8},
    "polynomial": {"abalone": 1e-4, "california_housing": 1e-4},
    "kernel_ridge": {"abalone": 1e-6, "biochemists": 1e-6},
    "lda": {"saheart": 0.005, "letter": 0.005},
    "qda": {"saheart": 0.005, "letter": 0.005},
    "naive_bayes": {"saheart": 0.005, "letter": 0.001},
    # These stop at a solver's tolerance. With many classes libsvm counts votes, and we do not.
    "logistic": {"saheart": 0.002, "adult_train": 0.002, "letter": 0.002},
    "lasso": {"abalone": 0.005, "california_housing": 0.005},
    "glm": {"abalone": 0.005, "california_housing": 0.005},
    "svm": {"saheart": 0.003, "spam": 0.002, "satellite": 0.02},
    # These draw other random numbers, or break ties between splits otherwise.
    "perceptron": {"saheart": 0.03, "adult_train": 0.03},
    "cart": {"saheart": 0.03, "letter": 0.01},
    "forest": {"saheart": 0.03, "letter": 0.01},
    "extra_trees": {"saheart": 0.03, "letter": 0.01},
    "adaboost": {"saheart": 0.04, "letter": 0.02},
    "boosting": {"saheart": 0.05, "california_housing": 0.15},  # seeds alone differ by 0.06
    "network": {"saheart": 0.03, "spam": 0.02, "letter": 0.04},
}


def race(name, table, tolerance):
    X, y = arrays(table, ROWS.get(table))
    folds, learner = folds_of(X, y), LEARNERS.get(name, name)
    measure = "mse" if is_numeric(y) else MEASURES.get(name, "accuracy")

    def ours(X=X, y=y, folds=folds):
        return outsample.cross_validate(learner, X, y, folds=folds, measure=measure, threads=1)

    ours(X[:300], y[:300], 2)  # load the kernels
    grid, seconds = timed(ours)
    peer_folds = folds[:1] if len(y) >= LARGE_ROWS else folds
    pipelines = [peer(name, setting, X, y) for setting in grid.settings]
    theirs, peer_seconds = grid_search(pipelines, X, y, peer_folds, measure)
    gaps = np.abs(grid.scores[:, : len(peer_folds)].mean(axis=1) - theirs)
    gap = (gaps / theirs if measure == "mse" else gaps).max()
    return Race(
        seconds,
        "GridSearchCV" + (" (one fold × 5)" if peer_folds is not folds else ""),
        peer_seconds * len(folds) / len(peer_folds),
        f"{len(pipelines)} settings, {measure} within {gap:.2g}",
        bool(gap <= tolerance),
    )


CASES = {
    f"{name}, {table}": partial(race, name, table, tolerance)
    for name, tables in TOLERANCES.items()
    for table, tolerance in tables.items()
}
