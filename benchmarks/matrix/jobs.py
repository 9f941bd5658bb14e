"""The rows of the matrix. Each names a function in `ours` and in `peers`."""

import math
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.matrix.recipes import TABLES

LEVEL = 0.9


def within_chance(ours, theirs):
    """Each is a mean and its standard error."""
    return abs(ours[0] - theirs[0]) <= 3 * math.hypot(ours[1], theirs[1])


def both_cover(*answers):
    """Either may cover more: our sets are never empty, and MAPIE's keep every class that ties."""
    return all(share + 3 * error >= LEVEL for share, error in answers)


def within(share):
    return lambda ours, theirs: all(
        math.isclose(*pair, rel_tol=share) for pair in zip(ours, theirs, strict=True)
    )


def correlated(ours, theirs):
    return statistics.correlation(ours, theirs) > 0.8


def same_partition(ours, theirs):
    """Nine rows in ten are in the peer's cluster that most of their own cluster is in."""
    commonest = dict(
        reversed([pair for pair, _ in Counter(zip(ours, theirs, strict=True)).most_common()])
    )
    return sum(commonest[a] == b for a, b in zip(ours, theirs, strict=True)) >= 0.9 * len(ours)


@dataclass(frozen=True)
class Job:
    command: str | None  # its title, and then its arguments
    arguments: str | None
    function: str | None
    inputs: tuple[str, ...]
    peer: str
    agree: Callable | None = within_chance
    spared: str | None = None  # what the peer does not do


ALL = tuple(TABLES)
DENSE = ALL[:-2]
THREE = ("small", "medium", "tall")
QUIET = "--threads 1 --no-report --out made"
QUICKLY = f"--effort quick {QUIET} --learners"


def both(kind):
    return f"small {kind}", f"large {kind}"


# QUICK and STANDARD stand for the learners of such a study that scikit-learn has too.
JOBS = {
    "compare": Job(
        "compare --effort quick",
        f"compare table --target label {QUICKLY} QUICK",
        'compare(effort="quick")', ALL, "scikit-learn, on the same grids and splits",
    ),
    "standard": Job(
        "compare", "compare table --target label --learners STANDARD --threads 1 --out made",
        "compare()", ALL[:2], "The same; only our command draws a page",
    ),
    "estimator": Job(None, None, "Classifier, Regressor", ALL[:2], "The same, at quick effort"),
    "cross_validate": Job(None, None, "cross_validate()", ALL, "GridSearchCV", within(0.1)),
    "predict": Job(
        "predict", "predict study new --out ours.csv", "model.predict()", ALL,
        "A pickled pipeline of the same model",
    ),
    "one_row": Job(None, None, "model.predict(), one row", ALL, "That pipeline", None),
    "level": Job(
        "predict --level", f"predict study new --level {LEVEL} --out ours.csv",
        "model.predict_interval(), predict_set()", (*THREE, "many-class"),
        "MAPIE's split conformal", both_cover,
    ),
    "reasons": Job(
        "predict --reasons", "predict study few --reasons 3 --threads 1 --out ours.csv",
        "model.explain()", (*THREE, "many-category"), "shap's fastest explainer for the model",
        correlated,
    ),
    "test": Job(
        "test", "test study new --no-report", "study.test()", ALL,
        "That pipeline and scikit-learn's metrics", spared="intervals",
    ),
    "score": Job(
        "score", "score scored --truth label SCORES --no-report", "score()", (*THREE, "many-class"),
        "scikit-learn's metrics", within(1e-6), "intervals",
    ),
    "monitor": Job(
        "monitor", "monitor study unlabelled --no-report", "monitor()", DENSE,
        "SciPy's tests of each column and of the predictions", within(0), "expected score",
    ),
    "export": Job(
        "export", "export study --out ours.onnx", "export()", (*THREE, "many-category"),
        "skl2onnx or onnxmltools, checked in ONNX Runtime", within(0), "encoding of columns",
    ),
    "cluster": Job(
        "cluster", f"cluster table --drop label {QUIET}", "cluster()",
        ("small", "medium", "wide", "long-text", "sparse"),
        "The same methods in scikit-learn", same_partition, "refits on halves",
    ),
    "nearest": Job(
        "nearest", "nearest table --to queries --drop label --threads 1 --out ours.csv",
        "nearest()", ALL, "scikit-learn's encoders and NearestNeighbors", within(0.1),
    ),
    "inspect": Job(
        "inspect", "inspect table", None, ALL, "Polars' read_csv, describe and n_unique", None,
        "kinds or findings",
    ),
    "load": Job(
        "show", "show study", "load()", THREE, "Unpickling the pipeline", None, "results or checks"
    ),
    "baskets": Job(
        "baskets", f"baskets table --basket basket --item item {QUIET}", "baskets()",
        both("baskets"), "pyfim, implicit's neighbours and EASE in NumPy",
        spared="test of the rules",
    ),
    "topics": Job(
        "topics", f"topics table --text text {QUIET}", "topics()", both("documents"),
        "scikit-learn's NMF and LDA", within(0.15),
    ),
    "sentences": Job(
        "sentences", f"sentences table --text text {QUIET}", "sentences()",
        both("documents"), "sumy's LexRank", within(0.15),
    ),
    "unlabelled": Job(
        "compare --learners propagation", f"compare table --target label {QUICKLY} propagation",
        'compare(learners="propagation")', both("unlabelled"),
        "scikit-learn's LabelSpreading, on the same grid and splits",
    ),
    "links": Job(
        "compare --links",
        "compare accounts.csv --target kind --links transfers.csv --id account "
        f"{QUICKLY} logistic,propagation", "compare(links=)", both("graph"),
        "Columns smoothed in SciPy, logistic regression and LabelSpreading",
        spared="second study without the links",
    ),
    "pictures": Job(
        "compare FOLDER", f"compare pictures --target folder {QUICKLY} logistic",
        "compare(folder)", both("pictures"), "The same encoder in Transformers, and scikit-learn",
    ),
    "embed": Job(
        "compare --embed", f"compare table --target label --embed text {QUICKLY} logistic",
        "compare(embed=)", both("messages"), "The same",
    ),
}  # fmt: skip
