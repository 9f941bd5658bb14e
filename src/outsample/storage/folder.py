"""The study folder: its parts, its lock, and reading it.

`study.json` names the subfolder that holds the stored values. A page that lies in that subfolder
belongs to the study, and is waiting there for a save that was cut short to be finished.
"""

import contextlib
import functools
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from outsample.errors import InputError
from outsample.storage.archive import read_archive
from outsample.storage.twins import remove_twin
from outsample.storage.upgrades import FORMAT

INDEX = "study.json"
LOCK = ".lock"
LOOKS = "looks.json"  # it outlives the study that a new one replaces
REPORT, TEST_PAGE = "report.html", "test.html"
UNLABELLED = "unlabelled_predictions.csv"
PAGES = (
    REPORT,
    TEST_PAGE,
    "predictions.csv",
    UNLABELLED,
    "clusters.csv",
    "rules.csv",
    "topics.csv",
    "sentences.csv",
)
PARTIAL = ".partial-"
DATA = re.compile(r"data-[0-9a-f]{12}")
WORK, ORIGIN = "work", "origin"  # in the data folder

LOCK_SECONDS = 120

Location: TypeAlias = str | os.PathLike[str]
Read = TypeVar("Read")

_DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    ImportError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    NotImplementedError,
)


def data_folder(folder: Location) -> Path:
    """Where a study keeps its stored values, once it is known to be of a format that we read."""
    folder = Path(folder).expanduser()
    folder = folder.parent if folder.name == INDEX else folder
    return folder / str(_index(folder)["data"])


def kind_in(folder: Location) -> str:
    """The command that wrote this study."""
    index, task = _index(data_folder(folder).parent), task_in(folder)
    return "compare" if "leaderboard" in index and task != "sentences" else task


def task_in(folder: Location) -> str:
    return str(_index(data_folder(folder).parent).get("task"))


def origin_of(folder: Location) -> Path | None:
    """The file that the study was made from, if it was made from one."""
    data = data_folder(folder)
    if (data / ORIGIN).is_file():
        path = os.fsdecode((data / ORIGIN).read_bytes())
    else:  # format 1 has only the path as it was typed
        path = os.path.expanduser(load_value(folder, "result").source)  # noqa: PTH111
    return data.parent.resolve().parent / path if path else None


def load_value(folder: Location, name: str, trust: bool = False) -> Any:
    """One of the values that were saved."""

    def read(data: Path) -> Any:
        with _reading(data.parent):
            return read_archive(data / f"{name}.npz", trust, _index(data.parent)["format"])

    return from_one_study(folder, read)


def load_model(folder: Location, trust: bool = False) -> Any:
    """Only the model, of whatever kind of study, which is all that `predict` needs."""
    return load_value(folder, "model", trust)


def from_one_study(folder: Location, read: Callable[[Path], Read]) -> Read:
    """`read` of the data folder, done again if another run replaces the study meanwhile."""
    while True:
        data = data_folder(folder)
        if any((data / name).exists() for name in PAGES):
            with contextlib.suppress(InputError), locked(data.parent):
                pass  # which puts them in their places
        try:
            value = read(data)
        except InputError:
            if data_folder(folder) == data:
                raise
        else:
            if data_folder(folder) == data:
                return value


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only one to change the folder, after mending what a kill may have left."""
    from filelock import FileLock, Timeout

    try:
        folder = folder.resolve(strict=True)
        with FileLock(folder / LOCK, timeout=LOCK_SECONDS):
            try:
                remove_twin(folder)
                place_pages(folder)
                yield
            finally:
                with contextlib.suppress(OSError):  # filelock notices, if another has it open
                    (folder / LOCK).unlink()
    except Timeout:
        raise InputError(
            f"another run has been writing to {folder} for {LOCK_SECONDS} s.",
            "Let it finish, or end it, and run this again.",
        ) from None
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written to: {error.strerror or error}.",
            "Check that it may be written to and has room, and that none of its files is open.",
        ) from error


def current_data(folder: Path) -> Path | None:
    """The data folder, if there is a study here that has one."""
    with contextlib.suppress(InputError):
        if (data := data_folder(folder)).is_dir():
            return data
    return None


def place_pages(folder: Path) -> None:
    """Move the study's waiting pages to where people look for them."""
    if data := current_data(folder):
        for name in PAGES:
            if (data / name).exists():
                (data / name).replace(folder / name)


def _index(folder: Path) -> Mapping[str, Any]:
    if not (folder / INDEX).is_file():
        problem = f"there is no study at {folder}."
        if folder.exists():
            problem = f"{folder} is not a study: it has no {INDEX}."
        hint = "Give the folder that `outsample compare` wrote, before any table."
        for near in (folder.parent, folder.parent / f"{folder.stem}.study"):
            if (near / INDEX).is_file():
                hint = f"Did you mean {near}? {hint}"
                break
        raise InputError(problem, hint)
    with _reading(folder):
        index = _parsed((folder / INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise InputError(
                f"{folder} was written by a newer outsample, in format {index['format']}.",
                f"This one reads up to format {FORMAT}. Upgrade it.",
            )
        if not DATA.fullmatch(index["data"]):
            raise ValueError(f"{INDEX} names no data folder")
        return index


@functools.lru_cache(maxsize=1)
def _parsed(text: bytes) -> Mapping[str, Any]:
    """Opening a study looks at its index some twenty times, and that may list every row."""
    return cast(Mapping[str, Any], json.loads(text))


@contextlib.contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"the study in {folder} is damaged ({type(error).__name__}: {error}).",
            "Restore it from a copy, or run it again.",
        ) from None
