"""Every command and Python entry point, on seven shapes of table, each beside its peer.

A cell is the peer's processor time divided by ours, with one thread each. A command's peer is a
short script in a new process. No page is drawn, as the peers draw none.
"""

import argparse
import compileall
import os
import pickle
import sys
import tempfile
import warnings
from functools import cached_property
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

import numpy as np
import polars as pl

import outsample
from benchmarks import matrix_peer as script
from benchmarks import matrix_searches as searches
from benchmarks.commands import run
from benchmarks.harness import folds_of
from benchmarks.matrix_searches import timed
from benchmarks.matrix_tables import RECIPES, tables
from outsample.learners.catalogue import learner_class
from outsample.views.rows import Rows

QUICK = {"effort": "quick", "threads": 1}
QUERIES = 1000


class Column:
    """One table, with the files, saved models and slow timings that its cells share."""

    def __init__(self, name, folder):
        self.recipe, self.folder = RECIPES[name], folder
        self.frame, self.new = tables(self.recipe)
        self.queries = self.new.drop("y")[:QUERIES]
        self.table_file, self.new_file = self.file("table", self.frame), self.file("new", self.new)
        self.learner = learner_class(self.recipe.learner)()

    def file(self, name, frame=None):
        path = str(self.folder / f"{name}.csv")
        if frame is not None:
            frame.write_csv(path)
        return path

    @cached_property
    def saved(self):
        """Our study of one learner, and the pickled pipeline of the setting that it chose."""
        ours, theirs = self.folder / "study", self.folder / "pipeline.pickle"
        if not theirs.exists():
            only = {"learners": [self.learner.with_values(transform=[None])], "report": False}
            study = outsample.compare(self.frame, "y", out=ours, **only, **QUICK)
            model = searches.pipeline(self.learner, study.chosen.settings, self.frame)
            model.fit(self.frame.drop("y"), self.frame["y"].to_numpy())
            theirs.write_bytes(pickle.dumps(model))
        return str(ours), str(theirs)

    @cached_property
    def models(self):
        return outsample.load(self.saved[0]), script.load(self.saved[1])

    @cached_property
    def scored(self):
        """The new rows with the peer's predictions, and the keywords that name those."""
        frame = self.new.with_columns(**script.outputs(self.models[1], self.new))
        if not self.recipe.classes:
            return frame, {"predicted": "predicted"}
        return frame, {"score": "probability_" + ("*" if self.recipe.classes > 2 else "class 01")}

    @cached_property
    def search(self):
        return searches.nested_search(self.frame, outsample.preview(self.frame, "y", **QUICK))

    @cached_property
    def clustered(self):
        frame = self.frame.drop("y")
        found, ours = timed(lambda: outsample.cluster(frame, threads=1))
        return ours, searches.sweep(frame, found.result.procedure)

    @cached_property
    def start(self):
        return peer("start", self.table_file).processor_seconds

    @property
    def measure(self):
        return "accuracy" if self.recipe.classes else "mse"

    def close(self, ours, theirs, rows):
        """Whether two models' scores on this many rows differ by no more than chance would."""
        spread = 0.5 if self.recipe.classes else np.sqrt(2) * theirs
        return abs(ours - theirs) <= 3 * spread / np.sqrt(rows)


def peer(*arguments):
    return run(script.__file__, *arguments, program=sys.executable)


def side_by_side(ours, theirs, agrees=None):
    return ours.processor_seconds, theirs.processor_seconds, agrees


# Each row gives our seconds, the peer's, and whether the answers agree (None: none to compare).


def compare_command(c):
    options = ("--effort", "quick", "--threads", 1, "--no-report", "--json")
    with tempfile.TemporaryDirectory() as out:
        ours = run("compare", c.table_file, "--target", "y", "--out", out, *options)
    seconds, measure, best, rows = c.search
    value = ours.json["estimate"][measure]["value"]
    return ours.processor_seconds, c.start + seconds, c.close(value, best, rows)


def compare(c):
    """An estimator's `fit` is a call of `compare`, so one run times both."""
    family = outsample.Classifier if c.recipe.classes else outsample.Regressor
    X, y = c.frame.drop("y"), c.frame["y"].to_numpy()
    predicted, ours = timed(lambda: family(**QUICK).fit(X, y).predict(c.queries))
    seconds, _, best, rows = c.search
    truth = c.new["y"][:QUERIES].to_numpy()
    value = np.mean(predicted == truth if c.recipe.classes else (predicted - truth) ** 2)
    # The two are scored on different rows, so chance moves both.
    return ours, seconds, c.close(value, best, 1 / (1 / rows + 1 / len(truth)))


