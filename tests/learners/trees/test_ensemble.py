"""LightGBM's trees in our own form, against LightGBM's own predictions."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from outsample.kernels.descending import add_votes, add_votes_in_numpy
from outsample.kernels.sweeping import add_votes_by_sweeping
from outsample.learners import CART, AdaBoost, Boosting, Forest, LambdaMART
from outsample.learners.boosting import MANY_ROWS
from outsample.learners.steps import fit_path
from outsample.learners.trees.ensemble import Trees
from tests.tables import features, fitted, rows, training

STORED = Path(__file__).parents[2] / "stored" / "format-1"


def awkward(size, seed, new=False):
    """Gaps, zeros, signs and levels. New rows also have unseen levels and gaps in new places."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(size, 4))
    numbers[:, 1] = np.round(numbers[:, 1])
    codes = np.column_stack([rng.integers(-1, 4 + new, size), rng.integers(0, 70 + new, size)])
    signal = numbers.sum(axis=1) + 2 * (codes[:, 0] % 2) + 2 * (codes[:, 1] % 3 == 0)
    numbers[rng.random(size) < 0.2, 2] = np.nan
    signal += 3 * np.isnan(numbers[:, 2])
    if new:
        odd = [np.nan, 0, -0.0, 1e-36, -1e-36, -float(np.float32(1e-35)), 1e300, -1e300]
        numbers = np.where(rng.random(numbers.shape) < 0.3, rng.choice(odd, (size, 4)), numbers)
    return features(numbers, codes), signal


def graded(signal, count):
    return np.argsort(np.argsort(signal)) * count // len(signal)


@pytest.fixture(params=[add_votes, add_votes_in_numpy, add_votes_by_sweeping])
def _each_walk(request, monkeypatch):
    monkeypatch.setattr(Trees, "_soonest", lambda *_: request.param)


@pytest.mark.usefixtures("_each_walk")
@pytest.mark.parametrize("kind", ["two", "nine", "number", "log", "rank", "constant"])
def test_picked_trees_predict_what_lightgbm_does(kind):
    X, signal = awkward(1500, 0)
    settings = {"n_estimators": [2, 12], "min_child_samples": 3}
    learner, train = {
        "two": (Boosting(**settings), training(X, graded(signal, 2))),
        "nine": (Boosting(**settings), training(X, graded(signal, 9), 10)),
        "number": (Boosting(**settings, extra_trees=True), training(X, signal)),
        "log": (Boosting(**settings, objective="tweedie"), training(X, np.exp(signal / 3))),
        "rank": (
            LambdaMART(**settings),
            training(X, 1.0 * graded(signal, 4), queries=np.arange(1500) % 50),
        ),
        "constant": (Boosting(**settings), training(X, 0 * signal + 3)),
    }[kind]
    stages, new = fitted(learner, train), rows(awkward(2500, 1, new=True)[0])
    for index, expected in enumerate(stages.predict(new)):
        picked = stages.pick(index)
        np.testing.assert_allclose(picked.predict(new)[0], expected, rtol=0, atol=1e-12)
    many = rows(new.features.take(np.arange(2 * len(new)) % len(new)))
    assert len(new) < MANY_ROWS <= len(many)
    np.testing.assert_allclose(stages.predict(many)[:, : len(new)], stages.predict(new), atol=1e-12)
    assert (len(picked.trees.level_sets) > 0) == (kind != "constant")


@pytest.mark.usefixtures("_each_walk")
def test_a_tree_deeper_than_a_byte_can_count_is_walked_to_its_end():
    X = np.eye(300)
    learner = Boosting(n_estimators=1, num_leaves=300, min_child_samples=1)
    stages = fitted(learner, training(np.tile(X, (3, 1)), np.tile(1.02 ** np.arange(300), 3)))
    assert stages.pick(0).trees.nodes["depth"].max() == 255
    np.testing.assert_array_equal(stages.pick(0).predict(rows(X)), stages.predict(rows(X)))


@pytest.mark.parametrize(
    "learner",
    [
        Forest(n_estimators=[3, 9], min_samples_split=[2, 30], max_depth=[3, None]),
        CART(cp=[0.05, 0.001]),
        AdaBoost(n_estimators=[2, 7]),
    ],
    ids=lambda learner: learner.name,
)
def test_all_walks_give_the_same_bits(learner, monkeypatch):
    X, signal = awkward(300, 0)
    (path,) = learner.paths(learner.given_grid())
    model = fit_path(learner, training(X, graded(signal, 3)), path, 0)
    new = rows(awkward(2100, 1, new=True)[0])
    found = []
    for walk in add_votes, add_votes_in_numpy, add_votes_by_sweeping:
        monkeypatch.setattr(Trees, "_soonest", lambda *_, walk=walk: walk)
        found.append(model.predict(new))
    np.testing.assert_array_equal(found[1], found[0])
    np.testing.assert_array_equal(found[2], found[0])


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("child", 1, "leads back"),
        ("child", 2**32 - 1, "or out"),
        ("first", 2**32 - 1, "no value"),
        ("threshold", np.nan, "no threshold"),
        ("threshold", -1, "no set of levels"),
    ],
)
def test_trees_that_would_lead_a_kernel_astray_are_refused(field, value, message):
    X, signal = awkward(1500, 0)
    trees = fitted(Boosting(n_estimators=2), training(X, signal)).pick(0).trees
    nodes = trees.nodes.copy()
    nodes[field][1:] = value
    with pytest.raises(ValueError, match=message):
        replace(trees, nodes=nodes).check()


def test_a_saved_booster_predicts_without_lightgbm_or_numba():
    script = f"""if True:
        import sys
        sys.modules["lightgbm"] = sys.modules["llvmlite"] = None
        import outsample
        study = outsample.load({str(STORED / "boosting")!r})
        assert len(study.model.predict({str(STORED / "rows.csv")!r})) == 60
    """
    subprocess.run([sys.executable, "-c", script], check=True)
