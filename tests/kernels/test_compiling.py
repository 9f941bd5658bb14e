"""A second signature would make some user wait for the compiler again, perhaps in mid-study."""

import json

import numpy as np
import pytest

import outsample
from outsample.data.reading import read_table
from outsample.kernels.compiling import KERNELS
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.learners.steps import fit_path
from outsample.storage.values import pack, unpack
from outsample.views.neighbours import METRICS
from outsample.views.rows import Rows
from tests.tables import features, mixed, shape_of, training

# Only other commands use these.
NOT_RUN_HERE = [f"outsample.kernels.{name}" for name in ("lloyd", "itemsets", "dirichlet")]


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def forms_of(values):
    """The same values, as users' arrays and frames hold them."""
    strided = np.repeat(values, 2, axis=-1)[..., ::2]
    return values, read_only(values), np.asfortranarray(values), strided, values.astype(np.float32)


def tables():
    rng = np.random.default_rng(0)
    numbers = rng.gamma(1.0, size=(80, 3))
    for form in forms_of(numbers):
        yield read_table(form).features(), {}
    yield features(numbers), {"transform": "quantile", "select": 2}
    yield features(numbers), {"pca": 2}
    yield mixed(80)[0], {}
    yield features(np.empty((80, 0)), rng.integers(0, 3, (80, 2))), {}
    yield features(np.empty((80, 0)), np.arange(160).reshape(2, 80).T % 70), {}
    notes = [" ".join(words) for words in rng.choice(list("abcdefgh"), (80, 6))]
    yield read_table({"note": notes}).features(), {}


def run_learner(name, X, steps, classes):
    learner = learner_class(name)()
    if learner.unsuited("classify" if classes else "regress"):
        return
    if classes > 2 and not learner.takes_many_classes:
        return
    y = np.arange(len(X)) % classes if classes else np.linspace(1, 2, len(X))
    train = training(X, y, classes, weights=None if steps else np.linspace(1, 2, len(X)))
    grid = [setting | steps for setting in learner.grid(shape_of(train), steps=False)[:2]]
    fitted = fit_path(learner, train, learner.paths(grid)[0], seed=0)
    fitted.predict(Rows(X))
    arrays = {}
    stored = json.loads(json.dumps(pack(fitted.pick(0), arrays)))
    unpack(stored, arrays).predict(Rows(X.take(np.arange(1))))


@pytest.fixture(scope="module")
def signatures():
    for X, steps in tables():
        for name in CATALOGUE:
            for classes in (2, 3, 0):
                run_learner(name, X, steps, classes)
    points = np.random.default_rng(0).normal(size=(2000, 2))
    for form in forms_of(points):
        for metric in METRICS:
            for queries in (1, 50, 500):  # each takes another kind of search
                outsample.nearest(form, form[:queries], 3, distance=metric, threads=1)
    for scores in forms_of(points[:, 0]):
        outsample.measures.auc(read_only(points[:, 1] > 0), scores)
    return {
        kernel.function.__name__: kernel.dispatcher.signatures if kernel.dispatcher else []
        for kernel in KERNELS
        if kernel.function.__module__ not in NOT_RUN_HERE
    }


def test_every_kernel_has_run_and_has_one_signature(signatures):
    assert signatures
    assert {name: found for name, found in signatures.items() if len(found) != 1} == {}
