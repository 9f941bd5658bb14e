import shutil
from dataclasses import replace

import pytest

import outsample
from outsample.api import export as api
from tests.cli.running import refusal, run
from tests.exporting.models import STORED

STUDIES = STORED / "format-2"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_says_what_it_wrote_and_how_that_was_checked(tmp_path):
    said = run(f"outsample export {STUDIES}/knn --to onnx --out m.bin --json").json
    assert said["checked_rows"] == 500
    assert 0 <= said["largest_gap"] < 1e-12
    assert said["holds_training_rows"]
    assert said == outsample.export(outsample.load(STUDIES / "knn"), "onnx", "m.bin").to_json()
    assert "holds training rows, for knn" in run(f"outsample export {STUDIES}/knn --out m.onnx").out
    assert (tmp_path / "m.onnx").read_bytes() == (tmp_path / "m.bin").read_bytes()


def test_a_query_reads_the_table_that_is_named(tmp_path):
    options = "--dialect sqlite --table sales.loans --id loan --out m.sql"
    said = run(f"outsample export {STORED}/format-1/ridge {options}").out
    assert "in SQLite" in said
    assert "written for SQLite" in said
    assert "training rows" not in said
    assert 'FROM "sales"."loans"' in (tmp_path / "m.sql").read_text()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("text --out m.onnx", 'reads text cannot be exported: "note".\n  Leave out each'),
        ("pickled-frame --out m.onnx", "another library's model cannot be exported"),
        ("clusters-kmeans --out m.sql", "only a model that `compare` made"),
        ("blend --out m.sql", "SQL does not cover svm, knn, which the saved blend holds"),
        ("ridge --out m.txt", "m.txt does not end in .onnx or .sql"),
        ("ridge --to onx --out m", 'Did you mean "onnx"?'),
        ("ridge --to sql --out m.onnx", "m.onnx would hold SQL"),
        ("ridge --out m.onnx --table t", "only for SQL"),
        ("ridge --out m.sql --dialect oracle", "The dialects are: duckdb, sqlite, postgres"),
        ("ridge --out m.sql --table 'a\"b'", "is not a table's name"),
        ("ridge --out m.sql --table ''", "is not a table's name"),
        ("ridge --out m.sql --id predicted", "Give another --id"),
        ("ridge --out m.sql --id n --id n", "Give another --id"),
        ("ridge --out m.sql --id ''", "Give another --id"),
        ("ridge --to sql --out -", "needs a file"),
        ("ridge --out nowhere/m.onnx", "cannot be written"),
    ],
)
def test_what_cannot_be_done_gets_one_error_and_no_file(arguments, said, tmp_path):
    assert said in refusal(f"outsample export {STUDIES}/{arguments}")
    assert not any(tmp_path.iterdir())


def test_it_says_that_intervals_are_left_behind():
    model = replace(outsample.load(STUDIES / "ridge").model, radius=1.0)
    assert "no prediction intervals" in repr(outsample.export(model, out="m.onnx"))


def test_no_file_of_a_study_is_replaced():
    shutil.copytree(STUDIES / "ridge", "a.study")
    refusal("outsample export a.study --to sql --out a.study/study.json")
    assert outsample.load("a.study").model.members


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(api, "LIBRARIES", ("no_such_library",))
    assert "outsample[export]" in refusal(f"outsample export {STUDIES}/ridge --out m.sql")


def test_a_file_that_is_no_export_is_not_replaced(tmp_path):
    (tmp_path / "new.csv").write_text("a,b\n1,2\n")
    said = refusal(f"outsample export {STUDIES}/ridge --to sql --out new.csv")
    assert "is not an export" in said
    assert (tmp_path / "new.csv").read_text() == "a,b\n1,2\n"
    for _ in range(2):
        run(f"outsample export {STUDIES}/ridge --to sql --dialect sqlite --out query.txt")
