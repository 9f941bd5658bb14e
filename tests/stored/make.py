"""Write the studies that later releases must open: python -m tests.stored.make

Run it for each new format, learner or stored field. It adds what is missing, and replaces nothing.
"""

from pathlib import Path

import numpy as np
import polars as pl

import outsample
from outsample.learners import SVM, Boosting, ExtraTrees, Forest, Network
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.storage.upgrades import FORMAT
from tests.tables import frame

FOLDER = Path(__file__).with_name(f"format-{FORMAT}")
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
        roles = {"query": "query"} if task == "rank" else {}
        yield name, target, [*roles.values()], {"learners": learners, **roles}
    blend = {"learners": ["ridge", "knn", "cart", SMALL["svm"]], "choose": "blend"}
    yield "blend", "amount", ["day"], blend
    bent = [
        SMALL["network"].with_values(n_ramps=4),
        SMALL["boosting"].with_values(objective="tweedie"),
    ]
    yield "ramps", "y", [], {"learners": bent[:1]}
    yield "log-link", "grade", [], {"learners": bent[1:], "task": "regress"}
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


def keep(name, saved):
    """Only what `load` reads, beside what the model predicts today."""
    if (FOLDER / name).exists():
        return
    saved.save(FOLDER / name, report=False)
    for page in (FOLDER / name).glob("*.csv"):
        page.unlink()
    outputs = saved.model.outputs(saved.model.schema.read(FOLDER / "rows.csv"))
    pl.DataFrame({k: list(v) for k, v in outputs.items()}).head(15).write_csv(
        FOLDER / name / "expected.csv"
    )


def main():
    if not FOLDER.exists():
        FOLDER.mkdir()
        rows().write_csv(FOLDER / "rows.csv")
    table, plain = (
        pl.read_csv(FOLDER / "rows.csv", try_parse_dates=True),
        [*"abcd", "colour", "size"],
    )
    for name, target, more, options in cases():
        options = {"effort": "quick", "folds": 3, "report": False, **options}
        keep(name, outsample.compare(table[[*plain, *more, target]], target, **options))
    for method in "kmeans", "mixture", "ward", "spectral":
        keep(f"clusters-{method}", outsample.cluster(table[plain], k=3, methods=[method]))


if __name__ == "__main__":
    main()
