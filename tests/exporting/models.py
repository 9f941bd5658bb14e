"""Models to export: the stored studies, and single fits for the settings that those lack."""

import functools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from outsample.learners.cumulative import learner_named
from outsample.learners.steps import fit_path
from outsample.model.ensemble import Ensemble
from outsample.model.model import Member, Model
from outsample.storage.folder import load_model
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard
from outsample.views.steps.generated import Arithmetic, Generated, Pairing, Projection, pair_codes
from tests.studies import quick

STORED = Path(__file__).parents[1] / "stored"
HOSTILE = 'a"; drop table rows; --'
LEVELS = ["it's", 'say "no"', "back\\slash", "'); drop table rows; --", "{}%s?", "日本"]
REFUSED = (
    *("condensed", "intervals", "links", "links-alone"),
    *("pictures", "sparse", "text", "unlabelled"),
)

# A learner, its target and its settings. "lacking" has a class that the fit never sees.
FITS = {
    "level-sets": ("boosting", "three", {"n_estimators": 10}),
    "symmetric": ("symmetric_boosting", "two", {"generate": 8, "n_estimators": 30}),
    "deep-tree": ("cart", "number", {"cp": 0, "min_samples_split": 2, "min_samples_leaf": 1}),
    "soft-forest": ("forest", "three", {"n_estimators": 4, "min_samples_leaf": 8}),
    "multiway": ("c45", "three", {}),
    "pairs": ("additive", "three", {"min_evidence": None}),
    "cubic": ("polynomial", "number", {"degree": 3}),
    "skewed": ("ridge", "number", {"transform": "quantile"}),
    "probability": ("linear", "two", {}),
    "manhattan": ("knn", "number", {"metric": "manhattan", "weights": "distance"}),
    "cosine": ("knn", "three", {"metric": "cosine", "weights": "distance"}),
    "poly-kernel": ("svm", "two", {"kernel": "poly"}),
    "bent": ("network", "two", {"n_ramps": 4, "hidden_units": 8, "hidden_layers": 2}),
    **{
        f"lacking-{name}": (name, "lacking", settings)
        for name, settings in {
            **{name: {} for name in ("baseline", "logistic", "naive_bayes", "bayes_net", "rules")},
            **{name: {} for name in ("qda", "svm", "kernel_ridge")},
            **{name: {"n_estimators": 5} for name in ("boosting", "adaboost")},
            "network": {"hidden_units": 8},
        }.items()
    },
}


def names():
    """Of every model that can be exported. Only `compare` says if it beats a baseline."""
    summaries = sorted(STORED.glob("format-*/*/study.json"))
    folders = [
        path.parent for path in summaries if "beats_baseline" in json.loads(path.read_bytes())
    ]
    stored = [f"{each.parent.name}/{each.name}" for each in folders if each.name not in REFUSED]
    made = [*FITS, "generated"]
    return [name for name in stored if "pickled" not in name] + made


@functools.cache
def named(name):
    if name == "generated":
        return _with_generated_features()
    return fitted(*FITS[name]) if name in FITS else load_model(STORED / name)


@functools.cache
def table(size=400):
    """Every kind of column that can be exported, with gaps and with awkward names."""
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, size)).round(2)
    kind, colour, shop = (rng.integers(count, size=size) for count in (len(LEVELS), 3, 80))
    seconds = rng.integers(1.6e9, 1.7e9, size)
    when = seconds.astype("datetime64[s]").astype("datetime64[us]")
    number = 3 * a * b + c + 3 * ((kind + colour) % 2) + np.sin(shop) + (seconds % 86_400 > 40_000)
    columns = {
        HOSTILE: np.where(rng.random(size) < 0.1, np.nan, a),
        "v1": b,
        "predicted": np.exp(2 * c),
        "kind": [None if rng.random() < 0.05 else LEVELS[at] for at in kind],
        "colour": np.array(["red", "green", "blue"])[colour],
        "shop": [f"shop {at}" for at in shop],
        "when": when,
        "number": number,
        "two": np.where(number > 2, "it's high", "low"),
        "three": np.array(["a", "b", "c"])[np.searchsorted([0.5, 3], number)],
    }
    return pl.DataFrame(columns).with_columns(pl.col(HOSTILE).fill_nan(None))


def rows_for(target):
    return table().select(pl.exclude("number", "two", "three"), y=target)


@functools.cache
def _schema(target):
    return quick(rows_for(target), "baseline", kind={"shop": "category"}).model.schema


def _with_generated_features():
    """One of each kind, which a search on so few rows would not keep."""

    def step(train):
        view = standard(train)
        numbers = [Arithmetic(0, sign, 1, -0.7) for sign in "+*/"]
        numbers.append(Projection(view, np.cos(np.arange(view.width))))
        pairing = Pairing(0, 1, np.unique(pair_codes(train.features, 0, 1))[2:])
        return Generated(tuple(numbers), (pairing,))

    return fitted("ridge", "number", {}, step)


def fitted(name, target, settings, first_step=None):
    column = "three" if target == "lacking" else target
    schema, y = _schema(column), table()[column].to_numpy()
    classes = len(schema.target.labels)
    y = np.searchsorted(schema.target.labels, y) if classes else y
    train = TrainingSet(schema.read(table()).features(), y, classes)
    train = train.take(np.flatnonzero(y != 1)) if target == "lacking" else train
    learner = learner_named(name).with_values(**settings)
    [path] = learner.paths(learner.given_grid())
    platt = Calibration(0.9, np.linspace(0, 0.3, classes), 1e-3, learner.votes, 6.0)
    steps = (first_step(train),) if first_step else ()
    train = train.with_features(steps[0].apply(train.features).features) if steps else train
    fit = fit_path(learner, train, path, 0).pick(0)
    fit = replace(fit, steps=(*steps, *fit.steps))
    member = Member(name, settings, fit, platt if classes else Calibration())
    return Model(schema, (member,), Ensemble({name: 1.0}, Decision()))
