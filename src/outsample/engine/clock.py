"""Stopping work: at Ctrl-C, or when the time allowed runs out."""

import math
import time

from outsample.kernels.compiling import compiling_seconds


def now() -> float:
    """Seconds on a clock that stands still during a first run's compiling."""
    return time.monotonic() - compiling_seconds()


class StoppedError(Exception):
    """The study was interrupted or its deadline has passed."""


class Clock:
    """A deadline that running jobs check. It can be moved."""

    def __init__(self, deadline: float = math.inf) -> None:
        self.deadline = deadline  # on `now`
        self._stopped = False

    def check(self) -> None:
        """Raise `StoppedError` once the deadline has passed."""
        if self._stopped or now() > self.deadline:
            raise StoppedError

    def stop(self) -> None:
        """End all work at its next check."""
        self._stopped = True
