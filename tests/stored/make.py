"""Write the studies that later releases must open: python -m tests.stored.make

Run it for each new format, learner or storable class. It adds what is missing from this format,
and replaces nothing.
"""

import contextlib
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import outsample
from outsample.associations.comparing import fitted
from outsample.associations.reading import Layout, read_baskets
from outsample.associations.recommenders import Training
from outsample.associations.rules import Search
from outsample.data.options import AS_FOUND
from outsample.engine import workers
from outsample.learners import (
    KNN,
    SVM,
    Additive,
    Boosting,
    ExtraTrees,
    Forest,
    Network,
    Sklearn,
    SymmetricBoosting,
)
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.storage.upgrades import FORMAT
from tests import graphs
from tests.associations import made_up
from tests.encoders import stand_in
from tests.stored.predicting import outputs_for
from tests.tables import frame

FOLDER = Path(__file__).with_name(f"format-{FORMAT}")
TICKETS = Path(__file__).parents[2] / "examples" / "tickets.csv"
SIZE = 60
SMALL = {
    "forest": Forest(n_estimators=5),
    "extra_trees": ExtraTrees(n_estimators=5),
    "boosting": Boosting(n_estimators=[3, 6]),
    "network": Network(hidden_units=8, n_networks=1),
    "svm": SVM(C=[1, 4]),
}


def rows():
    """Every kind of column, and a target for each task."""
    columns = {name: list(values) for name, values in frame(SIZE, 3).items()}
    amount = frame(SIZE, 0)["y"].round(3)
    words = {"no": "slow and dear", "yes": "quick and kind", "maybe": "quick but dear"}
    return pl.DataFrame(columns).with_columns(
        pl.col("a", "b", "c", "d").round(4).fill_nan(None),
        day=np.datetime64("2024-01-01") + np.arange(SIZE) * 37 % 365,
        note=pl.Series(
            [f"the {words[y]} service, as ever, on visit {n}" for n, y in enumerate(columns["y"])]
        ),
        amount=amount,
        grade=np.argsort(np.argsort(amount)) * 3 // SIZE,
        two=np.where(amount > np.median(amount), "high", "low"),
        query=np.arange(SIZE) % 12,
    )


def cases():
    """A name, a target, the columns beyond the plain ones, and options."""
    for name in CATALOGUE:
        task, learners = learner_class(name).tasks[0], [SMALL.get(name, name)]
        target = {"classify": "y", "regress": "amount", "rank": "grade"}[task]
        target = target if learner_class(name).takes_many_classes else "two"
        roles = {"query": "query"} if task == "rank" else {}
        yield name, target, [*roles.values()], {"learners": learners, **roles}
    blend = {"learners": ["ridge", "knn", "cart", SMALL["svm"]], "choose": "blend"}
    yield "blend", "amount", ["day"], blend
    bent = [
        SMALL["network"].with_values(n_ramps=4),
        SMALL["boosting"].with_values(objective="tweedie"),
    ]
    yield "printed", "two", [], {"learners": "lasso", "report": True}
    priced = {"learners": "glm", "exposure": "grade", "increasing": "a", "decreasing": "day"}
    yield "exposure", "amount", ["grade", "day"], priced
    followed = {"learners": "logistic", "follow_up": "query", "horizon": 6, "positive": "high"}
    yield "follow-up", "two", ["query"], followed
    yield "intervals", "amount", ["day", "note"], {"learners": "ridge", "report": True}
    yield "sets", "y", [], {"learners": "lda", "report": True}
    for name in ("rules", "scorecard", "bayes_net"):
        yield f"drawn-{name}", "two", [], {"learners": name, "report": True}
    yield "smooth-network", "amount", [], {"learners": bent[:1]}
    yield "curves", "two", [], {"learners": [Additive(min_evidence=None)], "report": True}
    few = {"learners": "ridge,knn", "choose": "readable", "max_columns": 2}
    yield "few-columns", "amount", [], few
    yield "ramps", "y", [], {"learners": bent[:1]}
    yield "log-link", "grade", [], {"learners": bent[1:], "task": "regress"}
    yield "goal", "two", [], {"learners": "lda", "recall": 0.8}
    yield "ordinal", "grade", [], {"learners": "ridge_ordinal", "task": "ordinal"}
    yield "text", "y", ["note"], {"learners": "logistic,naive_bayes,lda", "choose": "blend"}
    yield (
        "steps",
        "y",
        [],
        {"learners": "lda", "set": {"lda.select": 4, "lda.pca": 2, "lda.transform": "quantile"}},
    )
    yield (
        "explained",
        "two",
        [],
        {
            "learners": "logistic",
            "set": {"logistic.C": "none"},
            "report": True,
            "by": "size",
            "seal": 0.2,
            "costs": {("high", "low"): 3},
        },
    )


