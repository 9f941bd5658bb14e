"""`INPUT/JOB...`: time our Python functions, on frames in memory and with the kernels loaded."""

import contextlib
import gc
import json
import os
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl

import outsample
from benchmarks.matrix.encoding import numbers_of
from benchmarks.matrix.jobs import LEVEL
from benchmarks.matrix.searches import described, folds_of
from benchmarks.matrix.work import Work, attempt, best_of_a_few, coverage, keep, loss, read
from outsample.associations.comparing import planned
from outsample.associations.reading import Layout, read_baskets
from outsample.data.options import AS_FOUND
from outsample.kernels.compiling import compiling_seconds
from outsample.learners.catalogue import learner_class


def word(name):
    return json.loads(Path("words.json").read_text())[name]


def at(effort):
    return {"learners": word(effort.upper())[0], "effort": effort, "threads": 1}


def measure_of(y):
    return "mse" if np.asarray(y).dtype.kind == "f" else "accuracy"


def estimated_loss(estimates):
    found = estimates.get("accuracy") or estimates["mse"]
    value = 1 - found.value if "accuracy" in estimates else found.value
    return [value, (found.high - found.low) / 4]


def plan_of(*table, **options):
    plan = outsample.preview(*table, **options)
    assert not any(each.schedule.heats for each in plan.learners), "a race would do less work"
    timed, resampling = plan.resampling.outer_folds[0].inner[0], plan.resampling
    if "links" in options:  # its answer depends greatly on how many labels it has
        timed = resampling.outer_folds[0].outer
    return {
        "train": timed.train,
        "test": timed.test,
        "searched": sum(len(split.train) for each in resampling.inner_splits for split in each),
        "refitted": sum(len(each.outer.train) for each in resampling.outer_folds),
        "learners": [
            described(each.learner)
            | {"grid": [*map(dict, each.grid)], "most_rows": each.schedule.most_rows}
            for each in plan.learners
        ],
    }


@contextlib.contextmanager
def nothing_encoded():
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, OUTSAMPLE_CACHE=empty):
        yield


def studying(*table, **options):
    options = {"effort": "quick", "threads": 1} | options

    def call():
        with nothing_encoded():
            return outsample.compare(*table, report=False, **options)

    return Work(
        call,
        lambda study: estimated_loss(study.estimate),
        brief=lambda _: plan_of(*table, **options),
    )


def compare():
    return studying(*read("table"), **at("quick"))


def standard():
    return studying(*read("table"), **at("standard"))


def unlabelled():
    return studying(pl.read_csv("table"), "label", learners="propagation")


def links():
    table, graph = map(pl.read_csv, ("accounts.csv", "transfers.csv"))
    return studying(table, "kind", links=graph, id="account", learners="logistic,propagation")


def load_encoder(table, **options):
    with nothing_encoded():
        outsample.nearest(table, k=1, threads=1, **options)


def pictures():
    load_encoder({"image": [*map(str, Path("pictures").glob("*/?.jpg"))][:3]})
    return studying("pictures", "folder", learners="logistic")


def embed():
    load_encoder(read("table")[0][:3], embed="text")
    return studying(*read("table"), embed="text", learners="logistic")


def estimator():
    (X, y), (new, truth) = read("table"), read("queries")
    family = outsample.Regressor if measure_of(y) == "mse" else outsample.Classifier
    return Work(
        lambda: family(**at("quick")).fit(X, y).predict(new),
        lambda predicted: loss(predicted, truth),
        brief=lambda _: plan_of(X, y, **at("quick")),
    )


def cross_validate():
    X, y = read("table")
    learner = learner_class("ridge" if measure_of(y) == "mse" else "logistic")()
    options = {"folds": folds_of(y), "measure": measure_of(y), "threads": 1}

    def timed(grid):
        return np.unique(np.linspace(0, len(grid.settings) - 1, 3).round().astype(int))

    return Work(
        lambda: outsample.cross_validate(learner, X, y, **options),
        lambda grid: grid.scores[timed(grid), 0],
        brief=lambda grid: {
            "learner": described(learner),
            "settings": [grid.settings[each] for each in timed(grid)],
            "fits": grid.scores.size,
        },
    )


def predict():
    model, (X, y) = outsample.load("study").model, read("new")
    return Work(lambda: model.predict(X), lambda predicted: loss(predicted, y))


def one_row():
    model, row = outsample.load("study").model, read("few")[0][:1]
    return Work(lambda: model.predict(row))


