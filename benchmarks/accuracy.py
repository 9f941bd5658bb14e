"""Run one contender on many tables, and keep its predictions for `benchmarks.accuracy_summary`.

Everyone trains on the same 70% of a table, on one thread, and is scored on the rest, by log loss
or RMSE. A run that the folder already holds is not made again.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks import accuracy_run
from benchmarks.accuracy_tables import load, named

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def row_losses(predicted, truth, task):
    if task == "regress":
        return (predicted.ravel() - truth) ** 2
    return -np.log(predicted[np.arange(len(truth)), truth].clip(1e-6))


def figure(losses, task):
    return float(losses.mean() ** (0.5 if task == "regress" else 1))


def split(name):
    """The training rows, the test rows and the task."""
    frame, task = load(name)
    strata = frame["target"] if task == "classify" else None
    return *train_test_split(frame, test_size=0.3, random_state=0, stratify=strata), task


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the runs are kept")
    parser.add_argument("contender", choices=accuracy_run.CONTENDERS)
    parser.add_argument("tables", nargs="*", default=["judge"], help="names, develop, or more")
    parser.add_argument("--python", default=sys.executable, help="one that has the contender")
    parser.add_argument("--label", help="keep the runs under this name, such as before")
    arguments = parser.parse_args()
    for name in named(arguments.tables):
        folder = arguments.folder / name
        out = folder / f"{arguments.label or arguments.contender}.json"
        if out.exists():
            continue
        train, test, task = split(name)
        if not folder.exists():
            folder.mkdir(parents=True)
            train.to_csv(folder / "train.csv", index=False)
            test.to_csv(folder / "test.csv", index=False)
        # -P, or a module beside the script would hide a library of the same name.
        python = [arguments.python, "-P", accuracy_run.__file__]
        command = [*python, arguments.contender, task, folder, out]
        ran = subprocess.run(command, env=os.environ | dict.fromkeys(THREADS, "1"), check=False)
        print(name, "failed" if ran.returncode else "done", flush=True)


if __name__ == "__main__":
    main()
