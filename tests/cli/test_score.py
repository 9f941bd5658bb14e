import json
import sys

import pytest

from outsample.cli.main import main

TABLE = "truth;risk\nbad;0,9\ngood;0,2\nbad;0,3\ngood;0,6\ngood;0,1\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    (tmp_path / "loans.csv").write_text(TABLE)

    def run(*words):
        start = ["outsample", "score", str(tmp_path / "loans.csv"), "--truth", "truth"]
        monkeypatch.setattr(sys, "argv", [*start, *words])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr()

    return run


def test_the_name_of_a_table_does_not_become_a_folder(run, tmp_path):
    status, printed = run("--score", "risk", "--out", str(tmp_path / "scores.csv"))
    assert (status, (tmp_path / "scores.csv").exists()) == (2, False)
    assert ".html" in printed.err


def test_json_is_the_only_output_and_follows_the_costs(run):
    status, printed = run("--score", "risk", "--cost", "bad", "good", "5", "--json")
    document = json.loads(printed.out)
    assert (status, document["rows"], document["positive"]) == (0, 5, "bad")
    estimate = document["models"]["risk"]["estimate"]
    assert (estimate["auc"]["value"], estimate["cost"]["value"]) == pytest.approx((5 / 6, 0.4))


def test_a_missing_column_is_a_usage_error(run):
    status, printed = run("--score", "rsk")
    assert (status, printed.out) == (2, "")
    assert 'Did you mean "risk"' in printed.err


def test_the_summary_suggests_a_study_of_the_same_target(run):
    _, printed = run("--score", "risk", "--no-report")
    assert "Next      outsample compare TRAINING_ROWS.csv --target truth\n" in printed.out


def test_the_page_never_replaces_the_table(run, tmp_path):
    (tmp_path / "page.html").hardlink_to(tmp_path / "loans.csv")
    status, printed = run("--score", "risk", "--out", str(tmp_path / "page.html"))
    assert status == 2
    assert "would replace the table" in printed.err
