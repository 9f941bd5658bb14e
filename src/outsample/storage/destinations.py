"""What may be written where: never over an input, a study's own files or someone else's study."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from outsample.errors import InputError
from outsample.storage.folder import (
    DATA,
    INDEX,
    LOCK,
    LOOKS,
    PAGES,
    PARTIAL,
    Location,
    current_data,
    kind_in,
    origin_of,
)

ELSEWHERE = "Give another --out."


@dataclass(frozen=True)
class DefaultFolder(os.PathLike[str]):
    """A folder that the user did not name, so it may hold a study that they still want."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


def path_of(table: object) -> Path | None:
    """The absolute path of a table that is a file. A link keeps its own name."""
    if not isinstance(table, str | os.PathLike) or os.fspath(table) == "-":
        return None
    path = Path(table).expanduser()
    return path.parent.resolve() / path.name


def check_folder(out: Location, kind: str, tables: Sequence[object]) -> None:
    """Refuse a place that a study of `tables`, its own first, may not or cannot be written to."""
    folder = Path(out).expanduser()
    real = folder.resolve()
    refuse_part_of_a_study(folder)
    nearest = next(path for path in (real, *real.parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so no study can be written there.", ELSEWHERE)
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} cannot be written to.", ELSEWHERE)
    if nearest != real:
        return
    for table in tables:
        path = path_of(table)
        inside = path and any(p.parent == real and DATA.fullmatch(p.name) for p in path.parents)
        if inside or any(_is_read_as(table, real / name) for name in PAGES):
            raise InputError(f"a study in {folder} would replace {_name(table)}.", ELSEWHERE)
    names = (path.name for path in real.iterdir())
    if any(not name.startswith((PARTIAL, LOCK)) for name in names) and not _is_study(real):
        raise InputError(
            f"{folder} has other files in it and is not a study, so it is left as it is.",
            "Give a new or empty folder with --out.",
        )
    for name in (INDEX, *PAGES):
        if (real / name).is_dir():
            raise InputError(f"{folder / name} is a folder, not the study's file.", "Move it.")
    if (real / INDEX).exists():
        _check_replaced(folder, kind, path_of(tables[0]), isinstance(out, DefaultFolder))


def check_inputs(out: Path, tables: Iterable[object]) -> None:
    """Refuse to write over one of `tables`."""
    for table in tables:
        if _is_read_as(table, out.resolve()):
            raise InputError(f"{out} would replace the table itself, {_name(table)}.", ELSEWHERE)


def _check_replaced(folder: Path, kind: str, table: Path | None, by_default: bool) -> None:
    hint = f"To replace it, add --out {folder}. To keep it, give another --out."
    try:
        held, origin = kind_in(folder), origin_of(folder) if by_default else None
    except InputError as error:
        if by_default:
            raise InputError(error.problem, hint) from None
        return
    if held != kind:
        problem = f"{folder} holds a study that `{held}` made, which `{kind}` would replace."
        raise InputError(problem, "Give another --out, or delete that folder.")
    if by_default and not (origin and table and _same_path(origin, table)):
        made_from = path_of(origin) or "a table that was not a file"
        raise InputError(f"this would replace {folder}, a study of {made_from}.", hint)


def _same_path(first: Path, second: Path) -> bool:
    return path_of(first) == second or _is_read_as(first, second)


def refuse_part_of_a_study(out: Path) -> None:
    """Of any study, and whether or not it has that part yet."""
    real = out.resolve()
    for path in (real, *real.parents):
        name = path.name.lower()  # as Windows and macOS see it
        ours = name in (INDEX, LOCK, LOOKS, *PAGES) or DATA.fullmatch(name)
        if ours and _is_study(path.parent):
            raise InputError(f"{out} would replace a part of a study.", ELSEWHERE)


def _is_study(folder: Path) -> bool:
    """Whole or damaged."""
    return any(DATA.fullmatch(p.name) for p in folder.glob("data-*")) or bool(current_data(folder))


def _is_read_as(table: object, file: Path) -> bool:
    """Whether this table comes from that file, under any name."""
    with contextlib.suppress(OSError):
        if not file.is_file():
            return False
        if path := path_of(table):
            return path.samefile(file)
        return isinstance(table, str) and _is_standard_input(file)
    return False


def _is_standard_input(file: Path) -> bool:
    stream: Any = sys.stdin.buffer
    with contextlib.suppress(OSError):
        if not stat.S_ISFIFO((given := os.fstat(stream.fileno())).st_mode):
            return os.path.samestat(given, file.stat())
    # A pipe does not say what feeds it, but the first line does: no output starts as its input.
    header, newline, _ = stream.peek().partition(b"\n")
    with file.open("rb") as opened:
        return bool(newline) and opened.read(len(header) + 1) == header + newline


def _name(table: object) -> str:
    return str(table) if path_of(table) else "the file on standard input"
