"""Fit one contender on one thread, and write its predictions and its processor time.

python accuracy_run.py CONTENDER TASK FOLDER OUT

It imports nothing of the benchmarks, so that it can run in a peer's own environment, or on another
checkout of outsample. The clock starts after the imports, and after kernels have been loaded.
"""

import functools
import json
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd

AUTOGLUON_SECONDS = 200
WARMING_ROWS = 300


def processor_seconds():
    return sum(os.times()[:4])  # with those of child processes


def outsample(effort, train, test, task, **options):
    from outsample import compare

    study = compare(train, "target", task=task, effort=effort, threads=1, report=False, **options)
    estimate = study.estimate["mse" if task == "regress" else "log_loss"]
    predict = study.model.predict if task == "regress" else study.model.predict_proba
    interval = [estimate.low, estimate.value, estimate.high]
    return predict(test), {"estimate": interval, "chosen": study.chosen.learner}


def chimeraboost(train, test, task):
    from chimeraboost import ChimeraBoostClassifier, ChimeraBoostRegressor

    kind = ChimeraBoostRegressor if task == "regress" else ChimeraBoostClassifier
    x = train.drop(columns="target")
    kinds = pd.concat([x, test]).dtypes  # a column may be empty in the training rows
    words = [at for at, kind in enumerate(kinds) if not pd.api.types.is_numeric_dtype(kind)]
    model = kind(quality=5, thread_count=1, random_state=0)
    model.fit(x, train["target"], cat_features=words or None)
    return (model.predict if task == "regress" else model.predict_proba)(test), {}


def autogluon(train, test, task):
    from autogluon.tabular import TabularPredictor

    kind = "binary" if train["target"].nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(
            "target", kind if task == "classify" else "regression", path=folder, verbosity=0,
            eval_metric="log_loss" if task == "classify" else "root_mean_squared_error",
        ).fit(train, presets="best_v150", time_limit=AUTOGLUON_SECONDS, num_cpus=1)  # fmt: skip
        predict = model.predict if task == "regress" else model.predict_proba
        return predict(test).to_numpy(), {"models": model.model_names()}


CONTENDERS = {
    **{
        effort: functools.partial(outsample, effort) for effort in ("quick", "standard", "thorough")
    },
    "chimeraboost": chimeraboost,
    "autogluon": autogluon,
}


def main(name, task, folder, out):
    train, test = (pd.read_csv(Path(folder, f"{part}.csv")) for part in ("train", "test"))
    test = test.drop(columns="target")
    if name == "autogluon":
        import autogluon.tabular  # noqa: F401
    elif name == "chimeraboost":
        from chimeraboost import warmup

        warmup()
    else:
        few = train.head(WARMING_ROWS)
        few = few.groupby("target").filter(lambda rows: task == "regress" or len(rows) > 4)
        outsample("standard", few, test.head(), task, folds=2)
    start = processor_seconds()
    predicted, more = CONTENDERS[name](train, test, task)
    seconds = processor_seconds() - start
    Path(out).write_text(json.dumps({"seconds": seconds, "predicted": predicted.tolist(), **more}))


if __name__ == "__main__":
    main(*sys.argv[1:])