def cross_validate(c):
    learner = learner_class("logistic" if c.recipe.classes else "ridge")()
    y = c.frame["y"].to_numpy()
    folds, options = folds_of(c.frame, y), {"measure": c.measure, "threads": 1}
    grid, ours = timed(
        lambda: outsample.cross_validate(learner, c.frame, "y", folds=folds, **options)
    )
    members, scores, each = searches.first_fold(learner, grid.settings, c.frame, y, folds[0])
    agrees = c.close(grid.scores[members, 0], scores, len(folds[0][1])).all()
    return ours, each * grid.scores.size, agrees


def predict_command(c):
    ours = run("predict", c.saved[0], c.new_file, "--out", c.file("ours"))
    theirs = peer("predict", c.saved[1], c.new_file, c.file("theirs"))
    written = pl.read_csv(c.file("ours"))["predicted"].to_numpy()
    expected = c.models[0].model.predict(c.new)
    same = (np.array_equal if c.recipe.classes else np.allclose)(written, expected)
    return side_by_side(ours, theirs, same and alike(c))


def predict(c, rows=None):
    (study, model), new = c.models, c.new.drop("y")[:rows]
    return (
        timed(lambda: study.model.predict(new))[1],
        timed(lambda: model.predict(new))[1],
        alike(c),
    )


def alike(c):
    """Before our calibration, which the peer lacks. Only random trees should differ much."""
    ours, theirs = c.models[0].model, c.models[1].predict(c.queries)
    raw = ours.members[0].fitted.predict(Rows(ours.schema.read(c.queries).features()))[0]
    if not c.recipe.classes:
        return np.corrcoef(raw[:, 0], theirs)[0, 1] > 0.9
    return np.mean(ours.classes_[raw.argmax(axis=1)] == theirs) > 0.9


def test_command(c):
    ours = run("test", c.saved[0], c.new_file, "--no-report", "--json")
    theirs = peer("test", c.saved[1], c.new_file)
    value = ours.json["estimate"][c.measure]["value"]
    return side_by_side(ours, theirs, c.close(value, theirs.json[0], len(c.new)))


def test(c):
    tested, ours = timed(lambda: c.models[0].test(c.new))
    values, theirs = timed(lambda: script.test(c.models[1], c.new))
    value = tested.assessment.estimates[c.measure].value
    return ours, theirs, c.close(value, values[0], len(c.new))


def score_command(c):
    frame, named = c.scored
    table, options = c.file("scored", frame), [f"--{key}={name}" for key, name in named.items()]
    positive = ["--positive", "class 01"] * (c.recipe.classes == 2)
    ours, theirs = (
        run("score", table, "--truth", "y", "--json", *options, *positive),
        peer("score", table),
    )
    (model,) = ours.json["models"].values()
    agrees = np.isclose(model["estimate"][c.measure]["value"], theirs.json[0])
    return side_by_side(ours, theirs, agrees)


def score(c):
    frame, named = c.scored
    positive = "class 01" if c.recipe.classes == 2 else None
    card, ours = timed(lambda: outsample.score(frame, "y", positive=positive, **named))
    values, theirs = timed(lambda: script.score(frame))
    (model,) = card.models.values()
    return ours, theirs, np.isclose(model.estimate[c.measure].value, values[0])


def cluster_command(c):
    options = ("--drop", "y", "--threads", 1, "--no-report", "--json")
    ours = run("cluster", c.table_file, "--out", c.folder / "clusters", *options)
    return ours.processor_seconds, c.start + c.clustered[1], None


def cluster(c):
    return *c.clustered, None


def nearest_command(c):
    queries, options = c.file("queries", c.queries), ("--drop", "y", "--threads", 1)
    ours = run("nearest", c.table_file, "--to", queries, "--out", c.file("ours"), *options)
    theirs = peer("nearest", c.table_file, queries, c.file("theirs"))
    mean = pl.read_csv(c.file("ours"))["distance"].mean()
    return side_by_side(ours, theirs, same_distances(c, mean, theirs.json))


