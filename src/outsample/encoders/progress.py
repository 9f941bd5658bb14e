"""What standard error shows while an encoder is fetched or at work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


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
