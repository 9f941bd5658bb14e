import errno
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import outsample
from outsample import InputError
from outsample.learners import Sklearn
from outsample.storage import folder as storage
from tests.studies import quick
from tests.tables import frame


@pytest.fixture(scope="module")
def studies():
    return quick(frame(), "lda"), quick(frame(), "knn")


@pytest.fixture
def folder(tmp_path, studies):
    studies[0].save(tmp_path / "study", report=False)
    return tmp_path / "study"


def test_a_loaded_study_says_the_same(folder, studies):
    loaded = outsample.load(folder)
    assert loaded.to_json() == studies[0].to_json()
    assert loaded.predictions.equals(studies[0].predictions)


def test_a_new_study_replaces_an_old_one_and_spares_the_users_files(folder, studies):
    (folder / "notes.txt").write_text("mine")
    studies[1].save(folder, report=False)
    assert outsample.load(folder).chosen.learner == "knn"
    assert (folder / "notes.txt").read_text() == "mine"
    assert len(list(folder.glob("data-*"))) == 1


@pytest.mark.parametrize("existing", ["report.html", "study.json"])
def test_a_folder_that_is_not_a_study_is_never_overwritten(tmp_path, existing):
    (tmp_path / existing).write_text("{}")
    for out in tmp_path, tmp_path / existing:
        with pytest.raises(InputError, match="--out"):
            quick(frame(), out=out)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(existing, "{}")]


def test_a_full_disk_leaves_the_old_study_and_no_new_one(folder, studies, monkeypatch):
    def full(*arguments, **keywords):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = sorted(folder.parent.rglob("*"))
    monkeypatch.setattr(Path, "write_text", full)
    for out in folder, folder.with_name("new"):
        with pytest.raises(InputError, match="No space left"):
            studies[1].save(out, report=False)
    assert sorted(folder.parent.rglob("*")) == before
    assert outsample.load(folder).chosen.learner == "lda"


@pytest.mark.parametrize("name", ["study.json", "model.npz", "result.npz"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_study_gets_a_clear_error(folder, name, kept):
    path = next(folder.rglob(name))
    whole = path.read_bytes()
    path.write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(InputError, match="is damaged"):
        outsample.load(folder)


def test_a_newer_study_gets_a_clear_error(folder):
    (folder / "study.json").write_text(json.dumps({"format": storage.FORMAT + 1}))
    with pytest.raises(InputError, match="newer outsample"):
        outsample.load(folder)


@pytest.mark.parametrize("tag", ["study.storage:Path", "os:system"])
def test_a_stored_file_can_name_only_storable_classes(folder, tag):
    value = json.dumps({"class": tag, "value": "x"}).encode()
    np.savez(next(folder.rglob("model.npz")), value=np.frombuffer(value, np.uint8))
    with pytest.raises(InputError, match="is damaged"):
        outsample.load(folder)


def test_our_own_studies_hold_only_plain_arrays(folder):
    for path in folder.rglob("*.npz"):
        with zipfile.ZipFile(path) as archive:
            assert all(b"'|O'" not in archive.read(name)[:100] for name in archive.namelist())


def test_another_librarys_model_loads_only_with_trust(tmp_path):
    table = frame()
    study = quick(table, [Sklearn(LogisticRegression(), {"C": [0.1, 1]})], out=tmp_path / "study")
    with pytest.raises(InputError, match="--trust"):
        outsample.load(tmp_path / "study")
    trusted = outsample.load(tmp_path / "study", trust=True)
    np.testing.assert_array_equal(
        trusted.model.predict_proba(table), study.model.predict_proba(table)
    )


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    quick(frame(), "lda", out="~/study")
    assert outsample.load("~/study").folder == tmp_path / "home" / "study"
    assert not (tmp_path / "~").exists()


def test_a_study_never_replaces_its_own_table(folder):
    (folder / "clusters.csv").write_text("x,y\n1,a\n")
    with pytest.raises(InputError, match="would replace"):
        quick(folder / "clusters.csv", "lda", out=folder)
    assert (folder / "clusters.csv").exists()


def test_nothing_is_written_beside_a_folder_whose_parent_is_read_only(tmp_path, monkeypatch):
    (tmp_path / "volume").mkdir()
    os.utime(tmp_path, (0, 0))
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path)
    quick(frame(), "lda", out=tmp_path / "volume")
    assert tmp_path.stat().st_mtime == 0
    assert not list((tmp_path / "volume").glob(".*"))


def test_a_read_only_study_scores_a_table_but_not_its_seal(tmp_path, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.EROFS, "Read-only file system")

    study = quick(frame(), "lda", seal=0.2, out=tmp_path / "study")
    monkeypatch.setattr(os, "fsync", refuse)
    assert [each.code for each in study.test(frame(seed=1)).findings] == ["look_not_counted"]
    with pytest.raises(InputError, match="Test a copy"):
        study.test()


def test_a_test_table_given_to_compare_counts_as_a_look(tmp_path):
    quick(frame(), "lda", test=frame(seed=1), out=tmp_path / "study")
    assert outsample.load(tmp_path / "study").test(frame(seed=1)).looks == 2
