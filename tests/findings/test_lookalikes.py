"""Tables that resemble those with a finding, and need another one or none."""

import numpy as np
import pytest

from tests.findings.examining import examined, found


def economy():
    """Two series that grow together, each with ups and downs of its own."""
    rng = np.random.default_rng(0)
    y, income = 100 + 3 * np.arange(200) + rng.normal(0, 2, (2, 200)).cumsum(axis=1)
    return {"income": income, "rain": rng.normal(size=200), "y": y}


def test_series_that_trend_together_need_time_order_and_are_no_leak():
    assert found(economy()) == {"ordered_rows": ("income",)}
    timed = economy() | {"n": np.arange(200)}
    backwards = {name: values[np.argsort(timed["rain"])] for name, values in timed.items()}
    assert found(backwards, time="n") == {}


def test_a_leak_in_a_series_is_still_a_leak():
    table = economy()
    table["billed"] = table["y"] + np.random.default_rng(1).normal(0, 8, 200)
    assert found(table) == {"ordered_rows": ("income",), "too_good": ("billed",)}


@pytest.mark.parametrize("by", ["billed", "y"])
def test_sorting_does_not_make_a_leak_a_series(by):
    rng = np.random.default_rng(0)
    y = rng.uniform(1, 100, 300)
    table = {"billed": np.exp(y / 15 + rng.normal(0, 0.1, 300)), "rain": rng.random(300), "y": y}
    rows = np.argsort(table[by])
    assert found({name: values[rows] for name, values in table.items()}) == {
        "too_good": ("billed",)
    }


def panel(name, labels, occasion, occasions):
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(len(labels)), len(occasions))
    x = rng.normal(size=len(unit))
    y = x + 3 * rng.normal(size=len(labels))[unit] + rng.normal(size=len(unit))
    return {name: np.array(labels)[unit], occasion: np.tile(occasions, len(labels)), "x": x, "y": y}


def test_a_few_subjects_are_a_warning_and_stay_a_feature():
    [finding] = examined(panel("worker", range(6), "visit", range(12))).findings
    assert (finding.code, finding.columns, finding.serious) == ("possible_group", ("worker",), True)
    assert found(panel("channel_id", range(6), "visit", range(12))) == {}


def test_proper_names_year_after_year_are_not_taken_away():
    names = [first + last for first in ("Ar", "Bel", "Cor", "Dun") for last in "aeiouy"]
    [finding] = examined(panel("oblast", names, "year", range(2001, 2011))).findings
    assert (finding.code, finding.columns, finding.serious) == ("possible_group", ("oblast",), True)
    assert found(panel("sprinter", names, "visit", range(10))) == {"group": ("sprinter",)}


def test_a_measurement_that_mentions_a_place_is_no_place():
    rng = np.random.default_rng(0)
    mpg = rng.integers(15, 45, 300)
    table = {"city_mpg": mpg, "x": rng.normal(size=300), "y": mpg + rng.normal(0, 4, 300)}
    assert found(table) == {}


def test_a_code_in_the_target_does_not_hide_a_wild_cell():
    rng = np.random.default_rng(0)
    y = rng.uniform(50, 100, 200)
    y[:2] = -999, 70_000
    code, wild = examined({"x": rng.normal(size=200), "y": y}).findings
    assert (code.code, wild.code) == ("sentinel", "wild_cell")
    assert "70,000" in wild.message
    assert "-999" not in wild.message


def test_rows_with_every_feature_blank_are_no_copies():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4, 200)), rng.normal(size=200)
    X[:, :14], y[:14] = np.nan, y[:14] / 10
    rows = rng.permutation(200)
    assert found(dict(zip("abcd", X[:, rows], strict=True)) | {"y": y[rows]}) == {}


@pytest.mark.parametrize(
    ("name", "rows", "warned"),
    [("futime", 26, True), ("followers", 200, False), ("surveys", 200, False)],
)
def test_follow_up_time_in_a_small_trial_and_names_that_only_start_like_it(name, rows, warned):
    rng = np.random.default_rng(0)
    status = rng.permutation(rows) % 2
    table = {name: rng.gamma(4, 100 - 35 * status), "x": rng.normal(size=rows), "status": status}
    assert ("follow_up" in found(table, "status")) == warned


def test_a_target_that_only_rises_is_no_copy_of_the_year_or_of_another_series():
    y, people = 100 + np.random.default_rng(0).uniform(1, 9, (2, 40)).cumsum(axis=1)
    table = {"year": 1960 + np.arange(40), "people": people, "ly": np.log(y).round(4), "y": y}
    assert found(table)["target_copy"] == ("ly",)
