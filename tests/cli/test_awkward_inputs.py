"""Faults that users of other tools have reported, each run from its own command line."""

import json
import math
import shutil
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

from tests.cli.running import run


@pytest.fixture
def case(shared, tmp_path, monkeypatch, request):
    """The result of each command of the case that the test is named after."""
    name = request.node.name.removeprefix("test_").replace("_", "-")
    cases = json.loads((shared / "inputs" / "cases.json").read_text())
    [line] = (case["command"] for case in cases if case["name"] == name)
    for file in (shared / "inputs" / name).iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    monkeypatch.chdir(tmp_path)
    if name != "odd-column-names":  # drawing the page takes longer than the study
        line = line.replace("--out study", "--out study --no-report")
    return [run(command.replace("> study.out", "")) for command in line.split("&&")]


def values(estimate):
    return {name: found and found["value"] for name, found in estimate.items()}


def scored(ran, column="guess"):
    return values(ran.json["models"][column]["estimate"])


def column(ran, name):
    return [row[name] for row in ran.rows]


def messages(ran):
    return " ".join(finding["message"] for finding in ran.json["findings"])


def leaderboard(ran):
    return {row["learner"]: values(row["estimate"]) for row in ran.json["leaderboard"]}


def inspected(ran):
    return {c["name"]: (c["kind"], c["missing"]) for c in ran.json["columns"]}


def probabilities(row):
    return [float(cell) for name, cell in row.items() if name.startswith("probability_")]


def test_every_case_has_a_test(shared):
    cases = json.loads((shared / "inputs" / "cases.json").read_text())
    assert {f"test_{case['name'].replace('-', '_')}" for case in cases} <= set(globals())


def test_rare_class(case):
    study, predicted = case
    assert study.json["rows"] == 120
    assert math.isfinite(study.json["estimate"]["log_loss"]["value"])
    assert all(label in messages(study) for label in ("single", "rare"))
    assert column(predicted, "predicted") == ["yes", "no"]
    for row in predicted.rows:
        assert (len(probabilities(row)), sum(probabilities(row))) == (4, approx(1))


def test_class_only_in_test(case):
    tested = case[1]
    assert (tested.json["rows"], values(tested.json["estimate"])["accuracy"]) == (60, approx(0.9))
    assert "maybe" in tested.out + tested.err


def test_unseen_category(case):
    rows = case[1].rows
    assert (len(rows), rows[0]["predicted"], rows[2]["predicted"]) == (4, "yes", "no")
    assert probabilities(rows[1]) == probabilities(rows[3])
    assert all(word in case[1].err for word in ("colour", "2 cells", "violet", "aqua"))


def test_column_order(case):
    _, shuffled, same = case
    assert column(shuffled, "predicted") == ["yes", "no", "yes", "no"]
    assert list(map(probabilities, shuffled.rows)) == list(map(probabilities, same.rows))
    assert "memo" in shuffled.rows[0]


def test_label_spelling(case):
    expected = {
        "accuracy": 0.85,
        "precision": 30 / 35,
        "recall": 0.75,
        "f1": 0.8,
        "kappa": 0.680851,
    }
    assert case[0].json["positive"] == "1"
    assert {name: scored(case[0])[name] for name in expected} == approx(expected, abs=1e-6)


def test_leading_zeros(case):
    read, _, predicted = case
    assert inspected(read)["zone"][0] == "category"
    assert list(predicted.rows[0])[-2:] == ["probability_01", "probability_02"]
    assert column(predicted, "predicted") == ["01", "01"]
    assert (predicted.rows[0]["ref"], predicted.rows[0]["b"]) == ("0001", "0.10")


def test_na_is_a_category(case):
    read, study, predicted = case
    expected = {"region": ("category", 6), "b": ("number", 3), "target": ("category", 0)}
    assert (inspected(read), study.json["rows"]) == (expected, 150)
    assert column(predicted, "predicted") == ["None", "Mild"]


def test_question_mark_in_numbers(case):
    assert (inspected(case[0])["a"], case[0].json["rows"]) == (("number", 7), 120)


def test_missing_target(case):
    assert case[0].json["rows"] == 113
    assert "7 rows with no target" in messages(case[0])
    lines = Path("train.csv").read_text().splitlines()[1:]
    header, *rows = next(Path("study").glob("*.csv")).read_text().splitlines()
    labelled = {number for number, line in enumerate(lines, 1) if not line.endswith(",")}
    assert {int(row.split(",")[0]) for row in rows} == labelled
    assert header.count("probability_") == 2


def test_positive_class(case):
    found = [[scored(ran)[name] for name in ("recall", "specificity", "precision")] for ran in case]
    assert found == [approx([0.9, 0.75, 18 / 38]), approx([0.75, 0.9, 60 / 62])]


