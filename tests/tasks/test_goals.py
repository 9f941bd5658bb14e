import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import outsample
from outsample.measures.predictions import Predictions, both_classes
from outsample.tasks.goals import Goal
from outsample.tasks.measures import find_measure
from tests.cli.running import refusal, run
from tests.studies import codes, quick


def scored(size, seed, weighted=False):
    random = np.random.default_rng(seed)
    risk = expit(1.5 * random.normal(size=size) - 2)
    truth = (random.random(size) < risk).astype(int)
    weights = np.where(risk > 0.2, 1.0, 3.0) if weighted else None
    return Predictions(truth, None, both_classes(risk, 1), classes=2, weights=weights)


def gives(goal, decision, rows):
    decided = replace(rows, predicted=decision.apply(rows.scores))
    return find_measure(goal.measure, "classify").value(decided)


def table(size=300, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, size))
    return {"a": a, "b": b, "y": np.where(random.random(size) < expit(1.5 * a - 1), "yes", "no")}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "goal", [Goal("recall", 0.9), Goal("precision", 0.4), Goal("flagged", 0.1)], ids=str
)
def test_a_goal_is_met_on_average_on_new_rows(goal, weighted):
    new = scored(20_000, 0, weighted)
    decisions = (goal.decision(scored(200, seed, weighted)) for seed in range(1, 301))
    # With 36 positives, the plain quantile would find 88%.
    reached = [gives(goal, each, new) for each in decisions if each.nearest is None]
    assert np.mean(reached) == pytest.approx(goal.share, abs=0.012)
    assert len(reached) > 250


def test_repeats_of_the_rows_count_once():
    rows, goal = scored(200, 1), Goal("recall", 0.9)
    again = goal.decision(rows.take(np.tile(np.arange(200), 4)), copies=4)
    assert again.threshold == pytest.approx(goal.decision(rows).threshold)


def test_tied_scores_find_too_many_or_flag_too_few():
    rows = scored(2000, 1)
    rows = replace(
        rows, scores=both_classes(np.digitize(rows.scores[:, 1], [0.1, 0.5]) / 4 + 0.1, 1)
    )
    recall, top, tiny = Goal("recall", 0.4), Goal("flagged", 0.5), Goal("flagged", 0.01)
    assert gives(recall, recall.decision(rows), rows) > 0.8
    assert recall.decision(rows).nearest is None
    for goal in (top, tiny):
        assert goal.decision(rows).nearest == pytest.approx((rows.scores[:, 1] > 0.5).mean(), 0.01)


def test_scores_that_only_tell_the_folds_apart_flag_all_or_none():
    folds = np.arange(200) % 5
    rows = replace(scored(200, 1), scores=both_classes(0.2 + folds / 100, 1), folds=folds)
    goals = Goal("recall", 0.5), Goal("flagged", 0.2), Goal("precision", 0.5)
    assert [goal.decision(rows).threshold for goal in goals] == [0, 1, 1]


def test_few_positives_cannot_vouch_for_a_very_high_recall():
    rows = scored(200, 1)
    found = rows.truth.sum()
    assert Goal("recall", 0.9999).decision(rows).nearest == pytest.approx(found / (found + 1))


@pytest.mark.parametrize(
    ("option", "measure", "share"),
    [("recall", "recall", 0.9), ("precision", "precision", 0.7), ("top", "flagged", 0.1)],
)
def test_a_study_saves_a_threshold_that_gives_its_goal(option, measure, share):
    study = quick(table(1000), "logistic", **{option: share})
    assert study.to_json()["goal"] == {
        "measure": measure,
        "share": share,
        "met": True,
        "nearest": None,
    }
    assert study.estimate[measure].low < share < study.estimate[measure].high
    assert study.test(table(5000, 1)).estimate[measure].value == pytest.approx(share, abs=0.05)


def test_a_folds_own_labels_never_move_its_threshold():
    rows = table() | {"fold": np.arange(300) % 3}
    flipped = rows | {"y": np.where(rows["fold"] == 0, rows["y"][::-1], rows["y"])}
    first, second = (
        quick(each, "logistic", recall=0.8, fold="fold").result.held_out.answers[::3]
        for each in (rows, flipped)
    )
    assert 0 < first.mean() < 1
    assert (first == second).all()


def test_a_goal_out_of_reach_says_so_with_the_nearest():
    weak = table() | {"a": table()["a"] + 2 * table(seed=1)["a"]}
    with pytest.warns(outsample.FindingWarning, match="--precision 0.99 cannot be met"):
        study = quick(weak, "logistic", precision=0.99)
    assert "goal_not_met" in codes(study)
    assert study.chosen.nearest == study.estimate["precision"].value < 0.9
    assert study.to_json()["goal"]["met"] is False


def test_a_model_gains_nothing_by_giving_up_the_goal():
    stump = {"cart.max_depth": [1]}  # its one threshold finds more, at too low a precision
    study = quick(table(600), "logistic,cart", set=stump, precision=0.8, measure="recall")
    assert (study.chosen.learner, study.chosen.nearest) == ("logistic", None)
    assert "break_even" not in codes(study)


def test_the_command_tells_of_the_goal_in_the_summary_the_page_and_a_test(tmp_path):
    out = tmp_path / "s.study"
    options = f"--target status --learners lda --effort quick --recall 0.8 --out {out}"
    summary = " ".join(run(f"outsample compare examples/loans.csv {options}").out.split())
    for text in (summary, (out / "report.html").read_text()):
        assert "On new rows, it flags" in text
        assert "set for --recall 0.8" in re.sub("<[^>]*>", "", text)
        assert "Calibration slope" in text
    tested = run(f"outsample test {out} examples/later_loans.csv --no-report")
    assert "set for --recall 0.8" in " ".join(tested.out.split())
    assert len(outsample.load(out).decision_curve) == 99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("sex --recall 0.8 --top 0.1", "--recall 0.8 and --top 0.1 each set the threshold"),
        ("sex --precision 0.8 --threshold 0.3", "and --threshold each set"),
        ("sex --top 0.1 --cost male female 2", "and --cost each set"),
        ("sex --recall 80", "such as 0.8"),
        ("sex --top 0", "such as 0.1"),
        ("species --recall 0.8", '"species" has 3'),
        ("body_mass_g --top 0.1", "is for regression"),
        ("sex --recall 0.8 --measure recall", "--measure precision"),
        ("sex --measure calibration_slope", "no model can be chosen"),
        ("sex --measure lift", "--top 0.1"),
        ("species --measure ks", "for two classes"),
    ],
)
def test_options_that_conflict_get_one_error(options, message):
    command = f"outsample compare examples/penguins.csv --dry-run --target {options}"
    assert message in refusal(command)


def test_a_lucky_top_ten_does_not_meet_a_precision():
    truth = np.r_[np.arange(10) % 3 < 2, np.arange(990) % 20 == 19].astype(int)
    rows = Predictions(truth, None, both_classes(np.geomspace(0.15, 0.01, 1000), 1), classes=2)
    assert Goal("precision", 0.5).decision(rows).nearest < 0.4