def level():
    model, (X, y) = outsample.load("study").model, read("new")
    if measure_of(y) == "mse":
        return Work(
            lambda: model.predict_interval(X, LEVEL),
            lambda limits: coverage(
                (limits[:, 0] <= y.to_numpy()) & (y.to_numpy() <= limits[:, 1])
            ),
        )
    return Work(
        lambda: model.predict_set(X, LEVEL),
        lambda sets: coverage(np.array([*map(list.__contains__, sets, y)])),
    )


def reasons():
    model, X = outsample.load("study").model, read("few")[0]
    return Work(
        lambda: model.explain(X, threads=1),
        lambda found: found.values[:, [*map(found.columns.index, numbers_of(X))]].ravel(),
    )


def test():
    study, (X, y) = outsample.load("study"), read("new")
    return Work(lambda: study.test(X, y), lambda tested: estimated_loss(tested.estimate))


def score():
    frame, words = pl.read_csv("scored"), word("SCORES")
    named = {key[2:]: value for key, value in zip(words[::2], words[1::2], strict=True)}
    return Work(
        lambda: outsample.score(frame, "label", **named),
        lambda card: [m.estimate[measure_of(frame["label"])].value for m in card.models.values()],
    )


def monitor():
    study, frame = outsample.load("study"), pl.read_csv("unlabelled")
    return Work(
        lambda: outsample.monitor(study, frame),
        lambda found: [each.changed for each in found.columns if each.name == "x0"],
    )


def export():
    model = outsample.load("study").model
    return Work(
        lambda: outsample.export(model, out="ours.onnx"), lambda made: [made.largest_gap < 1e-3]
    )


def cluster():
    X = read("table")[0]

    def brief(found):
        procedure = found.result.procedure
        chosen = {"method": found.chosen.method, "k": found.chosen.k}
        return chosen | {"dimensions": procedure.dimensions, "rows": procedure.sample_rows}

    return Work(
        lambda: outsample.cluster(X, threads=1),
        lambda found: found.labels[: brief(found)["rows"]] if found.chosen.k > 1 else None,
        brief=brief,
    )


def nearest():
    X, queries = read("table")[0], read("queries")[0]
    if not isinstance(X, pl.DataFrame):  # a matrix would be taken as it is, with no topics
        return Work(
            lambda: outsample.nearest("table", "queries", drop="label", threads=1),
            lambda found: [found[0].mean()],
        )
    return Work(lambda: outsample.nearest(X, queries, threads=1), lambda found: [found[0].mean()])


def load():
    return Work(lambda: outsample.load("study"))


def baskets():
    frame = pl.read_csv("table")

    def brief(found):
        contents, _ = read_baskets(frame, Layout(None, "basket", "item"), AS_FOUND)
        plan, _ = planned(contents, np.random.default_rng(0))
        splits = [s for fold in plan.outer_folds for s in (fold.outer, *fold.inner, *plan.final)]
        return {
            "support": found.result.search.support,
            "train": splits[0].train,
            "test": splits[0].test,
            "training_sets": len({split.train.tobytes() for split in splits}),
        }

    def hit_rate(found):
        estimate = found.recommender.estimate
        return [estimate.value, (estimate.high - estimate.low) / 4]

    return Work(
        lambda: outsample.baskets(frame, "basket", "item", threads=1), hit_rate, brief=brief
    )


def topics():
    X, y = read("table")
    return Work(
        lambda: outsample.topics(X, truth=y, threads=1),
        lambda found: [found.truth.nmi],
        brief=lambda found: {"k": found.chosen.k, "ks": found.evidence["k"].n_unique()},
    )


def sentences():
    X = read("table")[0]
    return Work(
        lambda: outsample.sentences(X, threads=1),
        lambda found: [np.mean([each[-1] == "." for row in found.sentences for each in row])],
    )


def main(cells):
    warnings.simplefilter("ignore")
    # A slow call is not repeated, so it must find the modules and kernels loaded.
    penguins = Path(__file__).parents[2] / "examples" / "penguins.csv"
    outsample.compare(penguins, "sex", effort="quick", threads=1, report=False)
    outsample.cluster(penguins, k=2, threads=1)
    for cell in map(Path, cells):
        with contextlib.chdir(cell.parent), attempt(cell.name, "function"):
            work = globals()[cell.name]()
            gc.collect()
            compiled, run = compiling_seconds(), best_of_a_few(work.call)
            if compiling_seconds() > compiled:
                run = best_of_a_few(work.call)
            said = {"answer": work.answer(run.result), "brief": work.brief(run.result)}
            keep(cell.name, "function", seconds=run.seconds, **said)


if __name__ == "__main__":
    main(sys.argv[1:])
