import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outsample
from tests.cli.running import refusal, run
from tests.monitoring.tables import changes, monitored, patients
from tests.stored.make import rows
from tests.studies import codes, quick

STORED = Path(__file__).parents[1] / "stored"
AGE = "<b>age\x1b[31m"


def table(size, seed, labelled=False):
    columns = {name: list(values) for name, values in patients(size, seed, labelled).items()}
    return pl.DataFrame(columns).rename({"age": AGE})


@pytest.fixture(scope="module")
def study():
    return quick(table(500, 0, labelled=True), "logistic")


@pytest.fixture(autouse=True)
def folder(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study.save("s", report=False)
    table(300, 1).write_csv("new.csv")
    table(300, 1).with_columns(pl.col(AGE) * 12).write_csv("months.csv")


def test_the_json_has_the_documented_keys_and_is_what_python_gives():
    said = run("outsample monitor s new.csv --json --fail").json
    assert said == outsample.monitor("s", "new.csv").to_json()
    assert (said["rows"], said["changed"], said["findings"]) == (300, False, [])
    assert {"name", "changed", "message"} <= said["columns"][0].keys()
    assert said["expected"]["auc"].keys() == {"value", "low", "high"}
    assert not list(Path().glob("*.html"))


def test_fail_exits_with_3_after_saying_everything():
    assert "another unit" in run("outsample monitor s months.csv --no-report").out
    said = run("outsample monitor s months.csv --json --fail --out pages", status=3).json
    assert (said["changed"], said["expected"], said["columns"][0]["name"]) == (True, None, AGE)
    assert Path("pages/monitor.html").exists()


def test_python_warns_of_a_change_or_raises():
    with pytest.warns(outsample.FindingWarning) as warned:
        outsample.monitor("s", "months.csv")
    assert "another unit" in str(warned[0].message)
    with pytest.raises(outsample.ChangedError, match="another unit") as raised:
        outsample.monitor("s", "months.csv", fail=True)
    assert pickle.loads(pickle.dumps(raised.value)).monitoring.changed


def test_the_page_and_the_screen_keep_names_as_text_and_the_page_quotes_no_cell():
    dated = table(400, 1, labelled=True).with_columns(
        pl.col(AGE) + 6,
        day=np.datetime64("2025-01-01") + np.arange(400) // 5,
        ward=pl.when(pl.int_range(400) > 0).then("ward").otherwise(pl.lit("Ann Lee")),
    )
    ran = run("outsample monitor s - --time day", stdin=dated.write_csv().encode())
    page = Path("input.monitor.html").read_text(encoding="utf-8")
    assert "\x1b" not in ran.out
    assert max(map(len, ran.out.splitlines())) <= 80
    assert "2025-03" in ran.out
    assert "Ann Lee" in ran.out
    assert "&lt;b&gt;age" in page
    assert "Log loss by period" in page
    assert "<b>age" not in page
    assert "Ann Lee" not in page


@pytest.mark.parametrize("scale", [1, 100, 2_000])
def test_the_screen_has_every_score_however_long_the_numbers(scale):
    old, new = (table(300, seed, "cost").with_columns(pl.col("y") * scale) for seed in (0, 1))
    lines = repr(monitored(quick(old, "ridge"), new)).splitlines()
    assert ["expected", "real", "the", "study's"] in [line.split() for line in lines]
    assert max(map(len, lines)) <= 80


def test_another_countrys_file_gives_the_same_result():
    text = Path("new.csv").read_text().replace(",", ";").replace(".", ",")
    Path("german.csv").write_text(f"{text};;;;;;;\n", encoding="utf-16")
    plain, german = (run(f"outsample monitor s {n}.csv --json").json for n in ("new", "german"))
    assert plain | {"findings": []} == german | {"findings": []}


def test_bad_input_gets_one_error_and_no_page():
    table(5, 1).drop("weight").write_csv("short.csv")
    table(5, 1).clear().write_csv("empty.csv")
    assert '"weight"' in refusal("outsample monitor s short.csv")
    assert "no rows" in refusal("outsample monitor s empty.csv")
    assert "not a study" in refusal("outsample monitor new.csv s")
    assert "new.csv" in refusal("outsample monitor s new.csv --out new.csv")
    assert "--no-report" in refusal("outsample monitor s new.csv --out a.html --no-report")
    assert "`compare`" in refusal(f"outsample monitor {STORED}/format-2/clusters-ward new.csv")
    assert not list(Path().glob("*.html"))


def test_an_older_study_takes_later_dates_as_no_change():
    later = pl.concat([rows()] * 20).with_columns(pl.col("day") + pl.duration(days=400))
    found = monitored(STORED / "format-1" / "blend", later)
    assert next(each for each in found.columns if each.name == "day").change is None


@pytest.mark.parametrize("name", ["logistic", "ridge", "blend", "text", "lambdamart"])
@pytest.mark.parametrize("form", ["format-1", "format-2"])
def test_an_older_study_does_the_checks_that_it_can_and_names_the_others(form, name):
    old, same = outsample.load(STORED / form / name), rows().drop("y", "amount", "grade")
    found = monitored(old, same)
    assert not found.changed
    assert "older_study" in codes(found)
    assert ("unchecked_columns" in codes(found)) == (name == "text")
    assert (found.expected is None) == (name == "lambdamart")
    broken = monitored(old, same.with_columns(a=None, b=pl.col("b") * 1000))
    assert {"blank_column", "unit_change"} <= set(codes(broken))
    if name != "text":  # whose model needs only its text
        assert changes(broken) == {"a": "blank_column", "b": "unit_change"}
        assert broken.expected is None
