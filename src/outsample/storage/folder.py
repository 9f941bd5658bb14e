"""The study folder, which is written whole or not at all.

`study.json` names the subfolder that holds the stored values. Replacing that one file switches from
an old study to a new one, so a kill or a full disk leaves one or the other, and files that the user
has put in the folder are left alone.
"""

import contextlib
import json
import os
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from outsample.errors import InputError
from outsample.storage.archive import read_archive, write_archive
from outsample.storage.upgrades import FORMAT

INDEX = "study.json"
WORK = "work"
LOOKS = "looks.json"  # it outlives the study that a new one replaces
# A new study outdates them all.
PAGES = ("report.html", "test.html", "predictions.csv", "clusters.csv")

Location: TypeAlias = str | os.PathLike[str]

_DATA = re.compile(r"data-[0-9a-f]{12}")
PARTIAL = ".partial-"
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


def check_destination(folder: Path, tables: Iterable[object] = ()) -> None:
    """Refuse, before any work, a place that a study of `tables` may not or cannot be written to."""
    replaced = {(folder / name).resolve() for name in PAGES}
    for table in tables:
        if isinstance(table, str | Path) and Path(table).expanduser().resolve() in replaced:
            raise InputError(f"a study in {folder} would replace {table}.", "Give another --out.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(
            f"{nearest} is a file, so no study can be written there.", "Give another --out."
        )
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to.", "Give another --out.")
    names = [path.name for path in folder.iterdir()] if nearest == folder else []
    if any(not name.startswith(PARTIAL) for name in names) and not any(map(_DATA.fullmatch, names)):
        raise InputError(
            f"{folder} has other files in it and is not a study, so it is left as it is.",
            "Give a new or empty folder with --out.",
        )


def save(
    folder: Path,
    document: Mapping[str, Any],
    values: Mapping[str, object],
    pages: Mapping[str, str | bytes],
    copy_work: Callable[[Path], None] | None = None,
) -> None:
    """Write storable `values` by name, and `pages` for people.

    `copy_work` fills a folder with what lets the study be resumed.
    """
    check_destination(folder)
    data = f"data-{uuid.uuid4().hex[:12]}"
    with _staging(folder) as staged:
        (staged / data).mkdir()
        for name, value in values.items():
            write_archive(staged / data / f"{name}.npz", value, compressed=True)
        if copy_work:
            copy_work(staged / data / WORK)
        for name, page in pages.items():
            (staged / name).write_bytes(page.encode() if isinstance(page, str) else page)
        index = json.dumps(
            {**document, "data": data}, indent=1, allow_nan=False, ensure_ascii=False
        )
        (staged / INDEX).write_text(index, encoding="utf-8")
        if staged.parent != folder:
            staged.rename(folder)
            return
        for name in (data, INDEX, *pages):
            (staged / name).replace(folder / name)
    for path in folder.iterdir():
        if path.name in PAGES and path.name not in pages:
            path.unlink()
        elif (_DATA.fullmatch(path.name) and path.name != data) or path.name.startswith(PARTIAL):
            shutil.rmtree(path, ignore_errors=True)


def data_folder(folder: Location) -> Path:
    """Where a study keeps its stored values, once it is known to be of a format that we read."""
    folder = Path(folder).expanduser()
    folder = folder.parent if folder.name == INDEX else folder
    if not (folder / INDEX).is_file():
        problem = (
            f"{folder} is not a study: it has no {INDEX}."
            if folder.exists()
            else f"there is no study at {folder}."
        )
        raise InputError(problem, "Give the folder that `outsample compare` wrote.")
    with _reading(folder):
        index = json.loads((folder / INDEX).read_bytes())
        if index["format"] > FORMAT:
            raise InputError(
                f"{folder} was written by a newer outsample, in format {index['format']}.",
                f"This one reads up to format {FORMAT}. Upgrade it.",
            )
        if not _DATA.fullmatch(index["data"]):
            raise ValueError(f"{INDEX} names no data folder")
        return folder / str(index["data"])


def holds_a_clustering(folder: Location) -> bool:
    """Whether `cluster` wrote this study, and not `compare`."""
    index = json.loads((data_folder(folder).parent / INDEX).read_bytes())
    return bool(index.get("task") == "cluster")


def is_part_of(folder: Location, path: Path) -> bool:
    """Whether the study needs this file, or wrote it as its own record."""
    data, path = data_folder(folder).resolve(), path.resolve()
    own = {INDEX, LOOKS, *PAGES} - {"test.html"}
    return data in path.parents or (path.parent == data.parent and path.name in own)


def load_value(folder: Location, name: str, trust: bool = False) -> Any:
    """One of the values that `save` was given."""
    path = data_folder(folder) / f"{name}.npz"
    with _reading(path.parents[1]):
        written_in = json.loads((path.parents[1] / INDEX).read_bytes())["format"]
        return read_archive(path, trust, written_in)


def load_model(folder: Location, trust: bool = False) -> Any:
    """Only the model, of a comparison or a clustering, which is all that `predict` needs."""
    return load_value(folder, "model", trust)


@contextlib.contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    staged = (folder if folder.exists() else folder.parent) / f"{PARTIAL}{uuid.uuid4().hex[:12]}"
    try:
        staged.mkdir(parents=True)
        yield staged
    except OSError as error:
        raise InputError(
            f"the study could not be written to {folder}: {error.strerror or error}.",
            "Whatever was there is unchanged. Make room, or give another --out.",
        ) from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)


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
