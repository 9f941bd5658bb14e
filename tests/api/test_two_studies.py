import functools

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm, sem

import outsample
from outsample.inference.spread import CROSS_VALIDATED
from tests.cli.running import refusal, run
from tests.studies import codes, quick

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")


def table(size=200):
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, size))
    y = np.where(a + 2 * b + random.logistic(size=size) > 0, "yes", "no")
    return pl.DataFrame({"a": a, "b": b, "noise": noise, "c": noise[::-1], "y": y})


@functools.cache
def study(*columns, **options):
    return quick(table()[[*columns, "y"]], "lda", **options)


def test_a_useful_column_helps_and_noise_does_not():
    useful = outsample.score(study("a"), study("a", "b"))
    assert useful.to_json()["addition"] == {"study": "b", "columns": ["b"], "helpful": True}
    assert 'Adding "b" helps' in repr(useful)
    idle = outsample.score(study("a", "b", "noise"), study("a", "b"))
    assert (idle.addition.study, idle.addition.helpful) == ("a", False)
    assert 'Adding "noise" helps' not in repr(idle)
    assert "do not show that adding" in repr(outsample.score(study("noise"), study("noise", "c")))
    assert outsample.score(study("a"), study("b")).addition is None


def test_the_test_is_paired_on_the_rows_that_both_held_out():
    studies = study("a", seal=0.2, seed=1), study("a", "b", seal=0.3, seed=2)
    both = studies[0].predictions.join(studies[1].predictions, on="row")
    yes = (both["truth"] == "yes").to_numpy()
    first, second = (
        -np.log(np.where(yes, both[f"probability_yes{end}"], both[f"probability_no{end}"]))
        for end in ("", "_right")
    )
    card = outsample.score(*studies)
    [found] = (each for each in card.comparisons if each.measure == "log_loss")
    gap, error = np.mean(first - second), sem(first - second) * CROSS_VALIDATED**0.5
    assert card.rows == len(both) < 140
    assert (found.difference.value, found.p) == pytest.approx((gap, 2 * norm.sf(gap / error)), 1e-4)
    assert "common_rows" in codes(card)
    assert "McNemar" not in {each.test for each in card.comparisons}


def test_each_study_keeps_its_own_estimate():
    card = outsample.score(study("a"), study("a", "b"), measure="brier")
    assert card.models["a"].estimate == study("a").estimate
    assert card.to_json()["best_on"] == "brier"


def test_a_gap_is_not_put_down_to_a_column_if_the_learners_differ_too():
    card = outsample.score(study("a"), quick(table().drop("noise", "c"), "naive_bayes"))
    assert (card.addition, codes(card)) == (None, ["different_search"])


def test_studies_that_were_split_differently_get_a_warning():
    grouped = quick(table().with_columns(g=pl.int_range(200) // 4), "lda", group="g")
    with pytest.warns(outsample.FindingWarning, match="same --group"):
        outsample.score(study("a"), grouped)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (table().reverse(), {}, "not of the same rows.*first in row"),
        (table().with_columns(y=pl.col("b")), {}, "same --task"),
        (table().with_columns(pl.col("y").str.to_uppercase() + "!"), {}, "has the classes"),
        (table(), {"positive": "no"}, "same --positive"),
        (table(), {"weight": np.arange(1, 201)}, "same --weight"),
        (pl.concat([table().with_columns(y=None), table()], how="vertical_relaxed"), {}, "no row"),
    ],
)
def test_studies_of_other_rows_are_refused(rows, options, message):
    with pytest.raises(outsample.InputError, match=message):
        outsample.score(study("a"), quick(rows[["a", "y"]], "baseline", **options))


def test_the_command_compares_two_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().write_csv("t.csv")
    study("a").save("old.study", report=False)
    study("a", "b").save("new.study", report=False)
    outsample.compare("t.csv", "a", learners="baseline", report=False, out="other.study")
    document = run("outsample score old.study new.study --json").json
    assert (document["best"], document["beyond_chance"]) == ("new.study", True)
    assert outsample.score("old.study", "new.study").to_json() == document
    assert 'Adding "b" helps' in run("outsample score old.study new.study").out
    assert "helps" in (tmp_path / "old-new.score.html").read_text()
    for arguments, message in {
        "old.study other.study": 'predicts "y", but other.study predicts "a"',
        "old.study": "only one is named",
        "old.study ./old.study": "both studies are",
        "old.study t.csv": "not a study's folder",
        "t.csv old.study": "not a study's folder",
        "old.study nowhere.study": "nowhere.study",
        "old.study new.study --by a": "--by is for a table",
        "old.study new.study --truth y": "--truth is for a table",
        "old.study --truth y": "--truth is for a table",
        "old.study new.study --out old.study/report.html": "study",
        "t.csv --score a": "Give --truth COL",
    }.items():
        assert message in refusal(f"outsample score {arguments}"), arguments
