"""Changing several files of a folder in one step, where the system can exchange two names.

The change is first made to a twin of hard links. The twin then stands in for the folder while that
is changed too, and the folder comes back, so that a shell or an editor that is inside it stays so.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

_RENAME_EXCHANGE = 2  # macOS calls it RENAME_SWAP
_AT_FDCWD = -100


def change_at_once(
    folder: Path, change: Callable[[Path], None], is_ours: Callable[[str], object]
) -> None:
    """Or else in place: a folder with subfolders of the user's, of any size, gets no twin."""
    twin = _twin_of(folder)
    try:
        if not _link(folder, twin, is_ours):
            return change(folder)
        change(twin)
        known = {(path.name, path.lstat().st_ino) for path in twin.iterdir()}
        if not _exchange(folder, twin):
            return change(folder)
        try:
            change(twin)
        finally:
            _exchange(folder, twin)
            for path in twin.iterdir():  # what the user saved in the meantime
                if (path.name, path.lstat().st_ino) not in known:
                    path.replace(folder / path.name)
    finally:
        remove_twin(folder)


def remove_twin(folder: Path) -> None:
    """Also one that a kill left behind."""
    shutil.rmtree(_twin_of(folder), ignore_errors=True)


def _twin_of(folder: Path) -> Path:
    return folder.parent / f".{folder.name}.twin"


def _link(folder: Path, twin: Path, is_ours: Callable[[str], object]) -> bool:
    if sys.platform not in ("linux", "darwin") or not os.access(folder.parent, os.W_OK):
        return False
    if any(path.is_dir() and not is_ours(path.name) for path in folder.iterdir()):
        return False
    try:
        shutil.copytree(folder, twin, symlinks=True, copy_function=os.link)
    except OSError:  # a mounted volume, or a disk without hard links
        return False
    return True


def _exchange(first: Path, second: Path) -> bool:
    libc, one, other = ctypes.CDLL(None), bytes(first), bytes(second)
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _RENAME_EXCHANGE)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(one, other, _RENAME_EXCHANGE)
