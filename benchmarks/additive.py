"""`additive` against InterpretML's explainable boosting machine at its defaults.

Each table is cut to 5,000 rows. Both train on 70% of them, on one thread, and are scored on the
rest by log loss or RMSE. Our time is that of the whole nested study, with its tuning and estimate.
The peer is slow, so it takes the narrowest tables first until its time is spent, and its results
are kept in a file for the next run.
"""

import argparse
import json
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

import outsample
from benchmarks.accuracy import figure, row_losses
from benchmarks.tables import DATA
from outsample.learners import Additive

MOST_ROWS = 5_000
TABLES = DATA / "accuracy"


def listed(use):
    """The tables' names and tasks, the fewest columns × classes first."""
    tables = pd.read_csv(TABLES / "tables.csv").query("use == @use")
    outputs = tables.classes.where(tables.classes > 2, 1)
    order = (tables["columns"] * outputs).sort_values(kind="stable").index
    return dict(tables.loc[order, ["name", "task"]].to_numpy())


def split(name, task):
    frame = pd.read_csv(TABLES / f"{name}.csv.gz")
    frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0)
    if task == "classify":
        frame["target"] = np.unique(frame["target"], return_inverse=True)[1]
    strata = frame["target"] if task == "classify" else None
    return train_test_split(frame, test_size=0.3, random_state=0, stratify=strata)


def scored(model, test, task, seconds):
    predict = model.predict if task == "regress" else model.predict_proba
    losses = row_losses(predict(test.drop(columns="target")), test["target"].to_numpy(), task)
    return {"loss": figure(losses, task), "seconds": seconds}


def theirs(train, test, task):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    kind = ExplainableBoostingRegressor if task == "regress" else ExplainableBoostingClassifier
    start = time.process_time()
    model = kind(n_jobs=1).fit(train.drop(columns="target"), train["target"])
    return scored(model, test, task, time.process_time() - start)


def peer_results(tables, kept, minutes):
    results = json.loads(kept.read_text()) if kept.exists() else {}
    for name, task in tables.items():
        if name not in results and sum(each["seconds"] for each in results.values()) < 60 * minutes:
            results[name] = theirs(*split(name, task), task)
            kept.write_text(json.dumps(results, indent=1))
    return results


def ours(train, test, task):
    start = time.process_time()
    study = outsample.compare(
        train, "target", task=task, learners=[Additive()], threads=1, report=False
    )
    result = scored(study.model, test, task, time.process_time() - start)
    return {**result, "terms": study.model.printout().size}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="a JSON file for the peer's results")
    parser.add_argument("--use", default="judge", choices=["judge", "develop"])
    parser.add_argument("--minutes", type=float, default=4.5, help="the peer starts no table after")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = listed(arguments.use)
    peer = peer_results(tables, arguments.kept, arguments.minutes)
    first = next(iter(tables))
    ours(*split(first, tables[first]), tables[first])  # loads the kernels
    print("| Table | Loss | EBM | Ratio | Terms | Seconds | EBM | Speed |\n|---" + "|--:" * 7 + "|")
    ratios = []
    for name in filter(peer.__contains__, tables):
        we, they = ours(*split(name, tables[name]), tables[name]), peer[name]
        ratios.append((we["loss"] / they["loss"], they["seconds"] / we["seconds"]))
        print(
            f"| {name} | {we['loss']:.4g} | {they['loss']:.4g} | {ratios[-1][0]:.3f} | "
            f"{we['terms']} | {we['seconds']:.1f} | {they['seconds']:.0f} | {ratios[-1][1]:.0f}x |"
        )
    print("Median loss ratio {:.3f}, and speed {:.1f}x.".format(*np.median(ratios, axis=0)))
    print("Too slow for the peer:", ", ".join(name for name in tables if name not in peer))


if __name__ == "__main__":
    main()
