from pathlib import Path

import polars as pl
import pytest

from tests.cli.running import refusal, run

pytestmark = pytest.mark.usefixtures("among_the_examples")

COMPARE = "outsample compare loans.csv --target status --no-report --learners lda"
TEST = "outsample test loans.study --no-report"


def codes(document):
    return [finding["code"] for finding in document["findings"]]


def test_sealed_rows_are_scored_later_and_a_second_look_is_named():
    study = run(f"{COMPARE} --seal 0.2 --json").json
    first, second = run(f"{TEST} --json").json, run(f"{TEST} --json").json
    assert (study["rows"], first["rows"]) == (240, 60)
    assert (first["looks"], second["looks"]) == (1, 2)
    assert (codes(first), codes(second)) == ([], ["repeated_look"])
    assert first["estimate"] == second["estimate"] != study["estimate"]
    assert "This is look 3" in run(TEST).out


def test_a_new_study_does_not_forget_the_looks():
    run(f"{COMPARE} --seal 0.2")
    run(TEST)
    run(f"{COMPARE},knn --seal 0.2 --drop home")
    assert run(f"{TEST} --json").json["looks"] == 2


def test_a_table_scores_as_its_predictions_do_and_as_it_does_in_compare():
    study = run(f"{COMPARE} --test later_loans.csv --json").json
    tested = run(f"{TEST} later_loans.csv --json").json
    rows = run("outsample predict loans.study later_loans.csv").rows
    right = sum(row["predicted"] == row["status"] for row in rows)
    assert tested["rows"] == 100
    assert tested["estimate"]["accuracy"]["value"] == pytest.approx(right / 100)
    assert tested["estimate"] == study["estimate"]


def test_testing_on_the_training_table_is_warned_of():
    run(COMPARE)
    ran = run(f"{TEST} loans.csv --json")
    assert codes(ran.json) == ["test_overlap"]
    assert "also in the training table" in ran.err


def test_the_page_goes_into_the_study():
    run(f"{COMPARE} --seal 0.2")
    assert "test.html" in run("outsample test loans.study").out
    assert "60 sealed rows" in Path("loans.study/test.html").read_text(encoding="utf-8")


def test_nothing_to_score_is_refused_and_is_no_look():
    run(COMPARE)
    pl.read_csv("later_loans.csv").drop("status").write_csv("unlabelled.csv")
    pl.read_csv("later_loans.csv").drop("income").write_csv("partial.csv")
    assert "no sealed rows" in refusal(TEST)
    assert '"status"' in refusal(f"{TEST} unlabelled.csv")
    assert '"income"' in refusal(f"{TEST} partial.csv")
    assert "no study at nowhere" in refusal("outsample test nowhere")
    assert run(f"{TEST} later_loans.csv --json").json["looks"] == 1


@pytest.mark.parametrize("command", ["test", "predict"])
@pytest.mark.parametrize("out", ["loans.csv", "loans.study/study.json"])
def test_out_never_replaces_the_table_or_the_study(command, out):
    run(COMPARE)
    before = Path(out).read_bytes()
    assert "would replace" in refusal(f"outsample {command} loans.study loans.csv --out {out}")
    assert Path(out).read_bytes() == before


def test_the_summary_gives_a_command_that_uses_the_model():
    run(f"{COMPARE} --seal 0.2")
    assert "Next      outsample predict loans.study NEW_ROWS.csv\n" in run(TEST).out
