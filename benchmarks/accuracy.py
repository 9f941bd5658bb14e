"""The default study against FLAML and AutoGluon, at our wall time and at 60 seconds.

Everyone trains on the same 70% of a table and is scored on the rest, by log loss or RMSE. The
peers pin their own versions of NumPy and pandas, so they run under another Python. Their clock
starts after their imports.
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
from benchmarks.accuracy_tables import JUDGING, load

PEERS = "flaml", "autogluon"
LONG_SECONDS = 60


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
    """A peer's loss on each row, and its time. A run that the folder holds is not made again."""
    run = folder / f"{name}-{1000 * seconds:.0f}ms-{threads}.json"
    if not run.exists():
        _run_peer(python, name, folder, task, seconds, threads, run)
    found = json.loads(run.read_text())
    if found is None:
        print(f"{name} gave no model in {seconds:.0f} s", file=sys.stderr)
        return None, None
    predicted = pd.DataFrame(found["predicted"])
    if task == "classify":
        predicted = predicted.reindex(columns=map(str, range(truth.max() + 1)), fill_value=0)
    return row_losses(predicted.to_numpy(), truth, task), found["seconds"]


def _run_peer(python, name, folder, task, seconds, threads, out):
    script = Path(__file__).with_name("automl_peer.py")
    limits = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads)
    )
    arguments = [python, script, name, folder, task, str(seconds), str(threads), out]
    try:
        subprocess.run(
            arguments, capture_output=True, env=os.environ | limits, check=True,
            timeout=2 * seconds + 30,
        )  # fmt: skip
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        out.write_text("null")


def written(name, folder, train_rows=None):
    """Write the training and test rows. Gives the task and the test rows' labels."""
    frame, task = load(name)
    strata = frame["target"] if task == "classify" else None
    sizes = {"train_size": train_rows} if train_rows else {"test_size": 0.3}
    train, test = train_test_split(frame, **sizes, random_state=0, stratify=strata)
    folder.mkdir(parents=True, exist_ok=True)
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    return task, test["target"].to_numpy()


def far_behind(mine, other, task):
    """By more than both 5% and the paired noise of the test rows."""
    noise = 1.96 * (mine - other).std() / np.sqrt(len(mine))
    return bool(figure(mine, task) > 1.05 * figure(other, task) and (mine - other).mean() > noise)


def contest(name, folder, python, threads, efforts, train_rows):
    task, truth = written(name, folder, train_rows)
    record = {"table": name}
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
    for peer in PEERS:
        for label, budget, mine in (peer, seconds, losses), (f"{peer} long", LONG_SECONDS, limited):
            other, took = theirs(python, peer, folder, task, truth, budget, threads)
            if other is not None:
                record[label] = {
                    "loss": figure(other, task),
                    "seconds": took,
                    "far ahead of us": far_behind(mine, other, task),
                }
    return record


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("tables", nargs="*", default=JUDGING)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python with flaml and autogluon")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--efforts", default="standard", help="such as quick,thorough,standard")
    parser.add_argument("--train-rows", type=int, help="leave more test rows, to see small gaps")
    parser.add_argument("--keep", metavar="FOLDER", help="keep the peers' runs, and reuse them")
    arguments = parser.parse_args()
    efforts = sorted(arguments.efforts.split(","), key="standard".__eq__)
    outsample.compare(*datasets.load_wine(return_X_y=True), folds=2, threads=1)  # load the kernels
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.tables:
            folder = Path(arguments.keep or scratch, f"{name}{arguments.train_rows or ''}")
            record = contest(
                name, folder, arguments.peers, arguments.threads, efforts, arguments.train_rows
            )
            print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main()
