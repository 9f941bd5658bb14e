import re

import numpy as np
import pytest

from outsample.errors import CannotFitError
from outsample.findings import stakes
from tests.findings.examining import examined, found
from tests.studies import quick


def panel(name, seed=0, count=60, visits=5, shuffled=False):
    """Units with one trait and a level of their own, seen several times under gappy numbers."""
    rng = np.random.default_rng(seed)
    unit = np.repeat(np.arange(count), visits)
    x = rng.normal(size=len(unit))
    table = {
        name: np.sort(rng.choice(900, count, replace=False))[unit],
        "v": np.tile(np.arange(visits), count),
        "sex": rng.integers(0, 2, count)[unit],
        "x": x,
        "y": x + 1.5 * rng.normal(size=count)[unit] + 0.5 * rng.normal(size=len(unit)),
    }
    rows = rng.permutation(len(unit)) if shuffled else np.arange(len(unit))
    return {column: values[rows] for column, values in table.items()}


def figures(finding):
    return [float(each) for each in re.findall(r"-?\d\.\d\d", finding.message)]


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_subject_is_found_by_layout_under_any_name(shuffled):
    dataset = examined(panel("zq", shuffled=shuffled))
    [finding] = dataset.findings
    assert (finding.code, finding.columns, finding.serious) == ("group", ("zq",), False)
    assert len(set(dataset.groups)) == 60
    new, seen = figures(finding)
    assert new < 0.35 < 0.65 < seen
    assert "not this study's estimate" in finding.message


@pytest.mark.parametrize("name", ["country", "StoreID", "product_code"])
def test_a_place_or_product_stays_a_feature_and_gets_both_figures(name):
    dataset = examined(panel(name))
    [finding] = dataset.findings
    assert (finding.code, finding.columns, finding.serious) == ("possible_group", (name,), False)
    assert name in dataset.table.names
    assert dataset.groups is None
    new, seen = figures(finding)
    assert new + 0.3 < seen


def test_a_places_own_number_is_not_a_subject():
    table = panel("zq")
    table["state"] = [f"s{each}" for each in table["zq"]]
    assert found(table) == {"possible_group": ("state",)}


def test_the_occasion_is_not_the_subject_when_the_file_is_sorted_by_it():
    table = panel("zq", visits=12)
    rows = np.argsort(table["v"], kind="stable")
    assert found({name: values[rows] for name, values in table.items()}) == {"group": ("zq",)}


def test_a_measurement_that_the_file_is_sorted_by_is_no_subject():
    rng = np.random.default_rng(0)
    area = np.sort(rng.integers(20, 90, 400))
    table = {"a": area, "squared": area**2, "band": area // 10, "x": rng.normal(size=400)}
    assert found(table | {"y": area / 20 + rng.normal(size=400)}) == {}


def test_bare_codes_with_their_own_targets_get_a_warning_and_stay():
    rng = np.random.default_rng(0)
    code = rng.integers(1, 41, 800)
    y = rng.normal(size=41)[code] + rng.normal(size=800)
    [finding] = examined({"zq": code, "x": rng.normal(size=800), "y": y}).findings
    assert (finding.code, finding.columns, finding.serious) == ("possible_group", ("zq",), True)


def test_a_kept_subject_is_left_alone():
    assert found(panel("zq"), keep=["zq"]) == {}


def test_the_seal_keeps_subjects_found_by_layout_whole():
    study = quick(panel("zq"), "ridge", seal=0.2)
    used = np.bincount((study.predictions["row"].to_numpy() - 1) // 5, minlength=60)
    assert sorted(set(used)) == [0, 5]


def test_subjects_are_grouped_without_figures_if_lightgbm_is_missing(monkeypatch):
    def missing(*arguments, **keywords):
        raise CannotFitError("LightGBM is not installed")

    monkeypatch.setattr(stakes, "Bins", missing)
    [finding] = examined(panel("zq")).findings
    assert (finding.code, figures(finding)) == ("group", [])


def test_whole_numbers_that_should_repeat_and_never_do_are_ids():
    rng = np.random.default_rng(0)
    table = {"x": rng.normal(size=300), "y": rng.normal(size=300)}
    assert found(table | {"zq": rng.choice(1500, 300, replace=False)}) == {"identifier": ("zq",)}
    assert found(table | {"zq": rng.choice(1500, 300)}) == {}
    assert found(table | {"zq": rng.choice(10**6, 300, replace=False)}) == {}
