"""Polars, which is slow to import, and so is imported when it is first used.

It waits for ever in a process that was forked after its threads had started.
"""

import functools
import importlib
import multiprocessing
import os
import sys
import threading
from typing import TYPE_CHECKING, Any

from outsample.errors import InputError

__all__ = ["pl", "polars_works", "require_polars"]

PATIENCE = 3.0  # seconds, for a query that takes a millisecond

_IMPORTED_BY = os.getpid()


class _Polars:
    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("polars"), name)


if TYPE_CHECKING:
    import polars as pl
else:
    pl = _Polars()


def polars_works() -> bool:
    """Whether Polars can run a query in this process."""
    worker = multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork"
    forked = worker or os.getpid() != _IMPORTED_BY
    return not forked or "polars" not in sys.modules or _answers(os.getpid())


def require_polars(job: str) -> None:
    """Stop with an error where Polars would hang."""
    if not polars_works():
        raise InputError(
            f"{job} needs Polars, which cannot run in a process forked from one that has used it.",
            'Start workers with multiprocessing.get_context("spawn"), or with joblib.',
        )


@functools.cache
def _answers(process: int) -> bool:
    query = threading.Thread(target=pl.LazyFrame({"a": [1]}).select(pl.len()).collect, daemon=True)
    query.start()
    query.join(PATIENCE)
    return not query.is_alive()