def nearest(c):
    found, ours = timed(lambda: outsample.nearest(c.frame, c.queries, drop="y", threads=1))
    mean, theirs = timed(lambda: script.nearest(c.frame, c.queries))
    return ours, theirs, same_distances(c, found[0].mean(), mean)


def same_distances(c, ours, theirs):
    """Topics are approximate on both sides, and the peer gives the rare levels a column."""
    rough = c.recipe.text or max(c.recipe.levels, default=0) > script.MOST_LEVELS
    return np.isclose(ours, theirs, rtol=0.1 if rough else 1e-6)


def inspect_command(c):
    ours, theirs = run("inspect", c.table_file, "--json"), peer("inspect", c.table_file)
    return side_by_side(
        ours, theirs, [each["missing"] for each in ours.json["columns"]] == theirs.json
    )


def show_command(c):
    return side_by_side(run("show", c.saved[0]), peer("show", c.saved[1]))


def load(c):
    ours, theirs = c.saved
    return timed(lambda: outsample.load(ours))[1], timed(lambda: script.load(theirs))[1], None


SEARCH = "the same grids and splits in scikit-learn; some settings on one split timed"
SWEEP = "the same methods in scikit-learn, with no held-out evidence; one k of nine timed"
METRICS = "scikit-learn's metrics, with no intervals"
ROWS = {
    "outsample compare": (compare_command, SEARCH),
    "compare(), Classifier, Regressor": (compare, "the same"),
    "cross_validate()": (
        cross_validate,
        "GridSearchCV, logistic or ridge; 3 settings of one fold timed",
    ),
    "outsample predict": (predict_command, "Polars and a pickled pipeline of the same model"),
    "model.predict()": (predict, "that pipeline"),
    "model.predict(), one row": (lambda c: predict(c, 1), "that pipeline"),
    "outsample test": (test_command, f"that pipeline and {METRICS}"),
    "study.test()": (test, "the same"),
    "outsample score": (score_command, f"Polars and {METRICS}"),
    "score()": (score, "the same"),
    "outsample cluster": (cluster_command, SWEEP),
    "cluster()": (cluster, "the same"),
    "outsample nearest": (nearest_command, "Polars, scikit-learn's encoders and NearestNeighbors"),
    "nearest()": (nearest, "the same"),
    "outsample inspect": (inspect_command, "Polars: read_csv, describe and n_unique"),
    "outsample show": (show_command, "unpickling the pipeline and printing it"),
    "load()": (load, "unpickling the pipeline, which holds no results and is not compressed"),
}


def warm_up():
    """Load the kernels, so that no cell in this process pays for that."""
    frame = tables(RECIPES["tiny"])[0]
    outsample.compare(frame, "y", report=False, **QUICK)
    outsample.cluster(frame, k=2, threads=1)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.matrix", description=__doc__)
    parser.add_argument("--rows", nargs="+", default=[""], help="those whose name has one of these")
    parser.add_argument("--columns", nargs="+", default=list(RECIPES), choices=list(RECIPES))
    parser.add_argument("--keep", type=Path, help="a folder in which to reuse the saved models")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers warn about convergence
    compileall.compile_dir(outsample.__path__[0], quiet=1)  # as installing does for the peers
    warm_up()
    rows = {name: [] for name in ROWS if any(part in name for part in arguments.rows)}
    with tempfile.TemporaryDirectory() as temporary:
        for table in arguments.columns:
            folder = Path(arguments.keep or temporary, table)
            folder.mkdir(parents=True, exist_ok=True)
            column = Column(table, folder)
            for name, cells in rows.items():
                ours, theirs, agrees = ROWS[name][0](column)
                cells.append(cell(theirs / ours, agrees))
                print(
                    f"{table}, {name}: {ours:.3g} s against {theirs:.3g} s, {cells[-1]}",
                    file=sys.stderr,
                )
    print(
        f"| | {' | '.join(arguments.columns)} | Peer |\n|---|{'--:|' * len(arguments.columns)}---|"
    )
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} | {ROWS[name][1]} |")
    sys.exit(any("disagree" in each for cells in rows.values() for each in cells))


def cell(ratio, agrees):
    words = (
        f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x" if ratio >= 1 else f"**{ratio:.2f}x**"
    )
    return words if agrees is None or agrees else f"{words}, **disagree**"


if __name__ == "__main__":
    main()
