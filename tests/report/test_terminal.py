import io
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from rich.cells import cell_len

import outsample
from outsample.finding import Finding
from outsample.inference.estimates import Estimate
from outsample.numerals import interval, value_of
from outsample.report.progress import TerminalProgress, seconds_left
from outsample.report.screen import Screen
from outsample.report.terminal import scores
from outsample.report.terminal.study import study_screen
from outsample.report.text import one_line
from tests.cli.running import run
from tests.report import examples
from tests.studies import quick


class Terminal(io.StringIO):
    def isatty(self):
        return True


def study_text(result, folder):
    return str(study_screen(result, folder))


@pytest.fixture
def colours(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.mark.parametrize("name", ["two_classes", "amounts", "ranking", "hostile", "many_classes"])
def test_the_summary_fits_one_screen(name):
    lines = study_text(getattr(examples, name)().result, Path("study")).split("\n")
    assert max(map(cell_len, lines)) <= 80
    asked = [at for at, line in enumerate(lines) if line.startswith("By ")]  # by --by
    assert len(lines) - sum(lines.index("", at) + 1 - at for at in asked) <= 34


def test_the_answer_comes_first_with_the_next_command():
    study = examples.amounts()
    first, *_, last = study_text(study.result, Path("my study's")).split("\n\n")[0].split("\n")
    assert first == 'To predict "y", use linear'
    assert shlex.split(last)[1:4] == ["outsample", "predict", "my study's"]


def test_the_summary_has_the_estimate_the_costs_and_the_positive_class():
    study = examples.two_classes()
    text, cost = one_line(study_text(study.result, Path("s"))), study.estimate["cost"]
    assert f"Cost {value_of(cost)} a row (95% interval {interval(cost)})" in text
    assert 'Predicting "no" when the truth is "yes" costs 4.' in text
    assert "threshold of 0.200" in text
    assert 'The positive class is "yes" (--positive overrules)' in text
    assert "true \\ predicted no yes" in text
    assert "Next outsample test s " in text


def test_a_long_leaderboard_loses_its_tail_but_never_the_baseline():
    result = examples.amounts().result
    best, baseline = result.leaderboard
    rivals = [replace(best, learner=f"rival{number}") for number in range(30)]
    text = study_text(replace(result, leaderboard=(best, *rivals, baseline)), None)
    assert "rival29" not in text
    assert "\n   baseline " in text
    assert "25 more in the report" in text


def test_noise_is_said_plainly_not_to_beat_the_baseline():
    columns = examples.labelled() | {"y": examples.labelled(seed=1)["y"]}
    text = one_line(repr(quick(columns, "logistic")))
    assert 'is not shown to predict "y"' in text
    assert "Nothing clearly beats the baseline" in text


def test_the_conclusion_on_the_baseline_quotes_the_measure_that_it_was_judged_on():
    study = examples.tree()
    assert study.result.measure == "log_loss"
    assert f"{interval(study.estimate['auc'])}) on new rows, against 0.500" in one_line(repr(study))


def test_a_headline_that_differs_from_the_saved_row_says_why():
    result = examples.amounts().result
    assert "differs from the saved row" not in study_text(result, None)
    estimates = {**result.assessment.estimates, "rmse": Estimate(7.0, 6.0, 8.0)}
    changed = replace(result, assessment=replace(result.assessment, estimates=estimates))
    assert "differs from the saved row" in study_text(changed, None)


def test_a_columns_role_is_mentioned():
    text = one_line(repr(examples.ranking()))
    assert "on new queries" in text
    assert 'ranked within "q"' in text


def test_a_blend_names_its_members_and_the_best_single_learner():
    result = examples.two_classes().result
    members, lead = {"knn": 0.75, "logistic": 0.25}, Estimate(-0.031, -0.05, -0.01)
    chosen = replace(result.chosen, learner="blend", settings=members, best_single="knn", lead=lead)
    board = (replace(result.leaderboard[0], learner="blend"), *result.leaderboard)
    text = one_line(study_text(replace(result, chosen=chosen, leaderboard=board), None))
    assert "knn 75% and logistic 25%." in text
    assert "is knn, 0.031 behind in cost." in text


def test_a_serious_finding_is_at_the_top_and_rows_left_out_are_always_counted():
    notes = [Finding("note", f"Note {number}.") for number in range(20)]
    findings = (
        *notes,
        Finding("missing_target", "Left out 3 rows."),
        Finding("x", "Leak.", (), True),
    )
    text = study_text(replace(examples.amounts().result, findings=findings), None)
    assert text.split("\n\n")[1] == "! Leak."
    assert "Left out 3 rows." in text


def test_an_undefined_value_is_shown_with_its_reason():
    card = outsample.score({"y": [1, 0, 0, 1, 0], "said": [0] * 5}, "y", predicted="said")
    reason = card.models["said"].estimate["precision"].reason
    assert "Precision undefined" in one_line(repr(card))
    assert reason in one_line(repr(card))


def test_a_small_tree_is_printed_as_rules():
    columns = {"age": [20, 40] * 30, "y": ["young", "old"] * 30}
    assert "\nage <= 30: young (100% of 30 rows); P(" in repr(examples.explained(columns, "cart"))


def test_users_text_is_not_acted_on_and_styles_need_a_terminal(monkeypatch, colours):
    def printed(stream):
        monkeypatch.setattr(sys, "stdout", stream)
        study_screen(examples.hostile().result, None).print()
        return stream.getvalue()

    assert "\x1b" not in printed(io.StringIO())
    styled = printed(Terminal())
    assert "\x1b[1m" in styled
    assert "[bold]x\\x1b[31m" in styled
    monkeypatch.setenv("NO_COLOR", "1")
    assert printed(Terminal()) == printed(io.StringIO())


def test_a_terminal_that_lacks_a_script_gets_the_summary_all_the_same(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    study_screen(examples.hostile().result, None).print()
    assert b'To predict "y"' in sys.stdout.buffer.getvalue()


def test_a_test_is_set_beside_what_the_study_expected(capsys):
    scores.tested_screen(examples.two_classes().test(), None, None).print()
    text = one_line(capsys.readouterr().out)
    assert "On its 32 sealed rows, the saved model" in text
    assert "The study expected" in text


def test_a_scorecard_names_the_leader_and_keeps_large_numbers_whole():
    assert '"good" has the best AUC' in repr(examples.scorecard())
    y = np.random.default_rng(0).normal(size=50) * 9000
    text = repr(outsample.score({"y": y, "a": y / 2, "b": y / 3}, "y", predicted=["a", "b"]))
    assert max(map(len, text.split("\n"))) <= 80
    assert text.count("\nRMSE") == 2


def test_with_json_the_plan_the_task_and_the_findings_reach_standard_error(tmp_path):
    columns = examples.labelled()
    columns["y"][0] = None
    pl.DataFrame(columns).write_csv(tmp_path / "t.csv")
    command = f"outsample compare {tmp_path}/t.csv --target y --learners lda,glm --out {tmp_path}/s"
    ran = run(f"{command} --json --no-report")
    planned = run(f"{command} --dry-run").out
    for words in ("Left out 1 row", "The positive class", "5-fold", "glm: it is not", "in all"):
        assert words in one_line(ran.err)
        assert words in one_line(planned)
    assert ran.json["rows"] == 159
    assert "\x1b" not in ran.err


def test_the_bar_shows_the_time_left_and_the_leader(monkeypatch, colours):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    progress = TerminalProgress()
    progress.planned(outsample.preview(examples.labelled(), "y", learners="lda"))
    progress.advanced(0.5)
    progress.leading("[red]lda", 0.25)
    progress.close()
    assert "50%, 1 s left" in terminal.getvalue()
    assert "leader: [red]lda, log loss 0.250" in terminal.getvalue()


def test_the_time_left_goes_from_the_plan_to_the_pace():
    assert seconds_left(0, 0, expected=60) == 60
    assert seconds_left(0.5, 10, expected=60) == 10


def test_the_shell_completes_commands_and_options(monkeypatch):
    monkeypatch.setenv("_OUTSAMPLE_COMPLETE", "complete_bash")
    for typed, offered in (("outsample comp", "compare"), ("outsample compare --tar", "--target")):
        monkeypatch.setenv("COMP_WORDS", typed)
        monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
        assert run("outsample").out.split() == [offered]


def test_the_saved_model_is_printed_without_a_report_and_after_loading(tmp_path):
    columns = {"age": [20, 40] * 30, "y": ["young", "old"] * 30}
    study = quick(columns, "cart", out=tmp_path / "s")
    for each in (study, outsample.load(tmp_path / "s")):
        assert "\nage <= 30: young (100% of 30 rows); P(" in repr(each)


def test_each_formula_of_a_printed_model_has_its_own_line():
    study = quick(examples.labelled("abc"), "lda", choose="readable", costs={("a", "b"): 4})
    assert repr(study).count('\ncost of "') == 3


def test_a_long_line_of_a_tree_keeps_its_place_in_the_tree():
    screen = Screen()
    screen.hanging("|   |   " + "word " * 20)
    first, second = str(screen).split("\n")
    assert first.startswith("|   |   word")
    assert second.startswith("|   |       word")
