"""What `predict` writes is safe in a spreadsheet, and is read back as it was meant."""

import io

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.data.echo import Echo
from outsample.data.loading import load_dataset, read_labelled
from outsample.data.memory import raw_table_of
from tests.cli.running import run


def echoed(table, **added):
    out = io.BytesIO()
    Echo(out).write(raw_table_of(table), {name: np.array(v, object) for name, v in added.items()})
    return out.getvalue()


@pytest.mark.parametrize("labels", [["+ve", "-ve"], ["=A1", "@home"], ["-f(x)", "'quoted'"]])
def test_labels_are_read_back_as_themselves(save, labels):
    table = {"x": range(8), "y": labels * 4}
    path = save(echoed(table, predicted=labels * 3 + labels[::-1]))
    card = outsample.score(path, "y", "predicted", positive=labels[0])
    assert card.models["predicted"].estimate["accuracy"].value == 0.75
    trained = load_dataset(table, "y")
    for column in ("y", "predicted"):
        assert read_labelled(trained.schema, path, target=column).target == trained.target


def test_cells_and_names_that_would_run_are_made_text_and_others_stay_as_typed(save):
    run = ["=1+1", '+HYPERLINK("x")', "-2+3+cmd|' /C calc'!A0", "@SUM(A1)"]
    plain = ["-5 kg", "@name", "+44 (0)20 7946", "=", "a=f(x)", None]
    table = {"=A1": run + plain, "y": range(10)}
    written = echoed(table)
    assert pl.read_csv(written)["'=A1"].to_list() == [f"'{cell}" for cell in run] + plain
    trained = load_dataset(table, "y")
    assert trained.schema.read(save(written)).values[0].tolist() == trained.table.values[0].tolist()


@pytest.mark.parametrize(("option", "blank"), [("", 3), ("--keep-totals", 2)])
def test_totals_and_empty_rows_at_the_end_get_no_prediction(save, tmp_path, option, blank):
    table = {"shop": ["a", "b"] * 10, "x": range(20), "y": np.arange(20) * 1.5}
    outsample.compare(table, "y", learners=["ridge"], threads=1, report=False, out=tmp_path / "s")
    path = save("shop,x\na,1\n,\nb,2\nTotal,3\n,\n,\n")
    ran = run(f"outsample predict '{tmp_path / 's'}' '{path}' {option}")
    assert [row["predicted"] == "" for row in ran.rows] == [False] * (6 - blank) + [True] * blank
    assert "2 rows of empty cells" in ran.err
    assert ("looks like totals" in ran.err) == (not option)
