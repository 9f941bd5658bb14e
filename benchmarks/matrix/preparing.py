"""`INPUT`: write its files into the working folder and, for a table, both sides' saved models."""

import json
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import outsample
from benchmarks.matrix import peers, searches, tables
from benchmarks.matrix.jobs import JOBS, LEVEL
from benchmarks.matrix.recipes import RECIPES, Table
from benchmarks.matrix.work import read
from benchmarks.peers import MODELS
from outsample.learners.catalogue import learner_class

QUICK = {"effort": "quick", "threads": 1}


def pickled(name, value):
    Path(name).write_bytes(pickle.dumps(value))


def saved_models(recipe):
    """Our study of one learner, and the pipeline of the setting that it chose."""
    learner = learner_class(recipe.learner)().with_values(transform=[None])
    X, y = read("table")
    options = {"positive": max(y) if recipe.classes == 2 else None, "report": False, **QUICK}
    study = outsample.compare("table", "label", learners=[learner], out="study", **options)
    pipeline = searches.pipeline(searches.described(learner), study.chosen.settings, X, y)
    pickled("pipeline", pipeline.fit(X, np.asarray(y)))
    pickled("background", pipeline[:-1].transform(X[: len(study.model.background)]))
    return pipeline


def conformalised(pipeline, classes):
    from mapie.classification import SplitConformalClassifier
    from mapie.regression import SplitConformalRegressor

    X, y = read("spare")
    family = SplitConformalClassifier if classes else SplitConformalRegressor
    return family(pipeline[-1], LEVEL).conformalize(pipeline[:-1].transform(X), np.asarray(y))


def with_a_peer(effort):
    entered = outsample.preview("table", "label", effort=effort).learners
    return ",".join(each.name for each in entered if each.name in MODELS)


def table_files(name, recipe):
    """The words of the commands that depend on the table."""
    if recipe.sparse_columns:
        pickled("width", recipe.sparse_columns)
    pipeline, (X, y) = saved_models(recipe), read("new")
    pl.DataFrame(peers.outputs(pipeline, X)).with_columns(label=y).write_csv("scored")
    if name in JOBS["monitor"].inputs:
        X.with_columns(x0=pl.col("x0") * 2.54).write_csv("unlabelled")
    if name in JOBS["level"].inputs:
        pickled("conformal", conformalised(pipeline, recipe.classes))
    scores = {
        0: ["--predicted", "predicted"],
        2: ["--score", "probability_class 01", "--positive", "class 01"],
    }
    return {
        "QUICK": [with_a_peer("quick")],
        "STANDARD": [with_a_peer("standard")] if name in JOBS["standard"].inputs else None,
        "SCORES": scores.get(recipe.classes, ["--score", "probability_*"]),
    }


def main(name):
    warnings.simplefilter("ignore")
    tables.write(recipe := RECIPES[name])
    words = table_files(name, recipe) if isinstance(recipe, Table) else {}
    Path("words.json").write_text(json.dumps(words))


if __name__ == "__main__":
    main(sys.argv[1])
