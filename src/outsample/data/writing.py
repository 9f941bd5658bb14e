"""Writing tables: whole or not at all, and with nothing that a spreadsheet would run."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from outsample.errors import InputError

_FORMULA = re.compile(r"\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_INERT = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")


def harmless(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for a formula.

    >>> [harmless(label) for label in ("=1+1", "-1", "+", "a=b")]
    ["'=1+1", '-1', '+', 'a=b']
    """
    return f"'{text}" if _FORMULA.match(text) and not _INERT.fullmatch(text) else text


def check_page(path: Path) -> None:
    """Refuse to put a page in the place of a table, or of any other file that is no page."""
    file = path.resolve()
    if path.suffix.lower() not in (".html", ".htm") and file.is_file():
        with suppress(OSError), file.open("rb") as opened:
            if opened.read(14).lower() not in (b"", b"<!doctype html"):
                hint = "Give a name that ends in .html."
                raise InputError(f"a page would replace {path}, which is not one.", hint)


def write_page(page: str | os.PathLike[str], html: str) -> None:
    check_page(path := Path(page).expanduser())
    with suppress(OSError):  # writing then says what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_file(path) as file:
        file.write(html.encode())


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as stream:
                yield stream
            return
        final = path.resolve()
        draft = final.with_name(f".{final.name}.{uuid.uuid4().hex[:8]}.part")
        try:
            with draft.open("wb") as file:
                if final.exists():
                    shutil.copymode(final, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}.",
            "Check that its folder exists, may be written to and has room.",
        ) from error
