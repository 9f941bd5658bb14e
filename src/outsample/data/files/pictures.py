"""A folder of pictures, or one picture, as a table with the columns `image` and `folder`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from outsample.data.cells import Cells, RawTable, counted_from_one
from outsample.data.picture_columns import (
    FOLDER,
    IMAGE,
    NAMED_FILES,
    SPLIT_FOLDERS,
    names_a_picture,
)
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.errors import InputError
from outsample.finding import Finding, Tally

_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}
_SPLIT = re.compile(r"(?i)(.*[_ -])?(train|test|val|valid|validation|dev)(ing)?([_ -]?(set|data))?")


def is_source(path: object) -> bool:
    """Whether this is a folder or a picture."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        return False
    place = os.path.expanduser(path)  # noqa: PTH111
    return os.path.isdir(place) or (names_a_picture(place) and os.path.isfile(place))  # noqa: PTH112, PTH113


def read(source: str) -> RawTable:
    """In the order of their paths. `folder` is the first subfolder that a picture lies in."""
    root = Path(source).expanduser()
    files = [*_files(root, ())] if root.is_dir() else [root]
    pictures = [file for file in files if _is_usable(file)]
    if not pictures:
        hint = "Name a table inside it, or a folder that has pictures."
        raise InputError(f"{source} is a folder, not a table, and has no pictures.", hint)
    places = [file.relative_to(root).parts[:-1] for file in pictures]
    folders = np.array([place[0] if place else None for place in places], object)
    columns = (
        Cells(IMAGE, np.array([str(file) for file in pictures], object), None, "str"),
        Cells(FOLDER, folders, Kind.CATEGORY, "str"),
    )
    strays = [file.relative_to(root) for file in files if not _is_usable(file)]
    findings = (*_strays(strays), *_nesting(places))
    return RawTable(source, columns, counted_from_one(len(pictures)), findings)


def _files(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Without what systems leave behind. Links are followed, but not round in a circle."""
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        problem = f"{folder} cannot be read: {error.strerror}."
        raise InputError(problem, "Check the folder's permissions.") from error
    for entry in entries:
        if not entry.name.startswith(".") and entry.name.lower() not in _LITTER:
            yield from _files(entry, (*above, real)) if entry.is_dir() else [entry]


def _is_usable(file: Path) -> bool:
    return names_a_picture(file.name) and _spelled(file) == str(file)


def _spelled(file: Path) -> str:
    """A name in an old encoding could not be written into any result."""
    return str(file).encode(errors="replace").decode()


def _strays(files: list[Path]) -> Iterator[Finding]:
    wordings = {
        False: "Passed over {count} without a picture's name: {examples}.",
        True: "Passed over {count} whose name is not UTF-8, and needs changing: {examples}.",
    }
    for is_picture, wording in wordings.items():
        if some := [file for file in files if names_a_picture(file.name) == is_picture]:
            examples = tuple(f'"{_spelled(file)}"' for file in some[:NAMED_FILES])
            yield Tally(wording, len(some), "file", examples).finding("stray_files")


def _nesting(places: list[tuple[str, ...]]) -> Iterator[Finding]:
    deep = next((place for place in places if len(place) > 1), None)
    firsts = sorted({place[0] for place in places if place})
    if deep and all(map(_SPLIT.fullmatch, firsts)):
        message = f'"{FOLDER}" names the parts of a split, and not classes: {quoted(firsts)}.'
        yield Finding(SPLIT_FOLDERS, message, (FOLDER,))
    elif deep:
        message = (
            f'"{FOLDER}" is the first subfolder only. If the classes lie deeper, name the folder '
            "just above them. If each deeper folder is one subject, list the pictures in a table "
            f'and give --group, or the estimate is too kind. One is: "{"/".join(deep)}".'
        )
        yield Finding("nested_folders", message, (FOLDER,))
