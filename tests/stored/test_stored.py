"""What an earlier release stored opens whole, and predicts the same. Never rewrite the folders."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.exceptions import InconsistentVersionWarning

import outsample
from outsample.learners.catalogue import CATALOGUE
from outsample.storage.archive import read_archive
from outsample.storage.upgrades import FORMAT, upgraded
from outsample.storage.values import modules_by_tag
from tests.stored.predicting import outputs_for

HERE = Path(__file__).parent
STUDIES = sorted(path.parent for path in HERE.glob("format-*/*/study.json"))
ARCHIVES = sorted(HERE.glob("format-*/**/*.npz"))


def format_of(path):
    return int(path.relative_to(HERE).parts[0].removeprefix("format-"))


def holds(document, earlier):
    """Whether the JSON has all that it had. It may have gained keys."""
    if isinstance(earlier, dict):
        return all(key in document and holds(document[key], earlier[key]) for key in earlier)
    if isinstance(earlier, list):
        return len(document) == len(earlier) and all(map(holds, document, earlier))
    if isinstance(earlier, float):  # a decision curve is computed on reading, so rounding varies
        return document == pytest.approx(earlier, rel=1e-11, abs=1e-14)
    return document == earlier


def opened_or_skipped(load):
    with warnings.catch_warnings(action="error", category=InconsistentVersionWarning):
        try:
            return load()
        except InconsistentVersionWarning:
            pytest.skip("it holds a pickle from another version of scikit-learn")


def test_every_storable_class_is_in_a_stored_study():
    stored = set()
    for path in ARCHIVES:
        with np.load(path) as archive:
            value = upgraded(json.loads(archive["value"].tobytes()), format_of(path))
        stored.update(re.findall(r'"class": "(\w+)"', json.dumps(value)))
    assert not modules_by_tag().keys() - stored, "add a case to tests/stored/make.py, and run it"


def test_no_two_classes_share_a_tag():
    sources = (path.read_text("utf-8") for path in Path(outsample.__file__).parent.rglob("*.py"))
    tags = [tag for source in sources for tag in re.findall(r'@storable\("(\w+)"', source)]
    assert len(set(tags)) == len(tags) > 0


def test_the_work_kept_for_resuming_opens():
    kept = [path for path in ARCHIVES if path.parent.name == "work"]
    opened = {type(read_archive(path, written_in=format_of(path))).__name__ for path in kept}
    assert opened == {"TunedLearner", "Outcome"}


def test_every_format_and_every_learner_has_a_stored_study():
    assert {study.parent.name for study in STUDIES} == {f"format-{n + 1}" for n in range(FORMAT)}
    latest = {study.name for study in STUDIES if format_of(study) == FORMAT}
    assert latest > {*CATALOGUE, "blend", "clusters-kmeans"}


@pytest.mark.usefixtures("hub")
@pytest.mark.parametrize("folder", STUDIES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_study_says_and_predicts_what_it_did(folder):
    opened = opened_or_skipped(lambda: outsample.load(folder, trust=True))
    said, says = (
        json.loads((folder / "study.json").read_bytes()),
        json.loads(json.dumps(opened.to_json())),
    )
    assert holds(says, {key: said[key] for key in said.keys() - {"data", "format"}})
    assert "Next" in repr(opened)
    rows = next(path for at in (folder, folder.parent) if (path := at / "rows.csv").exists())
    outputs = outputs_for(opened.model, rows)
    for column in pl.read_csv(folder / "expected.csv"):
        if column.dtype.is_float():
            np.testing.assert_allclose(
                outputs[column.name][: len(column)], column, rtol=1e-4, atol=1e-6
            )
        else:
            assert list(map(str, outputs[column.name][: len(column)])) == list(map(str, column))


@pytest.mark.parametrize("name", ["explained", "clusters-ward"])
def test_a_stored_study_can_be_saved_again_with_its_report(name, tmp_path):
    outsample.load(HERE / "format-1" / name).save(tmp_path / name)
    assert "<figure" in (tmp_path / name / "report.html").read_text(encoding="utf-8")
