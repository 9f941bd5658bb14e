"""Small studies for the report's tests. Each is run once."""

import functools
from pathlib import Path

import numpy as np

import outsample
from tests.studies import quick

STORED = Path(__file__).parents[1] / "stored/format-2"
HOSTILE = ["<script>alert(1)</script>", "$\\frac{a$_b", "_hidden", "体重と身長", "[bold]x\x1b[31m"]


def table(rows=160, seed=0):
    """The column "strong" decides "y", "weak" helps, and "noise" and "site" do nothing."""
    rng = np.random.default_rng(seed)
    strong, weak, noise = rng.normal(size=(3, rows))
    amount = 3 * strong + weak + rng.normal(size=rows)
    return {
        "noise": noise,
        "strong": strong,
        "weak": weak,
        "site": rng.choice(["north", "south"], rows).tolist(),
        "y": amount,
    }


def labelled(labels=("no", "yes"), rows=160, seed=0):
    columns = table(rows, seed)
    edges = np.quantile(columns["y"], np.linspace(0, 1, len(labels) + 1)[1:-1])
    return columns | {"y": [labels[code] for code in edges.searchsorted(columns["y"])]}


def explained(columns, learners, **options):
    return quick(columns, learners, report=True, **options)


@functools.cache
def two_classes():
    return explained(labelled(), "logistic,knn", by="site", costs={("yes", "no"): 4}, seal=0.2)


@functools.cache
def amounts():
    return explained(table(), "linear")


@functools.cache
def few_columns():
    return explained(table(), "additive", max_columns=2)


@functools.cache
def tree():
    return explained(labelled(("low", "middle", "high")), "cart")


@functools.cache
def ranking():
    columns = table(300)
    relevance = np.digitize(columns["y"], [0, 3])
    return explained(columns | {"y": relevance, "q": np.arange(300) // 10}, "ridge", query="q")


@functools.cache
def hostile():
    """Names that mean something to HTML, Matplotlib, Rich or a terminal, and a very long one."""
    columns = labelled(HOSTILE)
    names = {"strong": HOSTILE[0], "weak": HOSTILE[1], "noise": "long" * 80, "site": HOSTILE[3]}
    renamed = {names.get(name, name): values for name, values in columns.items()}
    return explained(renamed, "cart", by=HOSTILE[3])


@functools.cache
def many_classes():
    codes = np.arange(1000) % 200
    near = np.random.default_rng(0).normal(size=(2, 1000))
    columns = {"a": codes // 20 + 0.4 * near[0], "b": codes % 20 + 0.4 * near[1]}
    return explained(columns | {"y": [f"kind {code}" for code in codes]}, "lda", resample="holdout")


def risks(rows=200):
    rng = np.random.default_rng(0)
    ill = rng.random(rows) < 0.3
    good, poor = (1 / (1 + np.exp(1 - k * ill - rng.normal(size=rows))) for k in (2.5, 0.5))
    return {
        "ill": ill.astype(int),
        "good": good.round(2),
        "poor": poor,
        "weight": 1 + rng.random(rows),
    }


@functools.cache
def scorecard():
    return outsample.score(risks(), "ill", score=["poor", "good"], weight="weight")


@functools.cache
def rare():
    """One row in 200 is positive, and the lowest scores are exactly 0."""
    rng = np.random.default_rng(0)
    fraud = np.arange(20_000) % 200 == 0
    risk = 1 / (1 + np.exp(6.4 - 1.5 * (1.5 * fraud + rng.normal(size=len(fraud)))))
    return {"fraud": fraud.astype(int), "risk": np.where(risk < 2e-4, 0, risk)}


@functools.cache
def ten_models():
    """Their names differ only at the end, and the last is the best."""
    rng, ill = np.random.default_rng(0), risks()["ill"]
    names = [f"probability_of_readmission_within_thirty_days_模型_{n}" for n in range(10)]
    columns = {name: n / 3 * ill + rng.normal(size=len(ill)) for n, name in enumerate(names)}
    table = {"ill": ill, "site": np.array(["Αθήνα", "東京大学医学部附属病院"])[np.arange(200) % 2]}
    return outsample.score(table | columns, "ill", score=names, threshold=1, by="site")


def billions():
    true = np.random.default_rng(0).lognormal(22, 0.5, 100)
    table = {"true": true, "forecast_old_model": true[::-1], "forecast_new_model": 1.1 * true}
    return outsample.score(table, "true", predicted="forecast_*")


def twelve_classes():
    rng, codes = np.random.default_rng(0), np.arange(240) % 12
    names = np.array([f"Heart failure with ejection fraction {n} (心不全)" for n in range(12)])
    said = np.where(rng.random(240) < 0.7, codes, rng.integers(12, size=240))
    return outsample.score({"true": names[codes], "said": names[said]}, "true", predicted="said")
