import json

import pytest
from typer.testing import CliRunner

from outsample.cli import nearest
from outsample.cli.main import application
from outsample.errors import InputError

SIZES = "size\n1\n2\n6\n7\n"
STEP = 1 / 6.5**0.5  # one unit of size, standardised


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(nearest, "_LINES_AT_ONCE", 2)
    (tmp_path / "sizes.csv").write_text(SIZES)
    (tmp_path / "new.csv").write_text("size\n5.5\n")
    return lambda *options: CliRunner().invoke(
        application(), ["nearest", "sizes.csv", *options], catch_exceptions=False
    )


def test_each_row_gets_a_line_for_each_neighbour(run):
    header, *lines = (line.split(",") for line in run("--k", "1").stdout.splitlines())
    assert header == ["row", "rank", "neighbour", "distance"]
    assert [" ".join(line[:3]) for line in lines] == ["1 1 2", "2 1 1", "3 1 4", "4 1 3"]
    assert [float(line[3]) for line in lines] == pytest.approx([STEP] * 4)


def test_json_is_one_document(run):
    document = json.loads(run("--k", "2", "--json").stdout)
    assert (document["rows"], document["k"]) == (4, 2)
    assert [item["neighbours"] for item in document["nearest"]] == [[2, 3], [1, 3], [4, 2], [3, 2]]


def test_rows_of_another_table_are_looked_up_in_the_first(run, tmp_path):
    assert run("--to", "new.csv", "--k", "1", "--out", "found.json").stdout == ""
    (item,) = json.loads((tmp_path / "found.json").read_text())["nearest"]
    assert item == {"row": 1, "neighbours": [3], "distances": [pytest.approx(STEP / 2)]}


def test_the_output_never_replaces_a_table_that_is_read(run, tmp_path):
    with pytest.raises(InputError, match="the table itself"):
        run("--k", "1", "--out", "./sizes.csv")
    assert (tmp_path / "sizes.csv").read_text() == SIZES
