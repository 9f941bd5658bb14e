import html
import json
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.explain.explanation import Importance
from outsample.inference.estimates import Estimate
from outsample.numerals import precise, value_of
from outsample.report import page
from tests.cli.running import refusal, run
from tests.report import examples
from tests.studies import quick


def words(markup):
    body = re.sub(r"<(style|script)>.*?</\1>", "", markup.replace("<wbr>", ""), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture
def undrawn(monkeypatch):
    """Pictures take most of a page's time."""
    monkeypatch.setattr("outsample.report.plots.svg.svg", lambda panel: "")


def test_the_page_opens_with_the_answer_and_then_gives_its_evidence(undrawn):
    study = examples.two_classes()
    text = words(page.study_page(study.result))
    parts = [
        *(f"use {study.chosen.learner}", "on new rows", "single decision", "Watch for", "Next"),
        *(value_of(study.estimate["auc"]), "Each learner's cost", "Confusion matrix", "ROC"),
        *("exploration, not the estimate", "Permutation importance", "Partial dependence"),
        *('by "site"', "Learning curve", "Decision boundaries"),
        *("outsample.compare(", "We predicted"),
    ]
    position = 0
    for part in parts:
        position = text.index(part, position)


def test_an_unpenalised_model_shows_its_standard_errors_and_anova(undrawn):
    study = examples.amounts()
    text = words(page.study_page(study.result))
    for term, estimate, error in study.coefficients.select("term", "estimate", "error").rows():
        assert f"{term} {precise(estimate)} {precise(error)}" in text
    assert f"strong 1 {precise(study.anova['explained'][1])}" in text


def test_a_studys_coefficients_and_anova_are_those_of_r(shared, undrawn):
    expected = json.loads((shared / "reference/lm_prostate.json").read_text())["all_rows"]
    study = outsample.compare(shared / "data/prostate.csv", "lpsa", drop="train", learners="linear")
    theirs = pl.DataFrame(expected["coefficients"]).drop("term")
    np.testing.assert_allclose(study.coefficients["estimate", "error", "t", "p"], theirs, rtol=1e-6)
    anova = pl.DataFrame(expected["anova"])[:-1]
    np.testing.assert_allclose(study.anova["explained", "F"], anova["sum_sq", "f"], rtol=1e-6)
    text = words(page.study_page(study.result))
    assert all(precise(value) in text for value in (*theirs[:, 1], *anova["sum_sq"]))


def test_a_study_with_no_explanation_or_too_few_rows_still_has_a_page():
    fruit = {"length": [165, 218, 76, 145, 90], "width": [38, 39, 80, 35, 88], "y": list("BBOBO")}
    for study in (quick(fruit, "lda"), quick(fruit, "lda,cart", report=True)):
        assert "Leaderboard" in words(page.study_page(study.result))


def test_a_test_table_is_shown_beside_the_resampling(undrawn):
    later = examples.labelled(("no", "yes", "new"), rows=60, seed=1)
    study = quick(examples.labelled(), "lda", test=later, report=True)
    text = words(page.study_page(study.result))
    assert "On the test table" in text
    assert "Test table Resampling" in text


def test_users_text_is_escaped_in_the_page_and_the_notebook(undrawn):
    study = examples.hostile()
    result = replace(study.result, source="<img src=x>", command="a <b>")
    markup = page.study_page(result)
    assert markup.count("<script") == 1
    assert "<img src=x>" not in markup
    assert "\x1b" not in markup
    assert all(name in words(markup) for name in examples.HOSTILE[:4])
    named = replace(
        result, schema=replace(result.schema, target=replace(result.target, name="<i>"))
    )
    assert "&lt;i&gt;" in page.study_notebook(named)


def test_the_page_does_not_grow_with_the_rows():
    rng = np.random.default_rng(0)
    risk = rng.random(300_000)
    for y in (rng.random(len(risk)) < risk, risk + rng.random(len(risk))):
        column = {"score" if y.dtype == bool else "predicted": "p"}
        card = outsample.score({"y": y, "p": risk}, "y", **column)
        assert len(page.scoreboard_page(card, "")) < 500_000


def test_score_writes_its_page_unless_a_script_asks_for_json(tmp_path, monkeypatch, undrawn):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(examples.risks()).write_csv("risks.csv")
    command = "outsample score risks.csv --truth ill --score good --score poor"
    run(f"{command} --json")
    run(f"{command} --no-report")
    assert "--no-report" in refusal(f"{command} --no-report --out a.html")
    assert "--no-report" in refusal("outsample test a.study --no-report --out a.html")
    assert not list(tmp_path.glob("*.html"))
    assert run(command).out.splitlines()[-1].split() == ["Report", "risks.score.html"]
    run(f"{command} --json --out new/folder")
    assert "DeLong" in words((tmp_path / "new/folder/score.html").read_text("utf-8"))


def test_a_studys_tables_are_frames():
    study = examples.tree()
    assert study.confusion.columns == ["true", *(f"predicted_{k}" for k in study.model.classes_)]
    assert study.confusion.drop("true").to_numpy().sum() == 160
    assert study.importance["column"][0] == "strong"
    assert study.per_class["class"].n_unique() == 3
    assert study.measures.filter(measure="auc")["value"].item() == study.estimate["auc"].value
    assert study.trials.height == sum(study.result.method.learners.values())
    assert study.learning_curve["rows"].is_sorted()
    assert examples.two_classes().by_level.filter(measure="cost")["rows"].sum() == 128
    with pytest.raises(outsample.InputError, match="not linear"):
        study.coefficients  # noqa: B018


def test_a_column_in_use_is_explained_before_those_that_made_no_difference():
    harms = {"helps": Estimate(0.1), "idle": Estimate(0.0), "used": Estimate(-0.001)}
    assert Importance(harms, 100, 100, 3).leading == ["helps", "used", "idle"]


def test_a_score_of_many_models_ranks_them_all_and_tests_the_best_against_each(undrawn):
    card = examples.ten_models()
    text = words(page.scoreboard_page(card, "")).partition("Each model's AUC")[2]
    assert re.findall(r"模型_(\d)", text)[:10] == [name[-1] for name in card.ranked]
    assert card.ranked[0] == card.best
    gaps = {frozenset([c.a, c.b]): c for c in card.comparisons if c.measure == "auc"}
    for rival in card.ranked[1:]:
        gap = gaps[frozenset([card.best, rival])]
        ahead = value_of(gap.difference).removeprefix("-")
        assert f"{card.best} less {rival} AUC {gap.test} {ahead}" in text
