"""What the summaries say first is what a reader needs, and is true."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import outsample
from outsample.finding import Finding
from outsample.report.clustering.page import clustering_notebook, clustering_page
from outsample.report.clustering.terminal import clustering_screen
from outsample.report.page import study_notebook, study_page
from outsample.report.terminal.study import study_screen

QUICK = {"effort": "quick", "threads": 1, "learners": "logistic", "report": False}


def patients(size=1500, seed=0, intercept=-2.6, slope=0.7):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=size)
    return pd.DataFrame({"x": x, "ill": (intercept + slope * x > rng.logistic(size=size)) * 1})


def said(shown):
    return " ".join(str(shown).split())


def quietly_tested(study, rows):
    with warnings.catch_warnings(action="ignore"):
        return study.test(rows)


def codes(tested):
    return {finding.code for finding in tested.findings}


@pytest.fixture(scope="module")
def rare():
    return outsample.compare(patients(), "ill", **QUICK)


def test_a_rare_class_leads_with_the_top_tenth_and_not_with_accuracy(rare):
    rows = rare.predictions.sort("probability_1", descending=True)["truth"]
    share = rows[:150].sum() / rows.sum()
    top = rare.to_json()["top_tenth"]
    assert top["low"] < top["value"] == pytest.approx(share)
    assert top["value"] < top["high"]
    assert f"top-ranked tenth holds {share:.0%}" in said(rare)
    assert "right for" not in said(rare)


def test_an_idle_threshold_is_named_with_one_that_flags_a_tenth(rare):
    threshold = float(said(rare).split("--threshold ")[1].split()[0])
    assert "flags almost no one" in said(rare)
    again = outsample.compare(patients(), "ill", threshold=threshold, **QUICK)
    assert again.predictions["predicted"].mean() == pytest.approx(0.1, abs=0.01)
    assert "flags almost no one" not in said(again)


def test_tied_scores_get_no_credit_for_the_order_of_the_file():
    card = outsample.score({"ill": [1] * 100 + [0] * 900, "p": [0.1] * 1000}, "ill", score="p")
    assert card.to_json()["models"]["p"]["top_tenth"]["value"] < 0.2


def test_an_accuracy_that_the_commonest_class_gets_never_stands_alone():
    table = {"y": ["a"] * 70 + ["b"] * 20 + ["c"] * 10, "guess": ["a"] * 99 + ["c"]}
    assert "against 0.700 for always saying the commonest" in said(
        outsample.score(table, "y", "guess")
    )


@pytest.mark.parametrize("intercept", [-2.6, 2.6])
@pytest.mark.parametrize(
    ("measure", "other"),
    [("recall", "specificity"), ("specificity", "recall"), ("precision", "recall")],
)
def test_a_one_sided_measure_gives_a_useful_model(measure, other, intercept):
    study = outsample.compare(patients(intercept=intercept), "ill", measure=measure, **QUICK)
    found = {name: estimate.value for name, estimate in study.estimate.items()}
    assert found[measure] == pytest.approx(found[other], abs=0.1)
    assert found["balanced_accuracy"] > 0.53
    assert study.leaderboard["learner"][0] == "logistic"


def test_a_test_says_when_the_model_is_no_better_than_guessing(rare):
    tested = quietly_tested(rare, patients(3000, seed=1, slope=0, intercept=-2.4))
    assert repr(tested).split("\n")[0].endswith("the saved model is no better than guessing")
    assert tested.to_json()["findings"][0]["serious"] is True
    assert not codes(quietly_tested(rare, patients(3000, seed=2)))
    assert "no_better_than_guessing" not in codes(quietly_tested(rare, patients(40, seed=3)))


def test_a_test_says_when_the_rate_or_the_mean_is_off(rare):
    rows = patients(2000, seed=1, intercept=-2.1)
    [finding] = quietly_tested(rare, rows).findings
    assert f"{rare.model.predict_proba(rows)[:, 1].mean():.1%} of these rows" in finding.message
    assert f"{rows.ill.mean():.1%} is observed" in finding.message

    x, noise = np.random.default_rng(0).normal(size=(2, 800))
    rows = pd.DataFrame({"x": x, "y": 3 * x + noise})
    study = outsample.compare(rows[:400], "y", **QUICK | {"learners": "ridge"})
    assert not codes(quietly_tested(study, rows[400:]))
    assert codes(quietly_tested(study, rows[400:].assign(y=rows.y + 1))) == {"biased_predictions"}


def test_with_costs_the_cheapest_model_wins():
    ill = np.arange(400) % 4 == 0
    table = {"ill": ill, "lax": ill & (np.arange(400) > 120), "wary": ill | (np.arange(400) < 90)}
    card = outsample.score(table, "ill", ["lax", "wary"], costs={(True, False): 20})
    assert '"wary" has the best cost' in said(card)
    assert (card.to_json()["best"], card.to_json()["best_on"]) == ("wary", "cost")


def test_a_model_with_only_labels_takes_part_or_is_named():
    rows = patients(intercept=0)
    rows = rows.assign(weak=1 / (1 + np.exp(-rows.x)), none=0.4, labels=rows.ill)
    text = said(outsample.score(rows, "ill", "labels", ["weak", "none"]))
    assert text.index('"labels" has the best accuracy') < text.index('"labels" has no AUC')


def test_doing_nothing_does_not_win_on_a_rare_class():
    rows = patients().assign(nobody=0, some=lambda rows: (rows.x > 0.5) * 1)
    assert '"some" has the best' in said(outsample.score(rows, "ill", ["nobody", "some"]))


def test_a_serious_finding_is_named_on_the_first_screen_and_given_whole_below_it(rare, monkeypatch):
    monkeypatch.setattr("outsample.report.plots.svg.svg", lambda panel: "")
    findings = (Finding("copies", "Rows are repeated.", serious=True),)
    study = replace(rare.result, findings=findings)
    blobs = np.random.default_rng(0).normal(size=(120, 2)) + 12 * (np.arange(120) % 2)[:, None]
    clusters = outsample.cluster(blobs, k=2, methods="kmeans", threads=1).result
    clusters = replace(clusters, findings=findings)
    for shown in (
        study_screen(study, None),
        study_notebook(study),
        study_page(study).split("<body>")[1],
        clustering_screen(clusters, None),
        clustering_notebook(clusters),
        clustering_page(clusters).split("<body>")[1],
    ):
        places = [
            *map(said(shown).index, ["are copies", "Settle the warning", "Rows are repeated."])
        ]
        assert places == sorted(places)
