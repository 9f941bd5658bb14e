"""What an earlier release stored opens whole, and predicts the same. Never rewrite the folders."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.learners.catalogue import CATALOGUE
from outsample.storage.upgrades import FORMAT

HERE = Path(__file__).parent
STUDIES = sorted(path.parent for path in HERE.glob("format-*/*/study.json"))


def test_every_format_and_every_learner_has_a_stored_study():
    assert {study.parent.name for study in STUDIES} == {f"format-{n + 1}" for n in range(FORMAT)}
    assert {study.name for study in STUDIES} > {*CATALOGUE, "blend", "clusters-kmeans"}


@pytest.mark.parametrize("folder", STUDIES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_study_says_and_predicts_what_it_did(folder):
    opened = outsample.load(folder)
    said, says = (
        json.loads((folder / "study.json").read_bytes()),
        json.loads(json.dumps(opened.to_json())),
    )
    assert all(says[key] == said[key] for key in said.keys() - {"data", "format"})
    assert "Next" in repr(opened)
    outputs = opened.model.outputs(opened.model.schema.read(folder.parent / "rows.csv"))
    for column in pl.read_csv(folder / "expected.csv"):
        if column.dtype.is_float():
            np.testing.assert_allclose(
                outputs[column.name][: len(column)], column, rtol=1e-4, atol=1e-6
            )
        else:
            assert list(outputs[column.name][: len(column)]) == list(column)


@pytest.mark.parametrize("name", ["explained", "clusters-ward"])
def test_a_stored_study_can_be_saved_again_with_its_report(name, tmp_path):
    outsample.load(HERE / "format-1" / name).save(tmp_path / name)
    assert "<figure" in (tmp_path / name / "report.html").read_text(encoding="utf-8")
