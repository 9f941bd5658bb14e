"""Timing us and a peer in one run."""

import time
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import outsample
from benchmarks.tables import arrays

SCORERS = {"accuracy": "accuracy", "log_loss": "neg_log_loss", "mse": "neg_mean_squared_error"}


@dataclass(frozen=True)
class Race:
    ours: float
    peer: str
    theirs: float
    answers: str  # how closely they agree, in words
    agrees: bool

    def row(self, name):
        answers = self.answers if self.agrees else f"**disagree**: {self.answers}"
        times = f"{self.ours:.3g} | {self.peer} | {self.theirs:.3g}"
        return f"| {name} | {times} | {self.theirs / self.ours:.1f}x | {answers} |"


def timed(run, clock=time.process_time):
    """The result and its seconds: the best of up to five runs, or one run if that is slow.

    Processor time suits work on one thread. Pass `time.perf_counter` for more, or for a command.
    """
    seconds = []
    while len(seconds) < 5 and sum(seconds) < 1.5:
        start = clock()
        result = run()
        seconds.append(clock() - start)
    return result, min(seconds)


def folds_of(X, y):
    splitter = KFold if y.dtype.kind == "f" else StratifiedKFold
    return list(splitter(5, shuffle=True, random_state=0).split(X, y))


def against_grid_search(
    learner, estimator, table, measure, tolerance, *, rows=None, scaled=True, one_fold=False,
    translate=dict,
):  # fmt: skip
    """Our default grid against `GridSearchCV` on the same grid and five folds, on one thread.

    `translate` turns one of our settings into the peer's. With `one_fold`, the peer runs only the
    first fold and its time is multiplied by five. `tolerance` bounds the gap between mean scores
    over all settings; for squared error it is relative.
    """
    X, y = arrays(table, rows)
    folds = folds_of(X, y)

    def ours(X=X, y=y, folds=folds):
        return outsample.cross_validate(learner, X, y, folds=folds, measure=measure, threads=1)

    ours(X[:300], y[:300], 2)  # load the kernels
    grid, our_seconds = timed(ours)
    peer_folds = folds[:1] if one_fold else folds
    steps = [("scale", StandardScaler())] * scaled + [("model", estimator)]
    candidates = [
        {f"model__{name}": [value] for name, value in translate(setting).items()}
        for setting in grid.settings
    ]
    search = GridSearchCV(
        Pipeline(steps), candidates, scoring=SCORERS[measure], cv=peer_folds, refit=False,
        error_score="raise",
    )  # fmt: skip
    _, peer_seconds = timed(lambda: search.fit(X, y))
    theirs = np.abs(search.cv_results_["mean_test_score"])
    gaps = np.abs(grid.scores[:, : len(peer_folds)].mean(axis=1) - theirs)
    gap = (gaps / theirs if measure == "mse" else gaps).max()
    return Race(
        our_seconds,
        "GridSearchCV" + (" (one fold × 5)" if one_fold else ""),
        peer_seconds * len(folds) / len(peer_folds),
        f"{len(candidates)} settings, {measure} within {gap:.2g}",
        bool(gap <= tolerance),
    )
