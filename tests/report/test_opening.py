"""The first screen answers four things in under 80 words, whatever was asked for."""

import functools
import html
import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import outsample
from outsample.finding import Finding
from outsample.report.gists import GISTS
from outsample.report.page import study_notebook, study_page
from outsample.report.terminal.study import study_screen
from tests.report import examples
from tests.studies import quick

EXAMPLES = Path(__file__).parents[2] / "examples"
WORDY = "a b c d e f g h i j k l m n o p q r s t u v w x y z " * 3
LABELS = ["How good", "Watch for", "Next"]


def rare():
    columns = examples.table(400)
    return columns | {"y": (columns["y"] + 3 * columns["weak"] > 7) * 1}


def wordy():
    columns = examples.labelled((f"no {WORDY}", f"yes {WORDY}"))
    columns = {f"{name} {WORDY}".strip(): values for name, values in columns.items()}
    *_, by, target = columns
    options = {"learners": "logistic", "effort": "quick", "threads": 1}
    return outsample.compare(columns, target, by=by, **options)


def on_file(name, target, learners, **options):
    options |= {"effort": "quick", "report": False, "threads": 1}
    return outsample.compare(EXAMPLES / name, target, learners=learners, **options)


def two(**options):
    return quick(examples.labelled(), "logistic", **options)


STUDIES = {
    "costs, by and seal": examples.two_classes,
    "amounts": examples.amounts,
    "three classes": examples.tree,
    "ranking": examples.ranking,
    "hostile": examples.hostile,
    "ordinal": lambda: quick(examples.labelled("abc"), "lda", order="a,b,c"),
    "rare": lambda: quick(rare(), "logistic"),
    "threshold": lambda: two(threshold=0.2),
    "recall": lambda: two(recall=0.9),
    "top and test": lambda: two(top=0.1, test=examples.labelled(seed=1)),
    "measure": lambda: two(measure="f1"),
    "readable": lambda: two(choose="readable"),
    "noise": lambda: quick(examples.labelled() | {"y": examples.labelled(seed=1)["y"]}, "lda"),
    "follow-up": lambda: on_file("cohort.csv", "died", "lda", follow_up="months", horizon=24),
    "exposure": lambda: on_file("policies.csv", "claims", "glm", exposure="years_insured"),
    "long names": wordy,
}


@functools.cache
def study(name):
    with warnings.catch_warnings(action="ignore"):
        return STUDIES[name]()


def first_screen(shown):
    """Up to the first empty line. It has the four parts in order, and few words."""
    text = str(shown).split("\n\n")[0]
    assert re.findall(rf"^({'|'.join(LABELS)}) ", text, re.M) == LABELS
    assert len(text.split()) < 80
    return " ".join(text.split())


def first_screen_of_html(page):
    top = re.search(r"<h[13]>.*?</dl>", page, re.S)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", top.replace("<wbr>", ""))).split())


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_opens_with_four_answers_and_a_notebook_with_the_same(name):
    result = study(name).result
    text = first_screen(study_screen(result, None))
    assert re.search(r"95% interval .*, against [\d.,]+ for ", text)
    assert first_screen_of_html(study_notebook(result)) == text or name == "long names"
    first_screen(study_screen(result, Path("a folder/with a long name.study")))


def test_the_page_opens_as_the_terminal_does():
    result = study("amounts").result
    expected = first_screen(study_screen(result, Path("STUDY")))
    assert first_screen_of_html(study_page(result)) == expected


@pytest.mark.parametrize("name", ["amounts", "recall", "noise", "long names"])
@pytest.mark.parametrize("count", [1, 3, 6, 12])
def test_no_serious_finding_is_pushed_out(name, count):
    codes = sorted(GISTS, key=lambda code: -len(GISTS[code].split()))[:count]
    serious = [Finding(code, "Long. " * 60, (WORDY, "b"), True) for code in codes] * 3
    notes = [Finding("sentinel", "A note.", (WORDY,))] * 20
    text = first_screen(
        study_screen(replace(study(name).result, findings=(*notes, *serious)), None)
    )
    assert all(GISTS[code] in text.lower() or code in text for code in codes)
    assert "Next Settle the" in text


def test_every_finding_that_can_be_serious_has_a_gist():
    source = "".join(p.read_text("utf-8") for p in Path(outsample.__file__).parent.rglob("*.py"))
    codes = re.findall(r'[Ff]inding\(\s*"(\w+)",[^\n]*(?:serious\b|True\))', source)
    assert len(codes) > 20
    assert {*codes} <= {*GISTS}


