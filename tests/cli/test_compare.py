import json
from pathlib import Path

import polars as pl
import pytest

from tests.cli.running import refusal, run
from tests.studies import without_times

pytestmark = pytest.mark.usefixtures("among_the_examples")

LOANS = "outsample compare loans.csv --target status"
QUICK = f"{LOANS} --no-report --learners lda"
FRUIT = """length,width,weight,fruit
165,38,172,Banana
218,39,230,Banana
76,80,145,Orange
145,35,150,Banana
90,88,160,Orange
"""


def files():
    return sorted(Path().rglob("*"))


def test_json_is_one_document_with_the_keys_that_scripts_read():
    ran = run(f"{QUICK},knn --json")
    study = ran.json
    opening = {key: study[key] for key in ("format", "task", "rows", "measure", "positive")}
    assert list(opening.values()) == [2, "classify", 300, "log_loss", "bad"]
    assert study["chosen"]["learner"] in ("lda", "knn")
    assert study["chosen"]["threshold"] == 0.5
    assert study["chosen"]["settings"]
    assert [study["method"][key] for key in ("plan", "folds", "level")] == ["nested", 5, 0.95]
    assert study["beats_baseline"] is True
    for estimate in study["estimate"].values():
        assert estimate["low"] < estimate["value"] < estimate["high"]
    assert {"auc", "accuracy", "kappa", "log_loss"} <= study["estimate"].keys()
    assert {row["learner"] for row in study["leaderboard"]} == {"lda", "knn", "baseline"}
    for row in study["leaderboard"]:
        assert row.keys() == {"learner", "settings", "estimate", "tied_with_best", "seconds"}
    assert study["left_out"] == study["findings"] == []
    assert 'The positive class is "bad"' in " ".join(ran.err.split())


def test_an_undefined_value_is_null_with_a_reason():
    precision = run(f"{QUICK} --choose baseline --json").json["estimate"]["precision"]
    assert precision["value"] is None
    assert precision["reason"]


def test_the_summary_fits_the_terminal_and_opens_with_the_next_command():
    lines = run(f"{LOANS} --learners lda").out.splitlines()
    assert lines[0] == 'To predict "status", use lda'
    assert max(map(len, lines)) <= 80
    assert lines[lines.index("") - 1].endswith("outsample predict loans.study NEW_ROWS.csv")
    assert Path("loans.study/report.html").is_file()


def test_the_folder_holds_what_was_printed_and_a_prediction_for_each_row():
    printed = run(f"{QUICK} --json --out studies/first").json
    saved = json.loads(Path("studies/first/study.json").read_text())
    assert saved == printed | {"data": saved["data"]}
    assert len(pl.read_csv("studies/first/predictions.csv")) == 300
    assert not Path("studies/first/report.html").exists()
    assert [path.name for path in Path("studies").iterdir()] == ["first"]


def test_a_table_on_standard_input_gives_the_same_study():
    piped = run(
        QUICK.replace("loans.csv", "-") + " --json", stdin=Path("loans.csv").read_bytes()
    ).json
    assert without_times(piped) == without_times(run(f"{QUICK} --json").json)
    assert Path("input.study").is_dir()


def test_rows_with_no_target_are_left_out_and_counted():
    command = "outsample compare penguins.csv --target sex --learners lda --no-report"
    assert "Left out 11 rows with no target" in run(command).out
    study = run(f"{command} --json").json
    assert study["rows"] == 333
    finding = next(each for each in study["findings"] if each["code"] == "missing_target")
    assert finding["columns"] == ["sex"]


def test_five_rows_give_a_model_and_a_wide_interval():
    Path("fruit.csv").write_text(FRUIT)
    study = run("outsample compare fruit.csv --target fruit --effort quick --no-report --json").json
    accuracy = study["estimate"]["accuracy"]
    assert accuracy["high"] - accuracy["low"] > 0.4
    assert not study["beats_baseline"]
    assert len(run("outsample predict fruit.study fruit.csv").rows) == 5


