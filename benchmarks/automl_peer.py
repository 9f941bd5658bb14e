"""Fit FLAML or AutoGluon and write its predictions. It runs in the peers' own environment.

python automl_peer.py PEER FOLDER TASK SECONDS THREADS OUT
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd


def flaml(train, test, task, seconds, threads):
    from flaml import AutoML

    model, start = AutoML(), time.perf_counter()
    model.fit(
        dataframe=train, label="target", time_budget=seconds, n_jobs=threads, verbose=0, seed=0,
        task="classification" if task == "classify" else "regression",
        metric="log_loss" if task == "classify" else "rmse",
    )  # fmt: skip
    if task == "classify":
        return pd.DataFrame(model.predict_proba(test), columns=model.classes_), start
    return pd.DataFrame({"predicted": model.predict(test)}), start


def autogluon(train, test, task, seconds, threads):
    from autogluon.tabular import TabularPredictor

    kind = "binary" if train["target"].nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        model = TabularPredictor(
            "target", kind if task == "classify" else "regression", path=folder, verbosity=0,
            eval_metric="log_loss" if task == "classify" else "root_mean_squared_error",
        ).fit(train, time_limit=seconds, num_cpus=threads)  # fmt: skip
        if task == "classify":
            return model.predict_proba(test), start
        return pd.DataFrame({"predicted": model.predict(test)}), start


if __name__ == "__main__":
    name, folder, task, seconds, threads, out = sys.argv[1:]
    train, test = (pd.read_csv(Path(folder, f"{part}.csv")) for part in ("train", "test"))
    fit = {"flaml": flaml, "autogluon": autogluon}[name]
    predicted, start = fit(train, test.drop(columns="target"), task, float(seconds), int(threads))
    took = time.perf_counter() - start
    columns = {str(label): column.tolist() for label, column in predicted.items()}
    Path(out).write_text(json.dumps({"seconds": took, "predicted": columns}))
