"""What standard error shows while an encoder is fetched or at work, and how long that took."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_seconds = 0.0


def encoding_seconds() -> float:
    """Spent so far on fetching and running encoders, which only a first run has to do."""
    return _seconds


@contextmanager
def off_the_clock() -> Iterator[None]:
    global _seconds
    start = time.monotonic()
    yield
    _seconds += time.monotonic() - start


def say(message: str) -> None:
    """A study or a user chose the names in it, so nothing that a terminal would obey is left."""
    print("".join(filter(str.isprintable, message)), file=sys.stderr, flush=True)


@contextmanager
def bar(total: int) -> Iterator[Callable[[int], None]]:
    """On a terminal, a bar with the time left. It gives a function to count what is done."""
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(16), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    shown = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task = shown.add_task("", total=total)
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    with shown:
        yield lambda done: shown.advance(task, done)
