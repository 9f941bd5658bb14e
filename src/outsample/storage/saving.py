"""Writing a study folder: under a lock, and whole or not at all. The user's files stay."""

import contextlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from outsample.errors import InputError
from outsample.storage.archive import write_archive
from outsample.storage.destinations import check_folder
from outsample.storage.folder import (
    DATA,
    INDEX,
    ORIGIN,
    PARTIAL,
    REPORT,
    TEST_PAGE,
    UNLABELLED,
    WORK,
    Location,
    current_data,
    locked,
    place_pages,
)
from outsample.storage.twins import change_at_once

Work: TypeAlias = Callable[[Path], None]  # fills a folder with what resuming needs


@dataclass(frozen=True)
class Contents:
    """What a study folder holds."""

    kind: str
    origin: Path | None  # the table's file
    document: Mapping[str, Any]
    values: Mapping[str, object]  # storable
    pages: Mapping[str, str | bytes]  # for people
    copy_work: Work | None = None


def save(out: Location, contents: Contents) -> str:
    """Write the study, and give the name of its data folder."""
    folder, data = Path(out).expanduser().resolve(), f"data-{uuid.uuid4().hex[:12]}"
    check_folder(out, contents.kind, [contents.origin])
    with _failing(folder, data):
        if not folder.exists() and _created(folder, data, contents):
            return data
    with locked(folder), _failing(folder, data):
        check_folder(out, contents.kind, [contents.origin])  # another run may have come first
        with _scratch(folder) as staged:
            _write(staged, data, contents, folder)
            change_at_once(folder, lambda at: _switch(at, staged.name, data, contents), _is_ours)
        for path in folder.iterdir():
            if _is_ours(path.name) and path.name != data:
                shutil.rmtree(path, ignore_errors=True)
    return data


def _created(folder: Path, data: str, contents: Contents) -> bool:
    """Make a new folder in one step, unless another run does so first."""
    with _scratch(folder.parent) as staged:
        _write(staged, data, contents, folder)
        place_pages(staged)
        try:
            staged.rename(folder)
        except OSError:
            if folder.exists():
                return False
            raise
    return True


def _write(staged: Path, data: str, contents: Contents, folder: Path) -> None:
    """A whole study, with its pages waiting in the data folder."""
    (staged / data).mkdir()
    for name, value in contents.values.items():
        write_archive(staged / data / f"{name}.npz", value, compressed=True)
    for name, page in contents.pages.items():
        (staged / data / name).write_bytes(page.encode() if isinstance(page, str) else page)
    (staged / data / ORIGIN).write_bytes(os.fsencode(_relative(contents.origin, folder.parent)))
    document = {**contents.document, "data": data}
    index = json.dumps(document, indent=1, allow_nan=False, ensure_ascii=False)
    (staged / INDEX).write_text(index, encoding="utf-8")
    for path in (staged / INDEX, *(staged / data).iterdir()):
        with path.open("r+b") as file:  # some disks tell that they are full only now
            os.fsync(file.fileno())
    if contents.copy_work:
        contents.copy_work(staged / data / WORK)


def _switch(folder: Path, staged: str, data: str, contents: Contents) -> None:
    """In this order, a study is never beside another's page, and `place_pages` mends any stop."""
    old = current_data(folder)
    try:
        for name in dict.fromkeys([REPORT, TEST_PAGE, UNLABELLED, *contents.pages]):
            if old and (folder / name).exists():
                (folder / name).replace(old / name)
            (folder / name).unlink(missing_ok=True)
        for name in (data, INDEX):
            (folder / staged / name).replace(folder / name)
    finally:
        place_pages(folder)


def _relative(path: Path | None, start: Path) -> str:
    """So that a project can be moved as a whole."""
    if path is None:
        return ""
    return Path(os.path.relpath(path, start) if path.drive == start.drive else path).as_posix()


def _is_ours(name: str) -> bool:
    return bool(DATA.fullmatch(name)) or name.startswith(PARTIAL)


@contextlib.contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    scratch = parent / f"{PARTIAL}{uuid.uuid4().hex[:12]}"
    try:
        scratch.mkdir(parents=True)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def _failing(folder: Path, data: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if current_data(folder) == folder / data:
            state = f"The new model is saved, and its pages wait in {data} until it is next opened."
        else:
            state = "Whatever was there is unchanged."
            shutil.rmtree(folder / data, ignore_errors=True)
        raise InputError(
            f"the study could not be written to {folder}: {error.strerror or error}.",
            f"{state} Make room, close any of its files that is open, or give another --out.",
        ) from None
