"""The report's summary of the reasons."""

import html

import numpy as np
import pytest

import outsample.explain
from outsample.report.page import study_page
from tests.studies import quick

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    up, down, bowl = rng.normal(size=(3, 400)).round(5)
    shop = rng.choice(["<b>", "plain", "cheap"], 400)
    y = 5 * up - 3 * down + 1.5 * bowl**2 + 2.0 * (shop == "<b>") - (shop == "cheap")
    return {"up": up, "down": down, "bowl": bowl, "shop": shop, "y": y}


@pytest.fixture(scope="module")
def study(table):
    return quick(table, "polynomial", report=True)


def test_each_column_has_its_size_and_direction(study, table):
    found = {each["column"]: each for each in study.to_json()["reasons"]}
    directions = {name: each["direction"] for name, each in found.items()}
    assert directions == {"up": "up", "down": "down", "bowl": "mixed", "shop": "levels"}
    assert found["shop"]["levels"] == ["<b>", "cheap"]
    assert found["up"]["size"] == pytest.approx(5 * np.abs(table["up"]).mean(), rel=0.15)
    assert study.reasons["column"].to_list() == [*found]


def test_the_page_shows_rows_only_when_asked_and_as_explain_gives_them(study, table, monkeypatch):
    monkeypatch.setattr("outsample.report.plots.svg.svg", lambda *arguments, **keywords: "")
    hidden, shown = (study_page(study.result, show_rows) for show_rows in (False, True))
    assert "Higher lowers it" in hidden
    assert "Highest fifth" in hidden
    assert 'Highest for "<b>", lowest for "cheap"' in html.unescape(hidden)
    assert "<b>&" not in hidden
    example = study.result.explanation.reasons.examples[0]
    row = {name: cells[[example.row - 1]] for name, cells in table.items()}
    [values] = study.model.explain(row).values
    assert {name: amount for name, _, amount in example.reasons} == dict(
        zip(table, values, strict=False)
    )
    assert [f"up = {row['up'][0]:g} (" in page for page in (hidden, shown)] == [False, True]


def test_many_classes_name_the_one_that_a_column_points_to(table):
    labels = np.array(["low", "mid", "high"])[np.digitize(table["down"], [-0.5, 0.5])]
    leading = quick(table | {"y": labels}, "lda", report=True).to_json()["reasons"][0]
    assert (leading["column"], leading["direction"], leading["label"]) == ("down", "up", "high")


def test_a_study_without_a_report_computes_none(table, monkeypatch):
    monkeypatch.setattr(outsample.explain, "reason_summary", None)
    assert quick(table, "ridge", by="shop").to_json()["reasons"] is None
