"""A model predicts the same from every kind of file, and from every batch of a long one."""

import csv
import datetime
import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from outsample.data import files
from tests.cli.running import run

QUICK = "--effort quick --threads 1 --no-report --out s.study"
TOKYO = datetime.timezone(datetime.timedelta(hours=9))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predictions(table, **keywords):
    rows = run(f"outsample predict s.study {table}", **keywords).rows
    return np.array([float(row["predicted"]) for row in rows])


def generated(seed, rows=160):
    """Only the first or the last rows show that the day comes first and that 1.250 is 1250."""
    rng = np.random.default_rng(seed)
    deciding = np.arange(rows) < 5 if seed % 2 else np.arange(rows) >= rows - 5
    share, level = rng.integers(1000, size=rows), rng.integers(3, size=rows)
    day = np.where(deciding, rng.integers(13, 29, rows), rng.integers(1, 13, rows))
    year, month = rng.integers(1950, 2000, rows), rng.integers(1, 13, rows)
    minute, length = rng.integers(10**5, size=rows), rng.integers(10**5, size=rows)
    clock, cost = rng.integers(1440, size=rows), rng.integers(1000, 9000, rows) + deciding / 2
    start = datetime.datetime(2024, 1, 1, tzinfo=TOKYO)
    columns = {
        "share": (share / 1000).tolist(),
        "born": list(map(datetime.date, year, month, day)),
        "seen": [start + datetime.timedelta(minutes=int(n)) for n in minute],
        "length": [datetime.timedelta(seconds=int(n)) for n in length],
        "clock": [datetime.time(n // 60, n % 60) for n in clock],
        "cost": cost.tolist(),
        "level": [("low", "mid", "high")[n] for n in level],
    }
    for values in columns.values():
        for row in np.flatnonzero((rng.random(rows) < 0.08) & ~deciding):
            values[row] = None
    parts = share, year, month, minute % 1440, length, clock, cost, level
    y = sum(part / part.std() for part in parts) + rng.normal(size=rows)
    return columns | {"y": y.round(4).tolist()}


def spelled(table, gap, **spellings):
    columns = (
        [gap if value is None else spellings.get(name, str)(value) for value in values]
        for name, values in table.items()
    )
    return [list(table), *zip(*columns, strict=True)]


def hms(length):
    seconds = int(length.total_seconds())
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def european(number):
    return f"{number:,}".removesuffix(".0").translate(str.maketrans(",.", ".,"))


def write_csv(table, path):
    rows = spelled(
        table, "", share=lambda v: european(round(100 * v, 1)) + "%", born="{:%d/%m/%y}".format,
        seen=datetime.datetime.isoformat, length=hms, clock="{:%I:%M %p}".format, cost=european,
        y=european,
    )  # fmt: skip
    with Path(path).open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)


def write_as_r(table, path):
    in_utc = lambda v: f"{v.astimezone(datetime.UTC):%FT%TZ}"  # noqa: E731
    header, *rows = spelled(table, "NA", seen=in_utc, length=hms, level='"{}"'.format)
    lines = [",".join(f'"{name}"' for name in header), *map(",".join, rows)]
    Path(path).write_text("\n".join(lines) + "\n")


def write_workbook(table, path):
    shown = {"share": "0.0%", "born": "dd/mm/yy", "length": "[h]:mm:ss", "clock": "h:mm"}
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for place, (name, values) in enumerate(table.items()):
            cells = [v and v.isoformat() for v in values] if name == "seen" else values
            style = book.add_format({"num_format": shown.get(name, "General")})
            sheet.write(0, place, name)
            sheet.write_column(1, place, cells, style)


def write_parquet(table, path):
    in_new_york = pl.col("seen").dt.convert_time_zone("America/New_York")
    pl.DataFrame(table).with_columns(in_new_york).write_parquet(path)


def write_json_lines(table, path):
    pl.DataFrame(table).write_ndjson(path)


WRITERS = {
    "plain.csv": write_csv,
    "r.csv": write_as_r,
    "book.xlsx": write_workbook,
    "t.parquet": write_parquet,
    "t.jsonl": write_json_lines,
}


@pytest.mark.parametrize(("seed", "trained_on"), list(enumerate(WRITERS)))
def test_a_model_trained_on_any_file_predicts_the_same_from_every_other(
    monkeypatch, trained_on, seed
):
    for path, write in WRITERS.items():
        write(generated(seed), path)
    run(f"outsample compare {trained_on} --target y --learners ridge {QUICK}")
    expected = predictions(trained_on)
    assert np.corrcoef(expected, generated(seed)["y"])[0, 1] > 0.8
    for size in (files.BATCH_BYTES, 2500):
        monkeypatch.setattr(files, "BATCH_BYTES", size)
        for path in WRITERS:
            np.testing.assert_allclose(predictions(path), expected, rtol=1e-9, err_msg=path)


@pytest.fixture
def short_batches(monkeypatch):
    rows = [
        f"{n % 12 + 1}/{n % 27 + 1}/2021,{n * 50.5},{'ab'[n % 2]},{n % 12 + n}" for n in range(60)
    ]
    Path("train.csv").write_text("\n".join(["day,x,c,y", *rows]))
    run(f"outsample compare train.csv --target y --learners ridge {QUICK}")
    monkeypatch.setattr(files, "BATCH_BYTES", 400)


@pytest.mark.parametrize("source", ["new.csv", "-"])
@pytest.mark.parametrize("deciding", [0, 280])
def test_a_cell_has_one_meaning_wherever_the_deciding_row_lies(short_batches, source, deciding):
    rows = ['01/12/2021,"1,250",a'] * 300
    deciding = slice(deciding, deciding + 20)
    rows[deciding] = ['25/12/2021,"1,5",a'] * 20
    text = "\n".join(["day,x,c", *rows])
    Path("new.csv").write_text(text)
    Path("clean.csv").write_text("day,x,c\n2021-12-01,1.25,a\n")
    ran = run(f"outsample predict s.study {source}", stdin=text.encode())
    found = np.delete([float(row["predicted"]) for row in ran.rows], deciding)
    np.testing.assert_allclose(found, np.repeat(predictions("clean.csv"), 280))
    assert ran.err.count("read day first") == ran.err.count('is read as ","') == 1


def test_a_note_counts_the_whole_file(short_batches):
    rows = [
        f"2021-12-01,{'oops' if n % 3 else 5},{'new' if n < 200 else 'newer'}" for n in range(300)
    ]
    Path("new.csv").write_text("\n".join(["day,x,c", *rows]))
    notes = run("outsample predict s.study new.csv").err
    assert '"x" has 200 cells that cannot be read' in notes
    assert '300 cells not seen in training, taken as missing: "new", "newer".' in notes


@pytest.fixture
def reported(shared):
    def compare(case, target, table="train.csv", learners="ridge"):
        shutil.copytree(shared / "reported" / case, ".", dirs_exist_ok=True)
        run(f"outsample compare {table} --target {target} --learners {learners} {QUICK}")
        return json.loads(Path("s.study/study.json").read_text())

    return compare


def test_percents_in_a_workbook_and_then_in_a_csv_file(reported):
    reported("percent-excel-then-csv", "units", "train.xlsx")
    np.testing.assert_allclose(predictions("new.csv"), [69, 99, 129], atol=5)


def test_two_digit_birth_years(reported):
    reported("two-digit-birth-year", "premium")
    np.testing.assert_allclose(predictions("new.csv"), [469, 419, 268], atol=20)


@pytest.mark.parametrize(
    ("case", "target", "table", "learners", "least"),
    [
        ("durations", "charge", "train.csv", "ridge", 0.95),
        ("durations", "charge", "pandas.csv", "ridge", 0.95),
        ("k-and-m", "fee", "train.csv", "cart", 0.9),
        ("multi-valued-cells", "rent", "train.csv", "ridge", 0.85),
    ],
)
def test_a_column_of_digits_and_marks_is_learned_from(
    reported, case, target, table, learners, least
):
    assert reported(case, target, table, learners)["estimate"]["r2"]["value"] > least


def test_postcodes(reported):
    assert reported("zip-as-number", "price")["estimate"]["mae"]["value"] < 10


def test_lists_of_labels(reported):
    study = reported("multi-label-target", "defects", learners="lda")
    assert "label_lists" in [finding["code"] for finding in study["findings"]]
    assert len(run("outsample predict s.study train.csv").rows[0]) == 4 + 1 + 8