@pytest.mark.parametrize("name", ["costs, by and seal", "amounts", "rare", "recall"])
def test_test_and_monitor_open_in_the_same_way(name):
    rows = {"amounts": examples.table(seed=2), "rare": rare()}.get(name, examples.labelled(seed=2))
    broken = rows | {"strong": rows["strong"] * 1000}
    with warnings.catch_warnings(action="ignore"):
        for each in (rows, broken):
            first_screen(repr(outsample.monitor(study(name), each)))
            assert ", against " in first_screen(repr(STUDIES[name]().test(each)))


def test_score_opens_in_the_same_way_and_says_when_nothing_is_as_good():
    y = np.random.default_rng(0).normal(size=80)
    rows = {"y": y, "near": 0.9 * y, f"far {WORDY}": y + 5, "reversed": -y}
    assert '"near" has the best RMSE' in first_screen(repr(outsample.score(rows, "y", [*rows][1:])))
    for poor in ([*rows][2:], "reversed"):
        text = first_screen(repr(outsample.score(rows, "y", poor)))
        assert f"against {y.std():.2f}" in text
        assert "does not clearly beat doing nothing" in text


def test_the_commands_without_a_target_open_in_the_same_way():
    blobs = np.random.default_rng(0).normal(size=(120, 2)) + 12 * (np.arange(120) % 2)[:, None]
    tickets = EXAMPLES / "tickets.csv"
    for made in (
        *(outsample.cluster(blobs, k=k, methods="kmeans", threads=1) for k in (2, 5)),
        outsample.baskets(EXAMPLES / "orders.csv", threads=1),
        outsample.topics(tickets, text="message", k=3, threads=1),
        outsample.sentences(tickets, text="message", threads=1),
    ):
        assert first_screen(repr(made)) == first_screen_of_html(made._repr_html_())


def test_an_export_opens_in_the_same_way(tmp_path):
    pytest.importorskip("duckdb")
    first_screen(repr(outsample.export(study("amounts"), out=tmp_path / f"{WORDY}.sql")))


def with_row(result, learner, place, **estimates):
    """With that row of the leaderboard moved, and given other figures."""
    row = result.row_of(learner)
    others = [each for each in result.leaderboard if each is not row]
    others.insert(place, replace(row, estimates={**row.estimates, **estimates}))
    return replace(result, leaderboard=tuple(others))


def test_the_first_screen_says_when_the_baseline_is_as_good_on_the_leaderboard():
    result, caution = study("rare").result, "On log loss, it is no better than the baseline."
    assert caution not in first_screen(study_screen(result, None))
    ours = result.assessment.estimates["log_loss"]
    behind = with_row(result, "baseline", 0, log_loss=replace(ours, value=0.9 * ours.value))
    assert caution in first_screen(study_screen(behind, None))


def test_the_terminal_and_the_page_say_why_the_leader_was_not_saved():
    result = study("rare").result
    for shown in (lambda each: study_screen(each, None), study_page):
        assert "won the final choice" not in " ".join(str(shown(result)).split())
        passed = " ".join(html.unescape(str(shown(with_row(result, "baseline", 0)))).split())
        assert "final choice, made on all the rows; baseline's lead here" in passed


def test_a_test_on_the_training_rows_is_not_called_as_expected():
    with warnings.catch_warnings(action="ignore"):
        text = first_screen(repr(two().test(examples.labelled())))
    assert "is flattered by rows that it was trained on" in text


def test_monitor_quotes_the_baseline_as_the_study_does():
    theirs = re.search(r"against ([\d.,]+) for", first_screen(study("amounts")))[1]
    watched = first_screen(repr(outsample.monitor(study("amounts"), examples.table(seed=2))))
    assert f"doing nothing got {theirs}." in watched


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("outsample compare /home/ann/a.csv --drop km/h", "outsample compare a.csv --drop km/h"),
        ("outsample compare data/a.csv --out=/home/ann/b", "compare data/a.csv --out=b"),
        ("outsample compare /home/ann/photos/ --target y", "outsample compare photos/ --target"),
        (r'outsample compare "C:\Users\ann\my data\a.csv"', 'outsample compare "a.csv"'),
        (r"outsample.compare('C:\\ann\\a.csv', test='/home/ann/b')", "('a.csv', test='b')"),
    ],
)
def test_the_page_names_no_folder_of_the_machine(given, shown):
    assert shown in html.unescape(study_page(replace(study("rare").result, command=given)))
