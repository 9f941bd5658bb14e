"""Work spread over this machine's threads, with the results in the order asked."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

from outsample.engine.threads import holds_a_core, one_core, single_threaded_blas, thread_count

Map: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]


def usable_threads(asked: int | None) -> int:
    """As asked, but only one inside another study's job."""
    return 1 if holds_a_core() else thread_count(asked)


@contextlib.contextmanager
def computing(threads: int) -> Iterator[Map]:
    """A map for work that needs a core. It takes turns with any other study in the process."""
    with single_threaded_blas(), waiting(threads) as each:

        def on_cores(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            return list(map(work, items)) if holds_a_core() else each(one_core()(work), items)

        yield on_cores


@contextlib.contextmanager
def waiting(threads: int) -> Iterator[Map]:
    """A map for work that waits on other work. Leaving the block drops its queue, at once."""
    if threads == 1:
        yield lambda work, items: list(map(work, items))
        return
    pool = ThreadPoolExecutor(threads, thread_name_prefix="outsample")
    try:
        # Once Polars has set its signal handler, only a wait with a timeout wakes at Ctrl-C.
        yield lambda work, items: list(pool.map(work, items, timeout=threading.TIMEOUT_MAX / 2))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
