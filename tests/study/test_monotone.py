"""--increasing and --decreasing, from the table to the saved model."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outsample
from outsample.errors import InputError
from outsample.learners import Boosting, Ridge, SymmetricBoosting
from tests.studies import quick

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")

SIZE = 240
FAR = np.geomspace(1e-2, 1e9, 40)
SWEEPS = {
    "up": np.r_[-FAR[::-1], FAR],
    "down": np.r_[-FAR[::-1], FAR],
    "day": np.datetime64("2023-12-01") + np.r_[-40_000, np.arange(0, 480, 6), 40_000],
}
SIGNS = {"up": 1, "down": -1, "day": 1}


def awkward(seed):
    """Bends, cycles, skew, gaps, a wild cell, text and a category of many levels."""
    rng = np.random.default_rng(seed)
    up, down, free = rng.lognormal(0, 1.2, SIZE), rng.normal(size=SIZE), rng.normal(size=SIZE)
    days, shop = rng.integers(365, size=SIZE), rng.integers(80, size=SIZE)
    signal = np.log(up) + np.sin(3 * down) - down * (1 + free) + days % 7 / 3 + days / 300
    signal += shop % 2 + rng.normal(0, 0.5, SIZE)
    up[0], down[1:12] = 1e7, np.nan
    columns = {"up": up, "down": down, "free": free, "day": np.datetime64("2024-01-01") + days}
    notes = [f"a {'fine' if s > 2 else 'poor'} day for order {n}" for n, s in enumerate(signal)]
    return pl.DataFrame(columns | {"shop": [f"s{n}" for n in shop], "note": notes}), signal


def largest_breach(predict, table):
    breaches = []
    for name, sweep in SWEEPS.items():
        moved = table[np.repeat(np.arange(12), len(sweep))]
        moved = moved.with_columns(pl.Series(name, np.tile(sweep, 12)))
        breaches.append(-(SIGNS[name] * np.diff(predict(moved).reshape(12, -1))).min())
    return max(breaches)


def blend_of(table, line, **options):
    trees = {"n_estimators": 30, "max_depth": 4, "generate": 4}
    learners = [line, Boosting(**trees), SymmetricBoosting(**trees)]
    return quick(table, learners, choose="blend", folds=2, repeats=1, **options)


@pytest.mark.parametrize("positive", ["high", "low"])
def test_a_saved_blend_of_classifiers_keeps_to_its_directions(positive, tmp_path):
    table, signal = awkward(0)
    table = table.with_columns(y=np.where((signal > 2) == (positive == "high"), "high", "low"))
    asked = {"increasing": ["up", "day"], "decreasing": "down", "positive": positive}
    blend_of(table, "lasso", **asked).save(tmp_path / "s", report=False)
    model = outsample.load(tmp_path / "s").model
    at = model.target.code(positive)
    assert len(model.members) > 1
    assert largest_breach(lambda rows: model.predict_proba(rows)[:, at], table) <= 1e-12
    assert np.corrcoef(model.predict_proba(table)[:, at], table["up"].log())[0, 1] > 0.1


def test_a_blend_of_regressors_keeps_to_them_through_its_steps_and_otherwise_would_not():
    table, signal = awkward(1)
    table = table.drop("note").with_columns(y=signal)
    line = Ridge(transform="quantile", select=4)
    model = blend_of(table, line, increasing=["up", "day"], decreasing="down").model
    assert "ridge" in model.ensemble.weights
    assert largest_breach(model.predict, table) <= 1e-12
    assert largest_breach(blend_of(table, line).model.predict, table) > 0.1


@pytest.mark.parametrize("learner", ["ridge", Boosting(n_estimators=20)])
def test_yes_and_no_and_an_ordered_category_can_have_a_direction(learner):
    rng, order = np.random.default_rng(0), ["low", "mid", "high"]
    grade, flag = rng.integers(3, size=200), rng.integers(2, size=200)
    table = pd.DataFrame({"grade": pd.Categorical.from_codes(grade, order, ordered=True)})
    table = table.assign(flag=np.array(["No", "Yes"])[flag], y=np.array([0, 3.0, 2])[grade] + flag)
    model = quick(table, [learner], task="regress", increasing="grade", decreasing="flag").model
    no, yes = model.predict({"grade": order * 2, "flag": ["No"] * 3 + ["Yes"] * 3}).reshape(2, 3)
    assert no[0] < no[1] <= no[2]
    np.testing.assert_allclose(yes, no)


@pytest.fixture(scope="module")
def table():
    table, signal = awkward(2)
    return table.drop("note").with_columns(y=signal, grade=np.digitize(signal, [1, 3]))


def test_what_cannot_keep_to_them_is_left_out_and_named(table):
    learners = ["knn", "lasso", Ridge(pca=[None, 2])]
    plan = outsample.preview(table, "y", increasing="UP", drop="grade", learners=learners)
    reasons = {each["learner"]: each["reason"] for each in plan.to_json()["left_out"]}
    assert reasons.keys() == {"knn", "ridge"}
    assert "principal components" in reasons["ridge"]
    assert plan.method.learners.keys() == {"baseline", "ridge", "lasso"}
    assert plan.to_json()["increasing"] == ["up"]
    assert 'never falls as "up" rises' in repr(plan)


def test_a_slope_that_is_held_at_zero_gets_no_tests(table):
    plain = table.select("y", "free", pl.col("up").log())
    held = quick(plain, "linear", decreasing="up", report=True).result.explanation.readable.linear
    assert held.regression is None
    assert dict(zip(*held.equation, strict=True))["up"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"increasing": "up", "decreasing": "up"}, "both --increasing and --decreasing"),
        ({"increasing": "shop"}, "has no known order"),
        ({"increasing": "upp"}, 'no column "upp"'),
        ({"increasing": "y"}, "not a feature"),
        ({"decreasing": "up", "drop": "up"}, "not a feature"),
        ({"increasing": "up", "target": "grade"}, "needs a number or two classes"),
        ({"increasing": "up", "learners": "knn"}, "no model is left"),
        ({"increasing": "up", "choose": "forest"}, "no model is left"),
    ],
)
def test_directions_that_make_no_sense_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        outsample.preview(table, **{"target": "y", **options})
