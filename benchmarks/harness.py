"""Timing us and a peer in one run."""

import time
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold

SCORERS = {
    "accuracy": lambda model, X, y: np.mean(model.predict(X) == y),
    "mse": lambda model, X, y: np.mean((model.predict(X) - y) ** 2),
    "log_loss": "neg_log_loss",
}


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


def timed_once(function, *arguments, **keywords):
    """The result of one call, and its processor seconds."""
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def folds_of(X, y):
    splitter = KFold if y.dtype.kind == "f" else StratifiedKFold
    return list(splitter(5, shuffle=True, random_state=0).split(X, y))


def grid_search(pipelines, X, y, folds, measure):
    """Each pipeline's mean score from one `GridSearchCV`, and the seconds that it took."""
    # The steps go in one by one, as a second pipeline around each would slow the peer.
    search = GridSearchCV(
        pipelines[0], [{"steps": [each.steps]} for each in pipelines], scoring=SCORERS[measure],
        cv=folds, refit=False, error_score="raise",
    )  # fmt: skip
    _, seconds = timed(lambda: search.fit(X, y))
    return np.abs(search.cv_results_["mean_test_score"]), seconds
