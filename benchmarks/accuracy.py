"""The default study against FLAML and AutoGluon, at our wall time and at 60 seconds.

Everyone trains on the same 70% of a table and is scored on the rest, by log loss or RMSE. The
peers pin their own versions of NumPy and pandas, so they run under another Python. Their clock
starts after their imports. Defaults are developed on DEVELOPMENT only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split

import outsample
from benchmarks.tables import DATA, REGRESS, TARGETS, path_of
from outsample.data.reading import read_table

DEVELOPMENT = [
    *("saheart", "spam", "german_credit", "vehicle", "abalone", "letter", "california_housing"),
    *("khan_train", "glass", "bike_day", "vowel_train", "biochemists"),
]
JUDGING = [
    *("pima", "sonar", "diabetes", "breast_cancer", "segment-challenge", "soybean"),
    *("fair", "bike_hour", "adult_train", "satellite"),
]
LEAKS = ["instant", "casual", "registered"]
LONG_SECONDS = 60


def load(name):
    """A frame with its target under "target", and its task. Classes are numbered."""
    if name in TARGETS:
        frame = pd.read_csv(path_of(name)).drop(columns=LEAKS, errors="ignore")
        frame, numeric = frame.rename(columns={TARGETS[name]: "target"}), name in REGRESS
    elif name == "fair":
        from statsmodels.datasets import fair

        frame, numeric = fair.load_pandas().data.rename(columns={"affairs": "target"}), True
    elif hasattr(datasets, f"load_{name}"):
        frame, numeric = getattr(datasets, f"load_{name}")(as_frame=True).frame, name == "diabetes"
    else:
        table = read_table(DATA / "arff" / f"{name}.arff")
        columns = {
            c.name: pd.Categorical.from_codes(values, c.levels)
            if values.dtype.kind == "i"
            else values
            for c, values in zip(table.columns, table.values, strict=True)
        }
        frame, numeric = pd.DataFrame(columns).rename(columns={"class": "target"}), False
    if not numeric:
        frame["target"] = np.unique(frame["target"], return_inverse=True)[1]
    return frame, "regress" if numeric else "classify"


def row_losses(predicted, truth, task):
    if task == "regress":
        return (predicted.ravel() - truth) ** 2
    return -np.log(predicted[np.arange(len(truth)), truth].clip(1e-6))


def figure(losses, task):
    return float(losses.mean() ** (0.5 if task == "regress" else 1))


def ours(folder, task, truth, threads, **options):
    start = time.perf_counter()
    study = outsample.compare(
        folder / "train.csv", "target", task=task, threads=threads, report=False, **options
    )
    predict = study.model.predict if task == "regress" else study.model.predict_proba
    losses = row_losses(predict(folder / "test.csv"), truth, task)
    seconds = time.perf_counter() - start
    # The interval is for endless new rows, so the test rows' own noise is allowed for.
    estimate = study.estimate["mse" if task == "regress" else "log_loss"]
    side = estimate.high if losses.mean() > estimate.value else estimate.low
    reach = np.hypot(side - estimate.value, 1.96 * losses.std() / np.sqrt(len(losses)))
    held = bool(abs(losses.mean() - estimate.value) <= reach)
    return losses, {
        "loss": figure(losses, task),
        "seconds": seconds,
        "held": held,
        "estimate": estimate.value ** (0.5 if task == "regress" else 1),
        "chosen": study.chosen.learner,
    }


def theirs(python, name, folder, task, truth, seconds, threads):
    script = Path(__file__).with_name("automl_peer.py")
    limits = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)
    )
    arguments = [python, script, name, folder, task, str(seconds), str(threads)]
    try:
        done = subprocess.run(
            arguments, capture_output=True, text=True, env=os.environ | limits, check=True,
            timeout=2 * seconds + 30,
        )  # fmt: skip
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        print(f"{name} gave no model in {seconds:.0f} s: {type(error).__name__}", file=sys.stderr)
        return None, None
    predicted = pd.read_csv(folder / f"{name}.csv")
    if task == "classify":
        predicted = predicted.reindex(
            columns=[str(c) for c in range(truth.max() + 1)], fill_value=0
        )
    return row_losses(predicted.to_numpy(), truth, task), float(done.stdout.split()[-1])


def contest(name, python, threads, efforts):
    frame, task = load(name)
    strata = frame["target"] if task == "classify" else None
    train, test = train_test_split(frame, test_size=0.3, random_state=0, stratify=strata)
    truth, record = test["target"].to_numpy(), {"table": name}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        train.to_csv(folder / "train.csv", index=False)
        test.to_csv(folder / "test.csv", index=False)
        for effort in efforts:
            losses, record[effort] = ours(folder, task, truth, threads, effort=effort)
        if python is None:
            return record
        seconds, half = record["standard"]["seconds"], LONG_SECONDS / 2
        limited, record["limited"] = (
            (losses, record["standard"])
            if seconds <= half
            else ours(folder, task, truth, threads, time_limit=half)
        )
        for peer in "flaml", "autogluon":
            for label, budget, mine in (
                (peer, seconds, losses),
                (f"{peer} long", LONG_SECONDS, limited),
            ):
                other, took = theirs(python, peer, folder, task, truth, budget, threads)
                if other is not None:
                    noise = 1.96 * (mine - other).std() / np.sqrt(len(mine))
                    behind = (
                        figure(mine, task) > 1.05 * figure(other, task)
                        and (mine - other).mean() > noise
                    )
                    record[label] = {
                        "loss": figure(other, task),
                        "seconds": took,
                        "far ahead of us": bool(behind),
                    }
    return record


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("tables", nargs="*", default=JUDGING)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python with flaml and autogluon")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--efforts", default="standard", help="such as quick,thorough,standard")
    arguments = parser.parse_args()
    efforts = sorted(arguments.efforts.split(","), key="standard".__eq__)
    outsample.compare(*datasets.load_wine(return_X_y=True), folds=2, threads=1)  # load the kernels
    for name in arguments.tables:
        print(json.dumps(contest(name, arguments.peers, arguments.threads, efforts)), flush=True)


if __name__ == "__main__":
    main()
