"""Results go to standard output, and everything else to standard error."""

import json
import sys
import time
from typing import Any

from outsample.report.text import plain

STARTED = time.monotonic()  # a time limit counts from here


def print_json(document: Any) -> None:
    """One strict JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False))


def note(message: str) -> None:
    """A message for the person at the terminal."""
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr, flush=True)
