import errno
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import outsample
from outsample import InputError
from outsample.learners import Sklearn
from outsample.study import storage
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


@pytest.mark.parametrize(("moves", "survivor"), [(0, "lda"), (1, "lda"), (2, "knn")])
def test_a_kill_between_any_two_moves_leaves_a_whole_study(
    folder, studies, monkeypatch, moves, survivor
):
    replace, allowed = Path.replace, iter(range(moves))

    def dying(source, destination):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", dying)
    with pytest.raises(KeyboardInterrupt):
        studies[1].save(folder, report=False)
    loaded = outsample.load(folder)
    assert loaded.chosen.learner == loaded.model.members[0].learner == survivor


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