def wider_cases():
    """The same, for the table of `wider_rows`."""
    many = {"learners": ["cart", KNN(n_neighbors=[1, 5000])], "choose": "cart", "report": True}
    yield "many-levels", "two", ["a", "shop"], many
    yield "condensed", "y", ["size_of_bill", "note"], {"learners": [KNN(transform="quantile")]}
    yield "level-ranks", "amount", ["a", "paid"], {"learners": "ridge", "increasing": "paid"}
    yield "sparse", "two", ["a", "note"], {"learners": "logistic"}
    picking = make_pipeline(make_column_transformer(("passthrough", ["a"])), GaussianNB())
    yield "pickled-frame", "two", ["a", "colour"], {"learners": [Sklearn(picking)]}
    reading = make_pipeline(CountVectorizer(), MultinomialNB())
    yield "pickled-text", "y", ["note"], {"learners": [Sklearn(reading)]}
    resumable = {"learners": "lda", "out": FOLDER / "resumable"}
    yield "resumable", "two", ["a"], resumable
    own = {**resumable, "out": FOLDER / "own-measure", "measure": mean_gap}
    yield "own-measure", "two", ["a"], own


def generated_rows():
    """Enough rows to generate features, with a target that needs each kind."""
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 400)).round(3)
    colour, size = rng.choice(["red", "blue"], 400), rng.choice(["small", "large"], 400)
    pairs = 3 * ((colour == "red") == (size == "large")) + (colour == "red") + (size == "large")
    amount = (2 * a * b + a + b + c + pairs).round(3)
    return pl.DataFrame({"a": a, "b": b, "c": c, "colour": colour, "size": size, "amount": amount})


def mean_gap(y_true, y_pred):
    return float(np.mean(y_true != y_pred))


def wider_rows():
    """More rows, with a category of many levels and a skewed number."""
    rng = np.random.default_rng(0)
    return pl.concat([rows()] * 4).with_columns(
        a=(pl.col("a") + rng.normal(size=4 * SIZE)).round(4),
        shop=pl.Series([f"shop {n}" for n in rng.integers(70, size=4 * SIZE)]),
        note=pl.format("{} or {}", "note", pl.int_range(4 * SIZE)),
        size_of_bill=rng.lognormal(0, 1, 4 * SIZE).round(3),
        paid=pl.col("two") == "high",
    )


def is_missing(name):
    return not (FOLDER / name).exists()


def keep(name, saved, table):
    """Only what `load` and resuming read, beside some rows and what the model predicts today."""
    if saved.folder is None:
        saved.save(FOLDER / name, report=False)
    for page in (FOLDER / name).glob("*.csv"):
        page.unlink()
    table.head(15).write_csv(FOLDER / name / "rows.csv")
    outputs = outputs_for(saved.model, FOLDER / name / "rows.csv")
    pl.DataFrame({k: list(v) for k, v in outputs.items()}).write_csv(FOLDER / name / "expected.csv")


def keep_baskets():
    """A study for each kind of recommender, whichever would have won."""
    lists = made_up.as_lists(made_up.with_a_rule(300))
    table = pl.DataFrame({"basket": range(300), "item": lists}).explode("item").drop_nulls()
    contents, _ = read_baskets(table, Layout(), AS_FOUND)
    train = Training(contents.matrix, None, Search(None, 4), 0)
    for method in ("popularity", "rules", "neighbours", "ease"):
        if is_missing(f"baskets-{method}"):
            found = outsample.baskets(table)
            found.model = replace(found.model, recommender=next(fitted(train, [method]))[1])
            keep(f"baskets-{method}", found, table)


