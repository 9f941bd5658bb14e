"""How often the 95% interval holds the saved model's true performance.

Each repeat draws a table, runs `outsample.compare` on it, and scores the saved model on 10,000
fresh rows. Run it as `python -m benchmarks.coverage`.
"""

import argparse
import sys
import warnings
import zlib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

import outsample
from benchmarks.worlds import WIDE_NOISE, WORLDS
from outsample.measures.predictions import Predictions
from outsample.tasks.measures import measures_for

CHEAP = {
    "classify": ["lda", "knn", "cart", "blend"],
    "regress": ["ridge", "knn", "cart", "blend"],
}
QUICK = ("weak", "non-linear")
HEADLINE = ("accuracy", "auc", "log_loss", "mse", "mae")
PARTS = ("cheap", "quick", "noise")


class Trial(NamedTuple):
    value: float
    low: float
    high: float
    truth: float

    @property
    def covers(self):
        return self.low <= self.truth <= self.high


def trials_of(study, truths):
    """A trial for each measure that has an interval, and a true value among `truths`."""
    return {
        name: Trial(estimate.value, estimate.low, estimate.high, truths[name])
        for name, estimate in study.estimate.items()
        if estimate.low is not None and truths.get(name) is not None and np.isfinite(truths[name])
    }


def trials_on(study, rows):
    """The same, where these rows give the truth."""
    return trials_of(study, {name: each.value for name, each in study.test(rows).estimate.items()})


def draws(name, seed, repeat):
    random = np.random.default_rng([seed, zlib.crc32(name.encode()), repeat])
    return WORLDS[name].table(random), WORLDS[name].fresh(random)


def task_of(y):
    return "regress" if y.dtype.kind == "f" else "classify"


def true_scores(model, X, y):
    if task_of(y) == "regress":
        rows = Predictions(y, model.predict(X))
    else:
        scores = model.predict_proba(X)
        predicted = model.ensemble.decision.apply(scores)
        rows = Predictions(
            y, predicted, scores, classes=scores.shape[1], positive=model.target.positive
        )
    return {measure.name: measure.value(rows) for measure in measures_for(rows)}


def ours(name, seed, repeat, cheap=True, **options):
    (X, y), fresh = draws(name, seed, repeat)
    if cheap:
        options["learners"] = CHEAP[task_of(y)]
    study = outsample.compare(
        X, target=y, seed=repeat, threads=1, report=False, **WORLDS[name].roles, **options
    )
    return trials_of(study, true_scores(study.model, *fresh))


def best_score(name, seed, repeat):
    """`GridSearchCV.best_score_`, give or take a t-interval over its folds, on like learners."""
    from sklearn import linear_model, model_selection, neighbors, pipeline, preprocessing, tree

    (X, y), fresh = draws(name, seed, repeat)
    numeric = task_of(y) == "regress"
    line = linear_model.Ridge() if numeric else linear_model.LogisticRegression()
    near = neighbors.KNeighborsRegressor() if numeric else neighbors.KNeighborsClassifier()
    cart = tree.DecisionTreeRegressor if numeric else tree.DecisionTreeClassifier
    grids = [
        {"model": [line], "model__alpha" if numeric else "model__C": np.logspace(-3, 2, 6)},
        {"model": [near], "model__n_neighbors": [1, 3, 7, 15, 31]},
        {"model": [cart(random_state=0)], "model__max_depth": [1, 2, 4, 8]},
    ]
    roles, folds = WORLDS[name].roles, 5
    if roles:
        folds = (
            model_selection.GroupKFold() if "group" in roles else model_selection.TimeSeriesSplit()
        )
    steps = pipeline.Pipeline([("scale", preprocessing.StandardScaler()), ("model", line)])
    scoring = "neg_mean_squared_error" if numeric else "accuracy"
    search = model_selection.GridSearchCV(steps, grids, scoring=scoring, cv=folds)
    search.fit(X, y, groups=roles.get("group"))
    value = abs(search.best_score_)
    margin = 2.776 * search.cv_results_["std_test_score"][search.best_index_] / 2  # t(4) × s / √5
    trial = Trial(value, value - margin, value + margin, abs(search.score(*fresh)))
    return {"mse" if numeric else "accuracy": trial}


def on_noise(seed, repeat):
    X, y = WIDE_NOISE.table(np.random.default_rng([seed, repeat]))
    study = outsample.compare(X, target=y, effort="quick", seed=repeat, threads=1, report=False)
    return study.estimate["auc"].value, study.beats_baseline


def by_measure(repeats):
    trials = defaultdict(list)
    for repeat in repeats:
        for measure, trial in repeat.items():
            trials[measure].append(trial)
    return trials


def coverage(trials):
    return np.mean([trial.covers for trial in trials])


def width(trials):
    return np.mean([trial.high - trial.low for trial in trials])


def p_below(trials, level):
    """The one-sided p-value against a coverage of `level`."""
    covered = sum(trial.covers for trial in trials)
    return binomtest(covered, len(trials), level, alternative="less").pvalue


