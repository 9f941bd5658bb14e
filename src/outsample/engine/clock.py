"""Stopping work: at Ctrl-C, or when the time allowed runs out."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from outsample.encoders.progress import encoding_seconds
from outsample.kernels.compiling import compiling_seconds


def now() -> float:
    """Seconds on a clock that stands still during a first run's compiling and encoding."""
    return time.monotonic() - compiling_seconds() - encoding_seconds()


class StoppedError(Exception):
    """The study was interrupted or its deadline has passed."""


class Clock:
    """A deadline that running jobs check."""

    def __init__(self) -> None:
        self._deadline = math.inf  # on `now`
        self.reserve = 0.0  # seconds before it, kept back for work that must follow
        self._stopped = False

    @contextmanager
    def until(self, deadline: float, reserve: float = 0.0) -> Iterator[None]:
        """Work in this block has a deadline. Other work runs to its end."""
        self._deadline, self.reserve = deadline, reserve
        try:
            yield
        finally:
            self._deadline = math.inf

    def check(self) -> None:
        """Raise `StoppedError` once the deadline has passed."""
        if self._stopped or now() > self._deadline - self.reserve:
            raise StoppedError

    def stop(self) -> None:
        """End all work at its next check."""
        self._stopped = True
