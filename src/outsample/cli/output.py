"""Results go to standard output, and everything else to standard error."""

import contextlib
import errno
import io
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from outsample.errors import InputError
from outsample.report.text import plain

STARTED = time.monotonic()  # a time limit counts from here


def print_json(document: Any) -> None:
    """One strict JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False))


def check_output(out: Path | None, *tables: str | None, study: Path | None = None) -> None:
    """Refuse an `--out` that would replace a table being read, the study's table, or any study."""
    from outsample.storage.destinations import check_inputs, refuse_part_of_a_study
    from outsample.storage.folder import origin_of

    if out is not None:
        check_inputs(out, [*tables, origin_of(study) if study and out.resolve().exists() else None])
        refuse_part_of_a_study(out)


def note(message: str) -> None:
    """A message for the person at the terminal."""
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr, flush=True)


@contextlib.contextmanager
def checked_output() -> Iterator[None]:
    """Make every write to `sys.stdout` or its buffer arrive whole, or else raise."""
    if sys.stdout is None:
        raise InputError("standard output is closed.", f"Send it to {os.devnull} instead.")
    sys.stdout.flush()
    whole: Any = _WholeWrites(getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), sys.stdout)
    text = io.TextIOWrapper(whole, sys.stdout.encoding, sys.stdout.errors, write_through=True)
    with contextlib.redirect_stdout(text):
        yield


class _WholeWrites(io.BufferedIOBase):
    """Python's unbuffered stream drops what does not fit, and its buffered one fails at exit."""

    def __init__(self, raw: Any, original: Any) -> None:
        self._raw, self._original = raw, original

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._original.isatty())

    def fileno(self) -> int:
        return int(self._original.fileno())

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                written = self._raw.write(rest)
                if written is None:  # a pipe that does not block is full
                    time.sleep(0.01)
                rest = rest[written or 0 :]
        except OSError as error:
            closed = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
            if error.errno in (closed, errno.EPIPE):  # the reader has seen enough, as `head` does
                raise BrokenPipeError(errno.EPIPE, error.strerror) from error
            raise InputError(
                f"standard output cannot be written: {error.strerror}.",
                "What it holds is incomplete. Make room, or send it elsewhere.",
            ) from error
        return len(data)
