import gzip
import json
from contextlib import chdir
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from outsample.data import files
from tests.cli.running import refusal, run

STORED = Path(__file__).parents[1] / "stored" / "format-2"
NEW = 'ref,X ,^c.*$\n0001, 2.50 ,"a, b"\n\n,,\n0003,-2e0,new\nTotal,1,a\n'


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    x = np.linspace(-3, 3, 60)
    columns = {"x": x, "^c.*$": ["a", "a, b"] * 30}
    tables = {
        "classes": (columns | {"y": np.where(x > 0, "=A1", "-1")}, "--learners lda"),
        "ranks": (
            {"x": x, "q": np.arange(60) % 12, "y": np.arange(60) // 20},
            "--query q --learners pairwise",
        ),
    }
    for name, (table, options) in tables.items():
        pl.DataFrame(table).write_csv(folder / f"{name}.csv")
        with chdir(folder):
            run(f"outsample compare {name}.csv --target y --out {name} --no-report {options}")
    return folder


@pytest.fixture
def predict(studies, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text(NEW)

    def predict(arguments, study="classes", **keywords):
        return run(f"outsample predict '{studies / study}' {arguments}", **keywords)

    return predict


def test_every_row_comes_out_in_order_with_its_cells_as_typed(predict):
    ran = predict("new.csv")
    assert [list(row.values())[:3] for row in ran.rows] == [
        ["0001", " 2.50 ", "a, b"],
        ["", "", ""],
        ["0003", "-2e0", "new"],
        ["Total", "1", "a"],
    ]
    assert '"new"' in ran.err


def test_our_labels_never_run_as_formulas_and_numbers_are_not_escaped(predict):
    rows = predict("new.csv").rows
    assert (rows[0]["predicted"], rows[2]["predicted"]) == ("'=A1", "-1")
    assert float(rows[0]["probability_=A1"]) > 0.5


def test_json_spells_labels_exactly(predict):
    document = predict("new.csv --json").json
    assert (document["rows"], document["predictions"][0]["predicted"]) == (4, "=A1")


def test_a_terminal_gets_no_control_codes(predict):
    ran = predict("-", stdin=b"x,^c.*$\n1,\x1b[2Ja\n", terminal=True)
    assert "\x1b" not in ran.out + ran.err
    assert r"\x1b[2Ja" in ran.out


def test_a_column_of_the_same_name_is_kept(predict):
    ran = predict("-", stdin=b"x,^c.*$,predicted\n-2,a,mine\n")
    assert (ran.rows[0]["predicted"], ran.rows[0]["predicted_2"]) == ("mine", "-1")
    assert "predicted_2" in ran.err


@pytest.mark.parametrize("option", ["", "--json"])
def test_batches_give_the_same_rows_as_one_reading(predict, monkeypatch, option):
    rows = b"x,^c.*$\n" + b"".join(b"%d,a\n" % (n % 7 - 3) for n in range(500))
    whole = predict(f"- {option}", stdin=rows).out
    monkeypatch.setattr(files, "BATCH_BYTES", 300)
    assert predict(f"- {option}", stdin=rows).out == whole


def test_a_typed_file_is_echoed_as_text(predict):
    pl.DataFrame({"x": [2], "^c.*$": ["a"], "id": [2**62], "tags": [[1, 2]]}).write_parquet("p")
    assert list(predict("p").rows[0].values())[:5] == ["2", "a", str(2**62), "[1, 2]", "'=A1"]


def test_the_name_of_the_output_chooses_its_form(predict):
    for name in ("p.csv.gz", "p.tsv", "p.json"):
        assert predict(f"new.csv --out {name}").out == ""
    assert gzip.decompress(Path("p.csv.gz").read_bytes()).decode() == predict("new.csv").out
    assert Path("p.tsv").read_text().startswith("ref\t")
    assert json.loads(Path("p.json").read_text())["rows"] == 4
    assert ".csv" in predict("new.csv --out p.xlsx", status=2).err


def test_the_output_never_replaces_the_input(predict):
    predict("new.csv --out new.csv", status=2)
    assert Path("new.csv").read_text() == NEW


def test_a_fault_late_in_the_file_leaves_the_old_output_whole(predict, monkeypatch):
    monkeypatch.setattr(files, "BATCH_BYTES", 300)
    Path("p.csv").write_text("old")
    rows = b"x,^c.*$\n" + b"1,a\n" * 500 + b"1,a,too many\n"
    assert "line 502" in predict("- --out p.csv", stdin=rows, status=2).err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "p.csv": "old",
        "new.csv": NEW,
    }


@pytest.mark.parametrize(("rows", "message"), [(b"x\n1\n", '"^c.*$"'), (b"x,^c.*$\n", "no rows")])
def test_an_unusable_table_writes_nothing(predict, rows, message):
    ran = predict("-", stdin=rows, status=2)
    assert (ran.out, message in ran.err) == ("", True)


@pytest.mark.parametrize("path", ["new.csv", "-"])
def test_ranks_cover_a_query_that_spans_batches(predict, monkeypatch, path):
    monkeypatch.setattr(files, "BATCH_BYTES", 300)
    text = "q,x\n" + "".join(f"{n % 2},{n * 7 % 300 / 50 - 3}\n" for n in range(300))
    Path("new.csv").write_text(text)
    rows = predict(path, study="ranks", stdin=text.encode()).rows
    for query in (rows[::2], rows[1::2]):
        best_first = sorted(query, key=lambda row: -float(row["predicted"]))
        assert [int(row["rank"]) for row in best_first] == list(range(1, 151))


def test_reasons_quote_each_cell_and_a_set_lists_its_labels(predict):
    first, _, unseen, total = predict("new.csv --reasons 9 --level 0.999").rows
    assert [*first][-3:] == ["predicted_set", "reason_1", "reason_2"]
    assert first["predicted_set"] == "'-1|=A1"
    assert first["reason_1"].startswith("x = 2.5 (")
    assert first["reason_2"].startswith("^c.*$ = a, b (")
    assert unseen["reason_2"].startswith("^c.*$ = new (")
    assert total["reason_1"] == total["predicted_set"] == ""


def test_json_has_every_reason_as_a_number(predict):
    row = predict("new.csv --reasons 1 --level 0.5 --json").json["predictions"][0]
    assert row["predicted_set"] == ["=A1"]
    assert row["base"] + sum(row["reasons"].values()) == pytest.approx(row["probability_=A1"])
    assert row["reason_1"] == f"x = 2.5 ({row['reasons']['x']:+.3g})"


def test_a_ranking_has_reasons_against_any_background(predict):
    Path("new.csv").write_text("q,x\n1,-1\n1,2\n")
    Path("usual.csv").write_text("x\n-1\n")
    rows = predict("new.csv --reasons 1 --background usual.csv --json", "ranks").json["predictions"]
    assert [row["rank"] for row in rows] == [2, 1]
    gap = rows[1]["predicted"] - rows[0]["predicted"]
    assert [row["reasons"]["x"] for row in rows] == pytest.approx([0, gap])


@pytest.mark.parametrize(
    ("study", "options", "words"),
    [
        ("classes", "--level 90", "between 0 and 1"),
        ("classes", "--background new.csv", "only for reasons"),
        ("ranks", "--level 0.9", "no prediction interval"),
        (STORED / "clusters-kmeans", "--reasons 2", "no target"),
    ],
)
def test_extras_that_do_not_suit_are_refused(predict, studies, study, options, words):
    assert words in refusal(f"outsample predict '{studies / study}' new.csv {options}")
