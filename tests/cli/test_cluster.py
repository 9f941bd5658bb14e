import csv
from pathlib import Path

import pytest

from tests.cli.running import run
from tests.clustering.shapes import blobs

QUICK = "outsample cluster t.csv --k 2-4 --methods kmeans,ward"
X, Y = blobs(90)


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{x:.3f},{y:.3f},{'abc'[kind]}" for (x, y), kind in zip(X, Y, strict=True)]
    Path("t.csv").write_text("\n".join(["x,y,kind", *lines]))


def test_json_show_predict_and_the_labels_file_agree():
    found = run(f"{QUICK} --truth kind --json --no-report").json
    assert (found["rows"], found["chosen"]["method"], found["chosen"]["k"]) == (90, "kmeans", 3)
    assert (found["truth"]["adjusted_rand"], found["truth"]["nmi"]) == (1, pytest.approx(1))
    assert run("outsample show t.clusters --json").json == found
    predicted = run("outsample predict t.clusters t.csv").rows
    assert [int(row["predicted"]) for row in predicted] == found["labels"]
    written = csv.DictReader(Path("t.clusters/clusters.csv").read_text().splitlines())
    assert [int(row["cluster"]) for row in written] == found["labels"]
    assert not Path("t.clusters/report.html").exists()


def test_the_summary_gives_the_answer_first_and_can_be_shown_again():
    printed = run(f"{QUICK} --drop kind --no-scale --out here").out
    assert printed.startswith("There are 3 clear clusters")
    assert "in their own units" in printed
    assert max(map(len, printed.splitlines())) <= 80
    assert run("outsample show here").out == printed
    assert "There are 3 clear clusters" in Path("here/report.html").read_text()


def test_a_table_can_come_from_standard_input():
    command = "outsample cluster - --k 3 --methods kmeans --no-report --json"
    assert run(command, stdin=Path("t.csv").read_bytes()).json["rows"] == 90
    assert Path("input.clusters/clusters.csv").read_text().startswith("x,y,kind,cluster\n")


def test_a_clustering_cannot_be_tested():
    run(f"{QUICK} --no-report")
    assert "made by `cluster`" in run("outsample test t.clusters t.csv", status=2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--k three", '--k cannot be "three"'),
        ("--k 5-2", '--k cannot be "5-2"'),
        ("--k 91", "only 90 distinct rows"),
        ("--methods dbscan", 'no clustering method "dbscan"'),
        ("--out .", "is not a study"),
    ],
)
def test_bad_usage_is_refused_and_nothing_is_written(options, message):
    assert message in run(f"outsample cluster t.csv {options}", status=2).err
    assert [path.name for path in Path().iterdir()] == ["t.csv"]
