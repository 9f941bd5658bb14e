"""The genetic search against `select`, where two of five useful columns tell only as a pair."""

import numpy as np
import pandas as pd

import outsample
from outsample.learners import Logistic

ROWS, COLUMNS = 500, 50


def planted(seed, signal=1.0, rows=ROWS, columns=COLUMNS):
    """A table, and its useful columns. Two correlate at 0.99, and only their difference counts."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    useful = rng.choice(columns, 5, replace=False)
    gap = X[:, useful[1]].copy()
    X[:, useful[1]] = X[:, useful[0]] + 0.07 * gap
    X[:, useful[0]] -= 0.07 * gap
    log_odds = signal * (gap + X[:, useful[2:]].sum(axis=1))
    table = pd.DataFrame(X).add_prefix("x").assign(y=log_odds > rng.logistic(size=rows))
    return table, {f"x{column}" for column in useful}


def study_of(table, search):
    learner = Logistic(select=5, search=search, C=[1, 100])
    return outsample.compare(table, "y", learners=[learner], threads=1, report=False)


def main():
    for search in ("genetic", "univariate"):
        found, aucs = 0, []
        for table, useful in map(planted, range(10)):
            study = study_of(table, search)
            found += set(study.model.printout().features) == useful
            aucs.append(study.estimate["auc"].value)
        print(f"{search}: all five in {found} of 10 seeds, mean AUC {np.mean(aucs):.3f}")
    noise = [study_of(planted(seed, signal=0)[0], "genetic") for seed in range(10)]
    aucs = [study.estimate["auc"] for study in noise]
    print(
        f"noise: mean AUC {np.mean([auc.value for auc in aucs]):.3f}; "
        f"{sum(auc.low <= 0.5 <= auc.high for auc in aucs)} of 10 intervals hold 0.5; "
        f"{sum(study.result.beats_baseline for study in noise)} claim to beat the baseline"
    )


if __name__ == "__main__":
    main()
