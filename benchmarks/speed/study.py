"""A whole nested study against nested `GridSearchCV`, with the same learners, grids and folds.

Both choose on accuracy or squared error. The peer needs 25 searches of one split each: four for
every outer fold and five to choose. It runs the first outer fold's, or on a large table one of
those, and its time is scaled up. It is spared the refits, calibration, intervals and curves.
"""

from functools import partial

import numpy as np

import outsample
from benchmarks.harness import SCORERS, Race, folds_of, grid_search, timed
from benchmarks.peers import MODELS, is_numeric, peer
from benchmarks.tables import arrays

SEARCHES = 25
NINE = ["baseline", "knn", "naive_bayes", "lda", "logistic", "ridge", "cart", "forest", "boosting"]


def nested_race(X, y, learners=None, inner_folds=4, effort="standard"):
    """With no `learners`, those of the default study that scikit-learn has too."""
    measure = "mse" if is_numeric(y) else "accuracy"
    fold = np.empty(len(y), int)
    for number, (_, test) in enumerate(folds_of(X, y)):
        fold[test] = number
    options = {
        "task": "regress" if is_numeric(y) else "classify", "measure": measure, "fold": fold,
        "effort": effort, "threads": 1, "report": False,
    }  # fmt: skip
    entered = outsample.preview(X, y, learners=learners, **options).learners
    names = [each.name for each in entered if each.name in MODELS]
    lineup = outsample.preview(X, y, learners=names, **options).learners
    assert not any(each.schedule.heats or each.schedule.most_rows for each in lineup)
    study, ours = timed(lambda: outsample.compare(X, y, learners=names, **options))

    pipelines = [peer(each.name, setting, X, y) for each in lineup for setting in each.grid]
    rows = np.arange(len(y))
    inner = [(rows[(fold != 0) & (fold != j)], rows[fold == j]) for j in range(1, 1 + inner_folds)]
    scores, theirs = grid_search(pipelines, X, y, inner, measure)
    winner = pipelines[scores.argmin() if is_numeric(y) else scores.argmax()]
    their_score = SCORERS[measure](
        winner.fit(X[fold != 0], y[fold != 0]), X[fold == 0], y[fold == 0]
    )
    held_out = study.result.held_out.take(rows[fold == 0])
    errors = held_out.predicted - held_out.truth
    losses = errors**2 if is_numeric(y) else errors == 0
    return Race(
        ours,
        f"nested GridSearchCV ({inner_folds} of {SEARCHES} splits timed)",
        theirs * SEARCHES / inner_folds,
        f"{len(names)} learners, {len(pipelines)} settings; first fold's {measure} "
        f"{losses.mean():.3g} against {their_score:.3g}",
        bool(abs(losses.mean() - their_score) <= 2 * losses.std() / np.sqrt(len(losses))),
    )


def race(table, learners=None, rows=None, inner_folds=4):
    return nested_race(*arrays(table, rows), learners, inner_folds)


CASES = {
    "nine learners, saheart": partial(race, "saheart", NINE),
    "all learners, saheart": partial(race, "saheart"),
    "nine learners, adult_train (20,000 rows)": partial(race, "adult_train", NINE, 20_000, 1),
}
