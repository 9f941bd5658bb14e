"""Intervals cover their level, overall and among rows that differ."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import GammaRegressor

import outsample
from outsample.data.options import ReadOptions
from outsample.model import spread
from outsample.model.intervals import Intervals
from tests.studies import quick

STORED = Path(__file__).parents[1] / "stored" / "format-2"

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")


def skewed(size, seed):
    """Errors lean upwards. They grow with the mean, and with a column that the mean ignores."""
    rng = np.random.default_rng(seed)
    x, shop = rng.uniform(1, 5, size), rng.choice(["calm", "wild"], size)
    errors = (rng.exponential(size=size) - 1) * x * np.where(shop == "wild", 3, 1)
    return {"x": x, "shop": shop, "y": 20 * x + errors}


def covered(model, table, level=0.95):
    low, high = model.predict_interval(table, level=level).T
    return (low <= table["y"]) & (table["y"] <= high)


@pytest.fixture(scope="module")
def study():
    return quick(skewed(2_000, 0), "ridge")


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95, 0.99])
def test_any_level_is_covered_among_every_kind_of_row(study, level):
    new = skewed(20_000, 1)
    held, error = covered(study.model, new, level), np.sqrt(level * (1 - level) / 2_000)
    assert held.mean() == pytest.approx(level, abs=3 * error)
    for rows in new["shop"] == "wild", new["x"] < 2, new["x"] > 4:
        assert held[rows].mean() == pytest.approx(level, abs=6 * error)


def test_limits_lean_with_the_errors_and_widen_with_the_level(study):
    new = {"x": [3.0, 3.0], "shop": ["calm", "wild"]}
    levels = [0.01, 0.5, 0.9, 0.95, 0.99, 0.997, 0.9995]
    limits = np.array([study.model.predict_interval(new, level=level) for level in levels])
    below, above = np.moveaxis(np.abs(limits - study.model.predict(new)[:, None]), 2, 0)
    assert (np.diff(below, axis=0) >= 0).all()
    assert (np.diff(above, axis=0) >= 0).all()
    assert (above[3] > 2 * below[3]).all()
    assert above[3, 1] / above[3, 0] == pytest.approx(3, rel=0.2)


def test_the_second_argument_may_be_options_or_the_level(study):
    new, interval = skewed(5, 1), study.model.predict_interval
    np.testing.assert_array_equal(interval(new, ReadOptions()), interval(new, level=0.95))
    np.testing.assert_array_equal(interval(new, 0.8), interval(new, level=0.8))


@pytest.mark.parametrize(
    ("level", "words"),
    [(95, "between 0 and 1"), (np.nan, "between"), ("x", "between"), (0.9999, "allow is 0.9995")],
)
def test_a_level_that_cannot_be_had_is_refused(study, level, words):
    with pytest.raises(outsample.InputError, match=words):
        study.model.predict_interval(skewed(5, 1), level=level)


def test_a_test_table_checks_the_coverage(study):
    new = skewed(1_000, 2)
    new["y"][:300] += 100
    found = study.test(new).to_json()["prediction_coverage"]
    assert found["covered"] == pytest.approx(covered(study.model, new).mean())
    assert found["covered"] < 0.7 < 0.94 < study.to_json()["prediction_coverage"]["covered"]
    assert [part["rows"] for part in found["parts"]] == [200] * 5


@pytest.mark.parametrize(("rows", "level"), [(19, 0.95), (30, 0.9), (59, 0.95)])
def test_few_rows_cover_on_average(rows, level):
    zeros, ones, held = np.zeros(rows), np.ones(rows), []
    for errors in np.random.default_rng(rows).exponential(size=(500, rows + 200)) - 1:
        intervals = Intervals.of(None, zeros, errors[:rows], ones, None)
        [[low, high]] = intervals.around(zeros[:1], ones[:1], level)
        held.append((low <= errors[rows:]) & (errors[rows:] <= high))
    assert level - 0.008 < np.mean(held) < level + 0.02


def test_many_idle_columns_do_not_narrow_the_limits():
    def noise(size, seed):
        cells = np.random.default_rng(seed).normal(size=(151, size))
        return dict(zip(["y", *(f"x{at}" for at in range(150))], cells, strict=True))

    assert covered(quick(noise(200, 0), "baseline").model, noise(2_000, 1)).mean() > 0.92


def test_coverage_is_by_weight():
    def table(seed):
        x, noise = np.random.default_rng(seed).normal(size=(2, 2_000))
        heavy = np.arange(2_000) % 5 == 0
        return {"x": x, "w": np.where(heavy, 20, 1), "y": x + noise * np.where(heavy, 4, 1)}

    held = covered(quick(table(0), "ridge", weight="w").model, new := table(1), 0.9)
    assert np.average(held, weights=new["w"]) == pytest.approx(0.9, abs=0.04)


def test_a_spread_that_only_tells_known_groups_apart_does_not_narrow_new_ones():
    def table(count, seed):
        rng, ids = np.random.default_rng(seed), np.repeat(np.arange(count), 15)
        columns = {f"x{at}": x[ids] for at, x in enumerate(rng.normal(size=(30, count)))}
        return columns | {"id": ids, "y": rng.normal(size=count)[ids]}

    models = (quick(table(60, seed), "baseline", group="id").model for seed in range(4))
    assert np.mean([covered(model, table(300, 9), 0.8) for model in models]) > 0.76


def test_with_time_order_the_limits_follow_the_latest_errors():
    x, noise = np.random.default_rng(0).normal(size=(2, 2_200))
    time = np.arange(2_200.0)
    table = {"t": time, "x": x, "y": 9 * x + noise * np.exp(time / 1_000)}
    past, next_ = (
        {k: v[at] for k, v in table.items()} for at in (slice(2_000), slice(2_000, None))
    )
    assert covered(quick(past, "ridge", time="t").model, next_).mean() > 0.92


@pytest.mark.parametrize("noise", [0.0, 0.3])
def test_limits_stay_where_the_target_can_lie(noise):
    x, errors = np.random.default_rng(0).normal(size=(2, 300))
    model = quick(
        {"x": x, "y": (0.5 * (x > 0) + noise * errors).clip(0, 1)}, "cart", task="regress"
    ).model
    limits = model.predict_interval({"x": np.linspace(-50, 50, 99)}, level=0.99)
    assert ((limits >= 0) & (limits <= 1)).all()


def test_the_gamma_regression_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(spread, "OUTLIER", np.inf)
    rng = np.random.default_rng(0)
    terms, weights = rng.normal(size=(12, 400)), rng.uniform(0.5, 2, 400)
    sizes = rng.gamma(2, np.exp(terms[0] / 2 - terms[10] / 3))
    [slopes], [[intercept]] = spread._regressions(terms, sizes, weights, np.array([[30.0, 30.0]]))
    peer = GammaRegressor(alpha=30 / weights.sum(), tol=1e-9).fit(terms.T, sizes, weights)
    np.testing.assert_allclose([intercept, *slopes], [peer.intercept_, *peer.coef_], atol=1e-4)


def test_an_earlier_study_keeps_its_limits_and_has_no_others():
    model, rows = outsample.load(STORED / "blend").model, STORED / "blend" / "rows.csv"
    np.testing.assert_allclose(
        model.predict_interval(rows)[:, 1] - model.predict(rows), model.radius
    )
    with pytest.raises(outsample.InputError, match="only 95% limits"):
        model.predict_interval(rows, level=0.9)


def test_with_time_order_one_jump_in_the_errors_counts_once():
    def width(seed):
        x, noise = np.random.default_rng(seed).normal(size=(2, 1_000))
        time = np.arange(1_000.0)
        table = {"t": time, "x": x, "y": 9 * x + noise * np.where(time < 780, 1, 6)}
        model = quick(table, "ridge", time="t").model
        return np.diff(model.predict_interval({k: v[-50:] for k, v in table.items()})).mean()

    # Counted twice, the jump would make them five times as wide as they need to be.
    assert 1 < np.mean([*map(width, range(3))]) / (2 * 1.96 * 6) < 2
