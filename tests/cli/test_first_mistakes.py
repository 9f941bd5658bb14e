"""What people try before they have read the manual."""

import csv
from pathlib import Path

import pytest

import outsample
from tests.cli.running import refusal, run

QUICK = "--effort quick --threads 1"


@pytest.fixture
def penguins(among_the_examples):
    run(f"outsample compare penguins.csv --target species --learners lda {QUICK}")


def test_each_slip_is_told_the_way_on(penguins):
    hints = {
        "penguins.csv": "outsample compare penguins.csv --target COL",
        "train penguins.csv": "outsample compare TABLE --target COL",
        "report penguins.study": "report.html",
        "predict penguins penguins.csv": "Did you mean penguins.study?",
        "predict penguins.csv penguins.study": "before any table",
        "show penguins.study/report.html": "Did you mean penguins.study?",
        "compare penguins.csv --target species --drop sex,island": "repeat the option",
        "compare cohort.csv --target died --follow-up months": "--horizon 60",
    }
    for typed, hint in hints.items():
        assert hint in refusal(f"outsample {typed}")
    with pytest.raises(outsample.InputError, match=r'out="m\.onnx"'):
        outsample.export("penguins.study", "m.onnx")


def test_predictions_that_flood_a_terminal_end_with_how_to_save_them(penguins):
    command = "outsample predict penguins.study penguins.csv"
    assert "add --out" in run(command, terminal=True).err
    assert "add --out" not in run(command).err


def test_a_model_of_one_text_predicts_every_line_of_a_file_with_no_header(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [f"the parcel {n} came {('late', 'early')[n % 2]} this week" for n in range(60)]
    Path("a.csv").write_text("text,y\n" + "".join(f"{t},{n % 2}\n" for n, t in enumerate(texts)))
    run(f"outsample compare a.csv --target y --kind text text --learners ridge {QUICK}")
    commas = [text.replace(" came", ", sadly, came", n % 3) for n, text in enumerate(texts[:5])]
    for lines in (texts[:1], texts[:5], commas, ["Text", *texts[:5]]):
        Path("new.txt").write_text("\n".join(lines))
        rows = run("outsample predict a.study new.txt").rows
        assert [row["predicted"] for row in rows] == [*"01010"][: min(len(lines), 5)]
    Path("new.txt").write_text("\n".join(["comment", *texts[:5]]))
    assert "use --header 0" in refusal("outsample predict a.study new.txt")


def test_topics_predict_the_first_line_of_a_file_with_no_header(among_the_examples):
    with Path("tickets.csv").open(encoding="utf-8") as file:
        texts = [row["message"].replace(",", "") for row in csv.DictReader(file)][:80]
    Path("a.txt").write_text("\n".join(texts), "utf-8")
    run("outsample topics a.txt --header 0 --k 2 --no-report --out a.topics")
    assert len(run("outsample predict a.topics a.txt").rows) == len(texts)
