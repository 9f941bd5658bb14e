"""A page is made to be sent on, so it holds no single row unless it is asked to."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outsample
from tests.cli.running import run

STORED = Path(__file__).parents[1] / "stored" / "format-1"
SMALL = "--threads 1"


@pytest.fixture(autouse=True)
def without_plots(tmp_path, monkeypatch):
    monkeypatch.setattr("outsample.report.plots.svg.svg", lambda *arguments, **keywords: "")
    monkeypatch.chdir(tmp_path)


def page(path):
    return Path(path).read_text(encoding="utf-8")


def test_compare_and_test_quote_a_row_only_when_asked():
    rng = np.random.default_rng(0)
    dose = rng.normal(size=80).round(6)
    y = (2 * dose + rng.normal(size=80)).round(3)
    dose[7], y[7] = 0.123457, 7.65432  # the worst-predicted row
    pl.DataFrame({"dose": dose, "y": y}).write_csv("t.csv")
    compare = f"outsample compare t.csv --target y --learners linear --effort quick {SMALL}"
    for option in ("", "--show-rows"):
        run(f"{compare} {option}")
        run(f"outsample test t.study t.csv {option}")
        report, tested = page("t.study/report.html"), page("t.study/test.html")
        assert ["0.123457" in report, "7.65432" in report + tested] == [bool(option)] * 2
    assert "7.65432" in tested


def test_a_finding_quotes_its_cells_on_the_terminal_but_not_on_the_page():
    rng = np.random.default_rng(0)
    hours, dose = rng.normal(size=(2, 200))
    table = {"hours": hours, "dose": [f"{x:.3f}" for x in dose], "y": dose + rng.normal(size=200)}
    hours[3], table["dose"][5] = 987_654, "ask Ann"
    pl.DataFrame(table).write_csv("t.csv")
    printed = run(f"outsample compare t.csv --target y --learners ridge --effort quick {SMALL}").out
    run("outsample test t.study t.csv")
    pages = page("t.study/report.html") + page("t.study/test.html")
    outsample.load("t.study").save("shown", show_rows=True)
    for cell in ("987,654", "ask Ann"):
        assert cell in " ".join(printed.split())
        assert cell in page("shown/report.html")
        assert cell not in pages
    assert pages.count("cannot be read as a number") == 2


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", ["{:02}/{:02}/1984", "{},{:03}", "{}x{}x1984"])
def test_a_finding_about_a_notation_loses_its_example(form):
    from outsample.report.discretion import without_cells

    cells = [form.format(a, b) for a in range(1, 13) for b in range(1, 13)]
    table = {"cell": cells, "x": np.arange(144) % 7, "y": np.arange(144) % 2}
    findings = outsample.preview(table, "y", learners="lda").findings
    told, shown = (
        " ".join(f.message for f in each) for each in (findings, without_cells(findings))
    )
    assert any(cell in told for cell in cells)
    assert not any(cell in shown for cell in cells)
    assert '"cell"' in shown


def test_an_older_study_that_is_saved_again_quotes_none():
    study = outsample.load(shutil.copytree(STORED / "explained", "old"))
    cell = max(study.result.explanation.misses[0].cells.values(), key=len)
    study.save("old")
    study.save("shown", show_rows=True)
    assert f"= {cell}" in page("shown/report.html")
    assert f"= {cell}" not in page("old/report.html")


def test_a_cluster_of_one_row_is_described_only_when_asked():
    table = np.random.default_rng(0).normal(size=(60, 2))
    table[0] = 98_765, 0
    pl.DataFrame(table, ["income", "age"]).write_csv("t.csv")
    for option in ("", "--show-rows"):
        run(f"outsample cluster t.csv --k 2 --methods single --no-scale {SMALL} {option}")
        assert ("98,765" in page("t.clusters/report.html")) == bool(option)