def falls_short(trials):
    """Significantly below 93%, at the 5% level."""
    return p_below(trials, 0.93) < 0.05


def cells(trials):
    if not trials:
        return " | | "
    bias = np.mean([trial.value - trial.truth for trial in trials])
    return f"{coverage(trials):.1%} | {width(trials):.3f} | {bias:+.3f}"


def print_settings(found, holdouts, peers):
    print("| Setting | Rows | Measure | Covered | Width | Bias | 60/20/20 covered | Width | Bias "
          "| `best_score_` covered | Width | Bias |\n|---|--:|---|" + "--:|" * 9)  # fmt: skip
    for name, trials in found.items():
        for measure in filter(trials.get, HEADLINE):
            columns = (each.get(name, {}).get(measure) for each in (found, holdouts, peers))
            mark = " (short)" * bool(falls_short(trials[measure]))
            start = f"| {name} | {WORLDS[name].rows} | {measure}{mark}"
            print(start, *map(cells, columns), sep=" | ", end=" |\n")


def print_measures(found):
    print("\n| Measure | Covered | Worst setting | Covered there |\n|---|--:|---|--:|")
    for measure in dict.fromkeys(measure for trials in found.values() for measure in trials):
        each = {name: trials[measure] for name, trials in found.items() if measure in trials}
        worst = min(each, key=lambda name: coverage(each[name]))
        overall = coverage([trial for trials in each.values() for trial in trials])
        print(f"| {measure} | {overall:.1%} | {worst} | {coverage(each[worst]):.1%} |")


def verdict(found, holdouts):
    """Print the summary, and say whether it passes. Drift is reported, but may fall short."""
    headline = {(name, m): found[name][m] for name in found for m in HEADLINE if m in found[name]}
    overall = coverage([trial for trials in headline.values() for trial in trials])
    short = [key for key, trials in headline.items() if falls_short(trials)]
    print(f"\nCovered overall: {overall:.1%}. Significantly below 93%: {short or 'none'}.")
    ratios = [
        width(trials) / width(holdouts[name][measure])
        for (name, measure), trials in headline.items()
        if measure in holdouts.get(name, ())
    ]
    if ratios:
        print(f"Width as a share of a 60/20/20 split's, on average: {np.mean(ratios):.0%}.")
    narrower = not ratios or np.mean(ratios) < 1
    return overall >= 0.94 and narrower and all(name == "drift" for name, _ in short)


def simulate(pool, trial, names, seed, repeats):
    found = {}
    for name in names:
        found[name] = by_measure(pool.map(partial(trial, name, seed), range(repeats)))
        print(f"{name}: {repeats} repeats done", file=sys.stderr)
    return found


def cheap_part(pool, asked):
    print(f"\n{asked.repeats} repeats with {', '.join(CHEAP['classify'])} (ridge for numbers); "
          f"the first {asked.holdout_repeats} also as a 60/20/20 split, and the first "
          f"{asked.peer_repeats} in scikit-learn.\n")  # fmt: skip
    run = partial(simulate, pool, names=asked.settings, seed=asked.seed)
    found = run(partial(ours, effort=asked.effort), repeats=asked.repeats)
    holdouts = run(
        partial(ours, effort=asked.effort, resample="holdout"), repeats=asked.holdout_repeats
    )
    print_settings(found, holdouts, run(best_score, repeats=asked.peer_repeats))
    print_measures(found)
    return verdict(found, holdouts)


def quick_part(pool, asked):
    print(f"\n{asked.quick_repeats} repeats with the default learners at quick effort.\n")
    found = simulate(
        pool, partial(ours, cheap=False, effort="quick"), QUICK, asked.seed, asked.quick_repeats
    )
    print_settings(found, {}, {})
    return verdict(found, {})


def noise_part(pool, asked):
    results = pool.map(partial(on_noise, asked.seed), range(asked.quick_repeats))
    auc, claims = np.mean(list(results), axis=0)
    print(f"\nPure noise, 120 × 50, {asked.quick_repeats} seeds at quick effort: the mean AUC is "
          f"{auc:.3f}, and {claims:.0%} of the studies claim to beat the baseline.")  # fmt: skip
    return abs(auc - 0.5) <= 0.02 and claims <= 0.05


def prepare_worker():
    warnings.simplefilter("ignore")  # scikit-learn warns about convergence
    threadpool_limits(1)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--settings", nargs="+", choices=list(WORLDS), default=list(WORLDS))
    parser.add_argument("--repeats", type=int, default=400)
    parser.add_argument("--holdout-repeats", type=int, default=50)
    parser.add_argument("--peer-repeats", type=int, default=20)
    parser.add_argument("--quick-repeats", type=int, default=100)
    parser.add_argument("--effort", default="quick", help="the size of the cheap learners' grids")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=1)
    asked = parser.parse_args()
    parts = {"cheap": cheap_part, "quick": quick_part, "noise": noise_part}
    with ProcessPoolExecutor(asked.processes, get_context("spawn"), prepare_worker) as pool:
        passed = [parts[part](pool, asked) for part in asked.parts]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
