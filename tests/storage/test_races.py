"""A short run of `benchmarks.saving`, with real processes and real kills."""

import sys

import pytest

from tests.studies import quick
from tests.tables import frame

if sys.platform == "win32":
    pytest.skip("needs fork", allow_module_level=True)

from benchmarks import saving


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    place = tmp_path_factory.mktemp("studies")
    for name in saving.LEARNERS:
        quick(frame(), name, out=place / name)
        (place / name / "report.html").write_text(name)
    return {name: saving.contents_of(place / name) for name in saving.LEARNERS}


def test_two_saves_at_once_leave_one_whole_study(studies, tmp_path):
    assert saving.races(tmp_path, studies, 6) == {saving.WHOLE: 6}


def test_a_kill_leaves_one_whole_study(studies, tmp_path):
    states = saving.kills(tmp_path / "study", studies, 10, saving.at_each_step(stride=4))
    assert states == {saving.WHOLE: 10}


def test_the_trial_notices_another_studys_page(studies, tmp_path):
    first, second = studies.values()
    saving.save(tmp_path, first)
    (tmp_path / "notes.txt").touch()
    (tmp_path / "report.html").write_bytes(second.pages["report.html"])
    assert saving.state(tmp_path, studies) == saving.BROKEN
