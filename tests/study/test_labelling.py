import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outsample
from outsample.engine.clock import StoppedError
from outsample.study import comparing, labelling
from tests.cli.running import run
from tests.studies import codes, quick

FILE = "unlabelled_predictions.csv"


def table(rows=120):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows).round(4)
    amount = np.where(np.arange(rows) % 4, np.exp(x + 0.3 * rng.normal(size=rows)), np.nan)
    return pd.DataFrame({"x": x, "y": amount})


def test_the_file_has_what_predict_gives_least_sure_first_and_runs_nothing(tmp_path):
    rows = table().assign(order_id=[f"{n:04}" for n in range(120)], ssn=np.arange(120) % 7)
    rows = rows.assign(name=[f"=cmd({n}) é" for n in range(120)])
    rows["y"] = np.where(rows["y"].isna(), "", np.where(rows["y"] > 1, "=high", "low"))
    rows.to_csv(path := tmp_path / "t.csv", index=False)
    out = tmp_path / "s"
    command = (
        f"outsample compare {path} --target y --learners lda --drop ssn --no-report --out {out}"
    )
    assert f"{out / FILE} (least sure first)" in run(command).out
    written = pl.read_csv(out / FILE, infer_schema=False)
    run(f"outsample predict {out} {path} --out {tmp_path / 'all.csv'}")
    numbers = written["row"].cast(int)
    assert sorted(numbers) == list(range(1, 121, 4))
    expected = pl.read_csv(tmp_path / "all.csv", infer_schema=False)[numbers - 1]
    assert written.drop("row").equals(expected.drop("x", "y", "ssn"))
    assert written[:, -2:].cast(float).max_horizontal().is_sorted()
    assert outsample.load(out).unlabelled["name"][0] == rows["name"][numbers[0] - 1]
    described = json.loads((out / "study.json").read_text())["unlabelled"]
    assert described == {"rows": 30, "file": FILE, "least_sure_first": True}


def test_numbers_come_widest_interval_first_beside_a_frames_index():
    rows = table(600).rename(index="r{}".format).assign(row=np.arange(600) + 7)
    study = quick(rows, "ridge")
    found = study.unlabelled
    widths = found["predicted_high"] - found["predicted_low"]
    assert widths.is_sorted(descending=True)
    assert widths[0] > widths[-1]
    own = rows.loc[found["index"]]
    assert found["row_2"].to_list() == own["row"].tolist()
    np.testing.assert_allclose(found["predicted"], study.model.predict(own))


def test_a_ranking_keeps_the_order_and_a_row_with_no_exposure_is_not_predicted():
    ranked = quick(table().assign(q=np.arange(120) // 12), "ridge", query="q")
    assert ranked.unlabelled.columns == ["row", "q", "predicted"]
    assert ranked.unlabelled["row"].is_sorted()
    years = np.where(np.arange(120) == 4, np.nan, 1 + np.arange(120) % 3)
    priced = quick(table().assign(years=years), "glm", exposure="years")
    assert set(priced.unlabelled["row"]) == set(range(1, 121, 4)) - {5}


def test_a_study_with_every_target_has_no_file_and_removes_an_earlier_one(tmp_path):
    quick(table(), "ridge", out=tmp_path / "s")
    assert (tmp_path / "s" / FILE).exists()
    study = quick(table().dropna(), "ridge", out=tmp_path / "s")
    assert not (tmp_path / "s" / FILE).exists()
    assert study.to_json()["unlabelled"] is None
    with pytest.raises(outsample.InputError, match="no target"):
        _ = study.unlabelled


def test_batches_change_nothing_and_running_out_of_time_is_said(monkeypatch):
    whole = quick(table(), "ridge").unlabelled
    monkeypatch.setattr(labelling, "BATCH_ROWS", 7)
    np.testing.assert_allclose(quick(table(), "ridge").unlabelled.sort("row"), whole.sort("row"))

    def too_late():
        raise StoppedError

    monkeypatch.setattr(
        comparing,
        "predict_unlabelled",
        lambda *given: labelling.predict_unlabelled(*given[:2], too_late),
    )
    assert "unlabelled_not_predicted" in codes(quick(table(), "ridge"))
