"""A folder's study, page and predictions belong together, whatever happens during a save."""

import copy
import errno
import itertools
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import outsample
from outsample import InputError
from outsample.report import frames
from outsample.storage import folder as storage
from outsample.study.progress import Progress
from tests.studies import quick
from tests.tables import frame


@pytest.fixture(scope="module")
def fitted():
    return {name: quick(frame(), name) for name in ("lda", "knn")}


@pytest.fixture
def studies(fitted, monkeypatch):
    """With pages that only name their learner, since drawing real ones takes seconds."""
    monkeypatch.setattr("outsample.report.page.study_page", lambda r, *_: r.chosen.learner)
    return {name: copy.copy(study) for name, study in fitted.items()}


@pytest.fixture
def folder(tmp_path, studies):
    folder = tmp_path / "place" / "study"
    studies["lda"].save(folder)
    (folder / "notes.txt").write_text("mine")
    return folder


@pytest.fixture(params=["twin", "in place"])
def has_twin(request, folder):
    if request.param == "in place":
        (folder / "figures").mkdir()
    return request.param == "twin" and sys.platform != "win32"


def owners(folder, studies):
    """Whose index, page and predictions are there. None for one that is absent."""
    tables = {frames.predictions_csv(each.result): name for name, each in studies.items()}
    page, table = folder / "report.html", folder / "predictions.csv"
    return (
        json.loads((folder / "study.json").read_bytes())["chosen"]["learner"],
        page.read_text() if page.exists() else None,
        tables[table.read_bytes().decode()] if table.exists() else None,
    )


def test_the_disk_holds_one_study_at_every_step_of_a_save(
    folder, studies, has_twin, tmp_path, monkeypatch
):
    replace, moments = os.replace, []

    def watched(*paths):
        moments.append(shutil.copytree(folder.parent, tmp_path / str(len(moments))) / "study")
        replace(*paths)

    inode = folder.stat().st_ino
    with monkeypatch.context() as patched:
        patched.setattr(os, "replace", watched)
        studies["knn"].save(folder)
    assert len(moments) >= 4
    for left in moments:  # what a kill would have left
        learner, *pages = owners(left, studies)
        assert set(pages) <= ({learner} if has_twin else {learner, None})
        assert outsample.load(left).model.members[0].learner == learner
        assert owners(left, studies) == (learner,) * 3
        studies["knn"].save(left)
        assert (left / "notes.txt").read_text() == "mine"
        assert len(list(left.glob("data-*"))) == 1
        assert not list(left.parent.rglob(".*"))
    assert folder.stat().st_ino == inode


def test_a_move_that_fails_leaves_one_study_and_the_error_says_which(
    folder, studies, has_twin, monkeypatch
):
    replace = os.replace
    for failing in itertools.count():
        studies["lda"].save(folder)
        moves = itertools.count()

        def locked(*paths, moves=moves, failing=failing):
            if next(moves) == failing:
                raise PermissionError(errno.EACCES, "Another program has it open")
            replace(*paths)

        with monkeypatch.context() as patched:
            patched.setattr(os, "replace", locked)
            try:
                studies["knn"].save(folder)
                break
            except InputError as error:
                expected = "lda" if "unchanged" in error.hint else "knn"
        assert outsample.load(folder).chosen.learner == expected
        assert owners(folder, studies) == (expected,) * 3
    assert failing >= 4


def test_a_file_that_the_user_saves_during_the_switch_survives(folder, studies, monkeypatch):
    replace, written = os.replace, []

    def meanwhile(*paths):
        if len(written) < 12:
            written.append(folder / f"note{len(written)}.txt")
            written[-1].write_text("mine")
        replace(*paths)

    monkeypatch.setattr(os, "replace", meanwhile)
    studies["knn"].save(folder)
    assert {path.read_text() for path in written} == {"mine"}


def test_a_users_file_with_the_name_of_another_kinds_table_survives(folder, studies):
    (folder / "clusters.csv").write_text("mine")
    studies["knn"].save(folder)
    assert (folder / "clusters.csv").read_text() == "mine"


def test_a_study_that_is_replaced_while_it_is_opened_is_not_a_mixture(folder, studies, monkeypatch):
    read, waiting = storage.read_archive, [studies["knn"]]

    def overtaken(*arguments):
        value = read(*arguments)
        while waiting:
            waiting.pop().save(folder)
        return value

    monkeypatch.setattr(storage, "read_archive", overtaken)
    loaded = outsample.load(folder)
    assert loaded.chosen.learner == loaded.model.members[0].learner == "knn"


def test_the_page_of_a_test_never_joins_a_later_study(folder, studies):
    earlier = outsample.load(folder)
    studies["knn"].save(folder)
    with pytest.raises(InputError, match="has replaced this one"):
        earlier.test(frame(seed=1), out=folder / "test.html")
    assert not (folder / "test.html").exists()


@pytest.mark.filterwarnings("ignore:This is look")
def test_looks_at_the_same_moment_are_all_counted(folder):
    opened = [outsample.load(folder) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        looks = pool.map(lambda study: study.test(frame(seed=1)).looks, opened)
    assert sorted(looks) == [1, 2, 3, 4, 5, 6]


def test_a_run_ends_well_after_another_has_cleared_their_unfinished_work(tmp_path):
    class Overtaken(Progress):
        def finishing(self, step):
            if step == "writing the study":
                quick(frame(), "lda", out=tmp_path / "study")

    quick(frame(), "knn", out=tmp_path / "study", progress=Overtaken())
    assert outsample.load(tmp_path / "study").chosen.learner == "knn"


def test_a_field_that_this_release_lacks_means_a_newer_study(folder):
    path = next(folder.rglob("model.npz"))
    with np.load(path) as archive:
        arrays = dict(archive)
    value = json.loads(arrays["value"].tobytes())
    value["fields"]["invented_later"] = 1
    np.savez(path, **arrays | {"value": np.frombuffer(json.dumps(value).encode(), np.uint8)})
    with pytest.raises(InputError) as refused:
        outsample.load(folder)
    assert "newer outsample" in refused.value.problem


def test_a_kind_that_this_release_lacks_means_a_newer_study(folder):
    index = folder / "study.json"
    index.write_text(json.dumps(json.loads(index.read_bytes()) | {"task": "invented_later"}))
    with pytest.raises(InputError, match="newer outsample"):
        outsample.load(folder)
