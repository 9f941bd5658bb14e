"""Results go to standard output, and everything else to standard error."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from outsample.errors import InputError
from outsample.report.text import plain

STARTED = time.monotonic()  # a time limit counts from here


def print_json(document: Any) -> None:
    """One strict JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False))


def check_output(out: Path | None, *tables: str | None, study: Path | None = None) -> None:
    """Refuse an `--out` that would replace a table being read, or a part of the study."""
    if out is None or not out.is_file():
        return
    if any(Path(table).is_file() and out.samefile(table) for table in tables if table):
        raise InputError(f"--out would replace the table itself, {out}.", "Give another name.")
    if study is not None:
        from outsample.storage.folder import is_part_of

        if is_part_of(study, out):
            raise InputError(
                f"--out would replace {out}, a part of the study.", "Give another name."
            )


def note(message: str) -> None:
    """A message for the person at the terminal."""
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr, flush=True)
