"""Doing without numba in a short-lived process, where loading it would take longer than the work.

Whatever stands in for a kernel must give the very same bits.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import cast

from outsample.kernels.compiling import Compiled, Function

LOADING_SECONDS = 0.4

_seconds_left = ContextVar("seconds_left", default=0.0)
_seconds_put_off = 0.0


@contextmanager
def sparing_numba() -> Iterator[None]:
    """Go without kernels until that has cost as much as loading them does."""
    token = _seconds_left.set(LOADING_SECONDS)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def can_spare(seconds: float) -> bool:
    """Whether to do without a kernel, for work that then takes about so long."""
    left = _seconds_left.get() - seconds
    _seconds_left.set(max(left, 0.0))
    return left > 0


def can_put_off_numba(seconds: float) -> bool:
    """The same, but even outside `sparing_numba` for as long as nothing has imported numba."""
    global _seconds_put_off
    if _seconds_left.get() or "numba" in sys.modules:
        return can_spare(seconds)
    _seconds_put_off += seconds
    return _seconds_put_off < LOADING_SECONDS


def soonest(kernel: Function, seconds: float) -> Function:
    """A kernel that calls no step, or its plain Python if that takes so long and can be spared."""
    return cast(Function, cast(Compiled, kernel).function) if can_spare(seconds) else kernel
