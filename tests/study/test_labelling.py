import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outsample
from outsample.data import grams
from outsample.engine.clock import StoppedError, now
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
    assert "unlabelled_not_predicted" in codes(priced)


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
    hurried = quick(table(), "ridge")
    [note] = [each for each in hurried.findings if each.code == "unlabelled_not_predicted"]
    assert "only the first 6 of the 30 rows" in note.message
    np.testing.assert_allclose(hurried.unlabelled.sort("row"), whole.sort("row")[:6])


def test_tuning_leaves_time_to_predict_them(monkeypatch):
    deadlines, tune = [], comparing.tune
    monkeypatch.setattr(
        comparing, "tune", lambda *given: deadlines.append(given[3] - now()) or tune(*given)
    )
    monkeypatch.setattr(labelling, "SECONDS", (10.0, 0.0))
    quick(table(), "ridge", time_limit=1_000)
    quick(table().dropna(), "ridge", time_limit=1_000)
    assert 700 < deadlines[0] <= 750 < 950 < deadlines[1]


def test_what_predict_would_remark_on_is_one_note():
    rows = table().assign(kind=["a", "b", "c"] * 40, size=np.arange(120.0) % 17 + 0.5)
    assert "unlabelled_cells" not in codes(quick(rows, "ridge"))
    rows = rows.astype({"x": object})
    rows.loc[[0, 4, 8], "x"], rows.loc[12, "kind"], rows.loc[16, "size"] = "call us", "z", 1e6
    [note] = [each for each in quick(rows, "ridge").findings if each.code == "unlabelled_cells"]
    assert note.columns == ("x", "kind", "size")
    assert "3 cells" in note.message
    assert not note.serious


def test_their_terms_are_counted_once_and_the_page_names_the_file(monkeypatch, tmp_path):
    counted, count = [], grams._count_words

    def counting(texts):
        counted.extend(texts := list(texts))
        return count(texts)

    monkeypatch.setattr(grams, "_count_words", counting)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(60, size=8)) for _ in range(120)]
    rows = table().assign(note=texts)
    study = quick(rows, "propagation")
    assert [counted.count(text) for text in texts[::4]] == [1] * 30
    expected = study.model.predict(rows[::4])
    np.testing.assert_allclose(study.unlabelled.sort("row")["predicted"], expected)
    outsample.compare(table(), "y", learners="ridge", effort="quick", out=tmp_path / "s")
    assert FILE in (tmp_path / "s" / "report.html").read_text().replace("<wbr>", "")
