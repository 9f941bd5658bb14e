"""What a command may write over, and what it does when a write fails."""

import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from outsample.cli.main import main
from outsample.report.text import command
from tests.cli.conftest import EXAMPLES
from tests.cli.running import refusal, run

QUICK = "--learners lda --effort quick --threads 1 --no-report"
COMPARE = f"outsample compare {{}} --target status {QUICK}"
CLUSTER = "outsample cluster {} --k 2 --methods kmeans --threads 1 --no-report"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    place = tmp_path_factory.mktemp("prepared")
    for name in ("loans.csv", "later_loans.csv"):
        shutil.copy(EXAMPLES / name, place)
    with pytest.MonkeyPatch.context() as patched:
        patched.chdir(place)
        run(COMPARE.format("loans.csv"))
        run(CLUSTER.format("later_loans.csv"))
    return place


@pytest.fixture(autouse=True)
def in_a_moved_copy(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    shutil.copytree(prepared / "loans.study", tmp_path / "other.study")
    (tmp_path / "b").mkdir()
    shutil.copy(prepared / "later_loans.csv", tmp_path / "b" / "loans.csv")
    monkeypatch.chdir(tmp_path)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


PREDICT = "outsample predict loans.study later_loans.csv --out"
TEST = "outsample test loans.study later_loans.csv --out"


@pytest.mark.parametrize(
    "words",
    [
        f"{PREDICT} absent/../later_loans.csv",
        f"{PREDICT} loans.csv",
        f"{PREDICT} other.study/study.json",
        f"{PREDICT} loans.study/looks.json",
        f"{PREDICT} later_loans.clusters/clusters.csv",
        f"{TEST} loans.csv",
        f"{TEST} b/loans.csv",
        f"{TEST} other.study/report.html",
        "outsample nearest loans.csv --out loans.study/predictions.csv",
        "outsample nearest ~/loans.csv --out loans.csv",
        "outsample score loans.csv --truth status --predicted status --out loans.study/report.html",
        CLUSTER.format("loans.csv --out loans.study"),
        CLUSTER.format("b/loans.csv --out loans.study/report.html"),
        COMPARE.format("later_loans.csv --out later_loans.clusters"),
        COMPARE.format("b/loans.csv"),
    ],
)
def test_nothing_of_the_users_is_replaced(words, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    before = files()
    assert "would replace" in refusal(words)
    assert files() == before


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_table_is_the_table(link):
    link("loans.csv", "alias.csv")
    assert "would replace" in refusal("outsample nearest loans.csv --out alias.csv")
    assert "would replace" in refusal("outsample nearest alias.csv --out loans.csv")


def test_the_file_on_standard_input_is_not_replaced():
    before = files()
    with Path("loans.csv").open() as table:
        words = [sys.executable, "-m", "outsample", "nearest", "-", "--out", "loans.csv"]
        assert subprocess.run(words, stdin=table, capture_output=True).returncode == 2
    run("outsample nearest - --out loans.csv", status=2, stdin=before[Path("loans.csv")])
    assert files() == before


@pytest.mark.parametrize("words", ["nearest -", "predict loans.study -"])
def test_a_pipeline_can_be_run_again(words):
    for _ in range(2):
        ran = run(f"outsample {words} --out out.csv", stdin=Path("later_loans.csv").read_bytes())
        assert "Wrote" in ran.err


def rows():
    return run("outsample show loans.study --json").json["rows"]


def test_the_same_path_replaces_its_study_whatever_it_now_holds():
    Path("b/loans.csv").replace("loans.csv")
    run(COMPARE.format(Path("b/../loans.csv").absolute()))
    assert rows() == 100


def test_another_path_replaces_a_study_when_told_to():
    assert "--out loans.study" in refusal(COMPARE.format("b/loans.csv"))
    run(COMPARE.format("b/loans.csv --out loans.study"))
    assert rows() == 100
    assert "would replace" in refusal(COMPARE.format("loans.csv"))


def test_a_clustering_of_another_path_is_not_replaced():
    shutil.copy("loans.csv", "b/later_loans.csv")
    assert "would replace" in refusal(CLUSTER.format("b/later_loans.csv"))
    run(CLUSTER.format("./later_loans.csv"))


def test_one_piped_table_does_not_replace_the_study_of_another():
    run(COMPARE.format("-"), stdin=Path("loans.csv").read_bytes())
    ran = run(COMPARE.format("-"), status=2, stdin=Path("later_loans.csv").read_bytes())
    assert "--out input.study" in ran.err


def test_an_older_study_is_replaced_only_from_the_path_that_it_was_given():
    next(Path("loans.study").glob("data-*/origin")).unlink()
    assert "would replace" in refusal(COMPARE.format("b/loans.csv"))
    run(COMPARE.format("loans.csv"))


class Disk(io.RawIOBase):
    """Takes a few bytes, as a disk with little room does, and then fails."""

    def __init__(self, number=errno.ENOSPC):
        self.number, self.room = number, 5

    def writable(self):
        return True

    def write(self, data):
        if not self.room:
            raise OSError(self.number, os.strerror(self.number))
        taken = min(self.room, len(data))
        self.room -= taken
        return taken


def status_of(words, stream, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sys, "argv", ["outsample", *words.split()])
        patched.setattr(sys, "stdout", io.TextIOWrapper(stream, write_through=True))
        with pytest.raises(SystemExit) as ending:
            main()
    return ending.value.code


@pytest.mark.parametrize("buffered", [False, True])
@pytest.mark.parametrize(
    "words",
    [
        "predict loans.study later_loans.csv",
        "nearest later_loans.csv",
        "show loans.study",
        "show loans.study --json",
        "inspect later_loans.csv",
        "learners lda",
        "--version",
    ],
)
def test_a_full_disk_under_standard_output_is_an_error(words, buffered, monkeypatch, capsys):
    assert status_of(words, io.BufferedWriter(Disk()) if buffered else Disk(), monkeypatch) == 2
    assert "cannot be written: No space left" in capsys.readouterr().err


def test_a_look_that_cannot_be_counted_for_lack_of_room_is_an_error(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in refusal("outsample test loans.study later_loans.csv --no-report")


def test_a_pipe_that_windows_has_closed_is_no_fault(monkeypatch, capsys):
    from outsample.cli import output

    class OnWindows:
        platform = "win32"

        def __getattr__(self, name):
            return getattr(sys, name)

    monkeypatch.setattr(output, "sys", OnWindows())
    assert status_of("show loans.study --json", Disk(errno.EINVAL), monkeypatch) == 1
    assert capsys.readouterr().err == ""


def test_a_suggested_command_has_the_quotes_of_windows(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sys, "platform", "win32")
        suggested = command("predict", "C:\\My data\\", "C:\\a.csv", "R&D")
    assert suggested == 'outsample predict "C:\\My data\\\\" C:\\a.csv "R&D"'