def main():
    FOLDER.mkdir(exist_ok=True)
    workers.WORTH_KEEPING_SECONDS = 0  # so that a small study keeps its jobs
    plain = [*"abcd", "colour", "size"]
    studies = [(rows(), plain, *case) for case in cases()]
    studies += [(wider_rows(), [], *case) for case in wider_cases()]
    trees = {"n_estimators": 5, "max_depth": 3, "n_models": 2, "generate": 20}
    generating = {"learners": [SymmetricBoosting(**trees)]}
    studies.append(
        (generated_rows(), [*"abc", "colour", "size"], "generated", "amount", [], generating)
    )
    tilted = generated_rows().with_columns(amount=(pl.col("a") + pl.col("b") + pl.col("c")).sign())
    studies.append((tilted, [*"abc"], "projected", "amount", [], {**generating, "task": "regress"}))
    hidden = wider_rows().with_columns(
        y=pl.when(pl.int_range(4 * SIZE) < 40).then("y"), row_id=pl.int_range(4 * SIZE)
    )
    spreading = {"learners": "propagation", "set": {"propagation.most_unlabelled": 50}}
    studies.append((hidden, ["row_id", "a", "colour", "note"], "unlabelled", "y", [], spreading))
    members, _, links = graphs.members(SIZE)
    joined = {"links": links, "id": "member", "learners": "lda,propagation", "choose": "blend"}
    studies.append((members, ["member", "age", "bio"], "links", "kind", [], joined))
    alone = {**joined, "learners": "propagation", "choose": "propagation"}
    alone["links"] = links.with_columns(amount=np.arange(len(links)) % 5 + 1)
    studies.append((members, ["member"], "links-alone", "spend", [], alone))
    for table, columns, name, target, more, options in studies:
        if is_missing(name):
            options = {"effort": "quick", "folds": 3, "report": False, **options}
            table = table[[*columns, *more, target]]
            keep(name, outsample.compare(table, target, **options), table)
    clusterings = {
        method: {"methods": [method]} for method in ("kmeans", "mixture", "ward", "spectral")
    }
    clusterings["truth"] = {"methods": ["kmeans"], "truth": rows()["y"]}
    for name, options in clusterings.items():
        if is_missing(f"clusters-{name}"):
            keep(
                f"clusters-{name}", outsample.cluster(rows()[plain], k=3, **options), rows()[plain]
            )
    keep_baskets()
    keep_texts()
    keep_pictures()


def keep_texts():
    tickets = pl.read_csv(TICKETS)
    of_texts = {
        "topics-lda": lambda: outsample.topics(tickets, "message", 3, truth="team"),
        "topics-nmf": lambda: outsample.topics(tickets, "message", 2),
        "sentences": lambda: outsample.sentences(tickets, "message", 1, truth="subject"),
    }
    for name, study in of_texts.items():
        if is_missing(name):
            keep(name, study(), tickets[["message"]])


def keep_pictures():
    """Pictures and an embedded text, by made-up encoders. Three pictures stay, to predict."""
    options = {"learners": "logistic,lda", "choose": "blend", "effort": "quick", "folds": 3}
    studies = {
        "pictures": lambda rows: outsample.compare(rows, "y", embed="note", seal=0.1, **options),
        "clusters-pictures": lambda rows: outsample.cluster(rows[["photo"]], 2, methods="kmeans"),
    }
    for name in filter(is_missing, studies):
        with (
            tempfile.TemporaryDirectory() as scratch,
            contextlib.chdir(scratch),
            pytest.MonkeyPatch.context() as patch,
        ):
            stand_in.install(patch, Path(scratch))
            files = stand_in.picture_folder(Path("photos"), side=16)
            table = rows()[: len(files)].select(
                "a",
                "note",
                photo=pl.Series(map(str, files)),
                y=pl.Series(f.parent.name for f in files),
            )
            saved, some = studies[name](table), table[::14]
            saved.save(FOLDER / name, report=False)
            for file in some["photo"]:
                (FOLDER / name / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, FOLDER / name / file)
            keep(name, saved, some)


if __name__ == "__main__":
    main()