def test_costs_decide_the_measure_and_the_predictions_and_are_said_in_words():
    said = " ".join(run(f"{QUICK} --cost bad good 5").out.split())
    assert 'Predicting "good" when the truth is "bad" costs 5.' in said
    study = run("outsample show loans.study --json").json
    assert study["measure"] == "cost"
    assert study["costs"] == [{"true": "bad", "predicted": "good", "cost": 5}]
    (_, missed), (false_alarms, _) = study["confusion"]["counts"]
    assert study["estimate"]["cost"]["value"] == pytest.approx((5 * missed + false_alarms) / 300)
    for row in run("outsample predict loans.study later_loans.csv").rows:
        assert (row["predicted"] == "bad") == (float(row["probability_bad"]) > 1 / 6)


def test_set_gives_the_grid():
    grid = "--set knn.n_neighbors=3,9 --set knn.n_neighbors=27 --set knn.weights=distance"
    study = run(f"{QUICK},knn {grid} --choose knn --json").json
    tried = [trial["settings"] for trial in study["complexity_curves"]["knn"]]
    assert tried == [{"n_neighbors": k, "weights": "distance"} for k in (27, 9, 3)]
    assert study["chosen"]["settings"] in tried


def test_a_dry_run_gives_the_plan_of_the_real_one_and_writes_nothing():
    before = files()
    command = "outsample compare visits.csv --target improved --learners lda --no-report"
    assert "5-fold" in run(f"{command} --dry-run").out
    plan = run(f"{command} --dry-run --json").json
    assert files() == before
    assert "estimate" not in plan
    assert [finding["code"] for finding in plan["findings"]] == ["group"]
    assert plan["method"] == run(f"{command} --json").json["method"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,a\n2,b\n", "too few rows"),
        ("x,y\n" + "".join(f"{x}.5,a\n" for x in range(9)), "only one"),
        ("x,y\n" + "".join(f"{x}.5,\n" for x in range(9)), "has nothing in it"),
        ("y\n" + "a\nb\n" * 9, "no column left"),
    ],
    ids=["empty", "only a header", "too few rows", "one class", "empty target", "no feature"],
)
def test_a_table_that_cannot_be_studied_is_refused(content, words):
    Path("bad.csv").write_text(content)
    before = files()
    assert words in refusal("outsample compare bad.csv --target y --json")
    assert files() == before


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("outsample compare nowhere.csv --target status", "nowhere.csv"),
        ("outsample compare loans.csv --target staus", 'Did you mean "status"?'),
        (f"{LOANS} --drop incme", 'Did you mean "income"?'),
        (f"{LOANS} --learners random_forest", 'Did you mean "forest"?'),
        (f"{LOANS} --measure roc_auc", 'Did you mean "auc"?'),
        (f"{LOANS} --measure rmse", "rmse"),
        (f"{LOANS} --positive awful", '"awful"'),
        (f"{LOANS} --cost bad godo 5", '"godo"'),
        (f"{LOANS} --set knn.n_neighbours=3", 'Did you mean "n_neighbors"?'),
        (f"{LOANS} --set knn.n_neighbors=0", "from 1"),
        (f"{LOANS} --set n_neighbors", "knn.n_neighbors=1,3,5"),
        (f"{QUICK} --set knn.n_neighbors=3", "Add knn to --learners"),
        (f"{LOANS} --effort fast", "quick, standard, thorough"),
        (f"{LOANS} --seal 20", "such as 0.2"),
        (f"{LOANS} --folds 1", "from 2"),
        (f"{LOANS} --test penguins.csv", "penguins.csv"),
        (f"{LOANS} --out .", "is not a study"),
        (f"{LOANS} --out penguins.csv", "is a file"),
    ],
    ids=lambda value: value.removeprefix(LOANS).strip(),
)
def test_a_bad_option_is_refused_before_anything_is_written(command, words):
    before = files()
    assert words in refusal(command)
    assert files() == before
