import numpy as np
import pytest

from tests.findings.examining import examined, found
from tests.tables import frame, subjects


@pytest.mark.parametrize(("rows", "positives"), [(9000, 45), (9000, 500), (40, 1), (40, 2)])
def test_noise_is_never_too_good_however_rare_the_class(rows, positives):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        table = {f"x{at}": rng.normal(size=rows) for at in range(5)}
        table |= {"coin": rng.integers(0, 2, rows), "y": rng.permutation(rows) < positives}
        assert "too_good" not in found(table)


def test_a_leak_is_still_named_with_a_rare_class():
    rng = np.random.default_rng(0)
    y = rng.permutation(9000) < 45
    table = {"x": rng.normal(size=9000), "paid": 10 * y + rng.normal(size=9000), "y": y}
    assert found(table) == {"too_good": ("paid",)}


def test_several_columns_that_each_give_the_target_away_are_named():
    table, rng = frame(600), np.random.default_rng(0)
    spent = ((table["y"] == "yes") & (rng.random(600) > 0.04)) * rng.lognormal(size=600)
    table |= {"spent": spent, "share": spent / rng.uniform(5, 9, 600)}
    assert sorted(found(table)["too_good"]) == ["share", "spent"]


def test_a_column_filled_for_one_class_is_left_out_or_if_only_partly_named():
    table, rng = frame(300), np.random.default_rng(0)
    cells = np.where(table["y"] == "yes", rng.normal(size=300), np.nan)
    assert found(table | {"cause": cells}) == {"target_copy": ("cause",)}
    assert found(table | {"cause": cells}, keep=["cause"]) == {}
    cells[rng.random(300) < 0.3] = np.nan
    assert found(table | {"cause": cells}) == {"too_good": ("cause",)}
    assert found(table | {"cause": rng.permutation(cells)}) == {}


def survival(time, event):
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    failure, censoring = rng.exponential(np.exp(x / 2)), rng.uniform(1, 3, 400)
    seen = (failure < censoring).astype(int)
    return {"x": x, time: np.round(365 * np.minimum(failure, censoring)), event: seen}


@pytest.mark.parametrize(
    ("time", "event"), [("futime", "status"), ("days", "y"), ("zq", "death"), ("tstroke", "stroke")]
)
def test_follow_up_time_beside_an_event_flag_is_a_warning(time, event):
    dataset = examined(survival(time, event), event)
    [finding] = dataset.findings
    assert (finding.code, finding.columns, finding.serious) == ("follow_up", (time,), True)
    assert time in dataset.table.names
    assert found(survival(time, event), event, keep=[time]) == {}


def test_a_time_that_is_known_beforehand_is_not_follow_up():
    table = survival("time", "status")
    table["diagtime"] = np.random.default_rng(1).integers(1, 90, 400)
    table["protime"] = np.round(20 + 2 * table["x"], 1)
    assert found(table, "status") == {"follow_up": ("time",)}


@pytest.mark.parametrize("name", ["years_in_job", "months_employed"])
def test_a_span_of_something_else_is_not_follow_up(name):
    rng = np.random.default_rng(0)
    span = 1 + rng.exponential(8, 500).round()
    status = rng.random(500) < 0.6 * np.exp(-span / 10)
    table = {name: span, "x": rng.normal(size=500), "status": status}
    assert found(table, "status") == found(table, name) == {}


def test_the_event_flag_is_named_when_the_time_is_the_target():
    assert found(survival("time", "status"), "time") == {"follow_up": ("status",)}


@pytest.mark.parametrize("power", [1, 2])
def test_the_terms_of_a_ratio_are_named(power):
    table, rng = frame(200, 0), np.random.default_rng(0)
    top, bottom = rng.uniform(50, 100, (2, 200))
    table |= {"top": top, "bottom": bottom, "y": np.round(100 * top / bottom**power, 3)}
    assert found(table) == {"too_good": ("top", "bottom")}


def test_bands_of_the_target_are_named_and_kinds_far_apart_are_not():
    table = frame(200, 0)
    low = table["y"] < np.quantile(table["y"], 0.2)
    assert found(table | {"low": low}) == {"too_good": ("low",)}
    assert found(table | {"low": low, "y": table["y"] - low}) == {}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("wild", [1.7e308, -1.7e308, 1e9])
def test_a_wild_cell_neither_hides_a_finding_nor_makes_one(wild):
    def spoiled(table, *names):
        changed = {name: np.r_[wild, table[name][1:]] for name in names}
        return {code: on for code, on in found(table | changed).items() if code != "wild_cell"}

    table, part = frame(200, 0), np.random.default_rng(0).normal(size=200) / 3
    assert spoiled(table, "a", "b") == spoiled(frame(200), "a", "b") == {}
    parts = table | {"p": part, "q": table["y"] - part}
    assert spoiled(parts, "p") == spoiled(parts, "a") == {"target_copy": ("p", "q")}
    assert spoiled(table | {"n": np.arange(200)}, "n") == {"identifier": ("n",)}
    table, ids = subjects()
    assert spoiled(table, "x0") == {"copies": ()}
    assert spoiled(table | {"zq": ids}, "x0", "zq") == {"group": ("zq",)}


@pytest.mark.parametrize("time", ["OS", "pfs", "DFS"])
def test_the_initials_of_a_survival_time_name_it(time):
    assert found(survival(time, "Death"), "Death") == {"follow_up": (time,)}