def test_auc_direction(case):
    [ran] = case
    assert scored(ran, "margin")["auc"] == approx(0.901515, abs=1e-6)
    assert scored(ran, "backwards")["auc"] == approx(0.098485, abs=1e-6)
    assert scored(ran, "margin").get("log_loss") is scored(ran, "margin").get("brier") is None
    assert "backwards" in messages(ran)


def test_undefined_precision(case):
    expected = {"precision": None, "recall": 0, "specificity": 1, "f1": 0, "accuracy": 0.9}
    expected |= {"balanced_accuracy": 0.5, "kappa": 0, "mcc": None}
    assert {name: scored(case[0])[name] for name in expected} == approx(expected)
    assert case[0].json["models"]["guess"]["estimate"]["recall"]["high"] > 0.25


def test_auc_interval_degenerate(case):
    for model in case[0].json["models"].values():
        auc = model["estimate"]["auc"]
        assert (auc["value"], auc["low"], auc["high"]) == (approx(0.635593, abs=1e-6), None, None)
    assert {comparison["p"] for comparison in case[0].json["comparisons"]} <= {1, None}


def test_constant_truth_r2(case):
    found = [scored(case[0])[name] for name in ("r2", "mae", "rmse")]
    assert found == approx([None, 0.016455, 0.0212], abs=1e-6)


def test_odd_column_names(case):
    assert min(leaderboard(case[0])[name]["auc"] for name in ("boosting", "logistic")) > 0.8
    page = Path("study/report.html").read_text()
    assert all(name in page for name in ("dose [mg]: 1/2", "^t.*$", "温度 &lt;b&gt;"))
    assert "温度 <b>" not in page


def test_duplicate_column_names(case):
    assert '"a_2"' in messages(case[0])


def test_integer_target(case):
    assert case[0].json["task"] == "regress"
    assert case[0].json["estimate"]["r2"]["value"] > 0.85
    assert "--task" in run("outsample show study").out


def test_target_encoding_leak(case):
    estimate = values(case[0].json["estimate"])
    assert 0.35 < estimate["auc"] < 0.65
    assert estimate["log_loss"] >= 0.66
    assert ("identifier", ["ticket"]) in [
        (f["code"], f["columns"]) for f in case[0].json["findings"]
    ]


def test_labels_and_output_names(case):
    labels = ["<= 5 kg", "5-20 kg", "très lourd, 20+"]
    assert column(case[1], "predicted_2") == labels
    assert column(case[1], "predicted") == ["old1", "old2", "old3"]
    assert {f"probability_{label}" for label in labels} < set(case[1].rows[0])
    assert "predicted_2" in case[1].err


def test_probabilities_from_any_learner(case):
    study, predicted = case
    first, second = map(probabilities, predicted.rows)
    assert (sum(first), first[1] > 0.5 > second[1]) == (approx(1), True)
    assert all(
        math.isfinite(leaderboard(study)[name]["log_loss"]) for name in ("svm", "perceptron")
    )


def test_too_few_rows_for_folds(case):
    board = leaderboard(case[0])
    assert case[0].json["estimate"]["accuracy"]["value"] > 0.8
    assert "knn" in board
    assert "75" in json.dumps(case[0].json["left_out"])
    assert board["boosting"]["accuracy"] > board["baseline"]["accuracy"]


def test_auc_from_labels(case):
    assert case[0].json["estimate"]["auc"]["value"] == approx(0.933, abs=0.03)


@pytest.mark.parametrize(
    ("name", "target", "rows", "classes"),
    [
        ("weather.nominal", "play", 14, 2),
        ("weather.numeric", "play", 14, 2),
        ("iris", "class", 150, 3),
        ("labor", "class", 57, 2),
        ("labor.sparse", "class", 57, 2),
        ("soybean", "class", 683, 19),
        ("vote", "class", 435, 2),
        ("credit-g", "class", 1000, 2),
        ("segment-challenge", "class", 1500, 7),
        ("segment-test", "class", 810, 7),
        ("contact-lenses", "contact-lenses", 24, 3),
        ("cpu.with.vendor", "class", 209, 0),
        ("ReutersCorn-test", "class-att", 604, 2),
        ("reuters_words.sparse", "class-att", 604, 2),
        ("airline", "passenger_numbers --time Date", 144, 0),
    ],
)
def test_wekas_samples_give_a_study_and_predictions(shared, tmp_path, name, target, rows, classes):
    table, folder = shared / "data" / "arff" / f"{name}.arff", tmp_path / "study"
    learner = "naive_bayes" if classes else "ridge"
    options = f"--learners {learner} --folds 3 --repeats 1 --no-report --json"
    study = run(f"outsample compare '{table}' --target {target} --out '{folder}' {options}")
    predicted = run(f"outsample predict '{folder}' '{table}'")
    assert (study.json["rows"], len(predicted.rows)) == (rows, rows)
    assert len(probabilities(predicted.rows[0])) == classes
