from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix

import outsample
from tests.cli.running import refusal, run
from tests.studies import quick


def applicants(size=600, seed=0):
    """The outcome is commoner in the south, so a calibrated model has more false alarms there."""
    random = np.random.default_rng(seed)
    south = random.random(size) < 0.4
    a = random.normal(size=size) + 2 * south
    risk = 1 / (1 + np.exp(2 - 1.5 * a))
    y = np.where(random.random(size) < risk, "yes", "no")
    return pl.DataFrame({"a": a, "site": np.where(south, "south", "north"), "y": y})


def test_each_levels_rates_are_those_of_its_weighted_confusion_matrix():
    rows = applicants().with_columns(risk=1 / (1 + (2 - pl.col("a")).exp()), w=pl.col("a").abs())
    rows[0, "risk"] = None  # its level must leave with it
    card = outsample.score(rows, "y", score="risk", weight="w", by="site")
    [by] = card.to_json()["models"]["risk"]["by"]
    alarms = {}
    for level in by["levels"]:
        part = rows.drop_nulls().filter(site=level["level"])
        table = confusion_matrix(part["y"] == "yes", part["risk"] > 0.5, sample_weight=part["w"])
        rates = table / table.sum(axis=1, keepdims=True)
        expected = {
            "flagged": table[:, 1].sum() / table.sum(),
            "missed": rates[1, 0],
            "false_alarms": alarms.setdefault(level["level"], rates[0, 1]),
            "observed_expected": table[1].sum() / (part["risk"] * part["w"]).sum(),
        }
        assert {k: level["estimate"][k]["value"] for k in expected} == pytest.approx(expected)
    gap = card.models["risk"].gaps.filter(measure="false_alarms").row(0, named=True)
    assert gap["value"] == pytest.approx(alarms["south"] - alarms["north"])
    assert gap["beyond_chance"] == by["gaps"]["false_alarms"]["beyond_chance"] == ["south", "north"]


@pytest.mark.filterwarnings("ignore:This is look")
def test_a_study_and_its_tests_show_a_gap_in_a_column_that_it_never_used(tmp_path):
    study = quick(applicants(), "lda", by="site", drop="site", seal=0.4)
    study.save(tmp_path / "s", report=False)
    study, later = outsample.load(tmp_path / "s"), applicants(seed=1)
    for each, rows in ((study, 360), (study.test(), 240), (study.test(later), 600)):
        [by] = each.to_json()["by"]
        assert by["gaps"]["false_alarms"]["beyond_chance"] == ["south", "north"]
        assert each.by_level.filter(measure="missed")["rows"].sum() == rows
    assert "by" not in study.test(later.drop("site")).to_json()
    assert study.test(later, by="a").by_level["level"].n_unique() == 4

    summary = run(f"outsample test {tmp_path / 's'} --by site").out
    assert "Flagged  Missed  False alarms" in summary
    assert 'False alarms: "south" is above "north"' in summary
    assert "false alarms the share" in (tmp_path / "s" / "test.html").read_text()
    assert 'stored without "a"' in refusal(f"outsample test {tmp_path / 's'} --by a")


def test_amounts_get_a_gap_in_their_error():
    a = np.random.default_rng(0).normal(size=200)
    table = {"y": a * np.tile([1, 3], 100), "guess": 0 * a, "site": ["calm", "wild"] * 100}
    card = outsample.score(table, "y", "guess", by="site")
    assert 'MAE: "wild" is above "calm"' in repr(card)


def test_an_unknown_column_is_named():
    command = "outsample score examples/loans.csv --truth status --score amount --json --by hom"
    assert 'Did you mean "home"' in refusal(command)


def test_a_threshold_that_swings_between_folds_does_not_hide_a_gap():
    """344 single and 1,073 married applicants differ in false alarms by six standard errors."""
    study = outsample.compare(
        Path(__file__).parents[2] / "examples/credit.csv",
        "status",
        drop="marital",
        by="marital",
        costs={("bad", "good"): 4},
        learners="scorecard",
        set={"scorecard.max_conditions": 10},
        seal=0.25,
        report=False,
    )
    gap = study.gaps.filter(measure="false_alarms").row(0, named=True)
    assert gap["beyond_chance"] == ["single", "married"]
