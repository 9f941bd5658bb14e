"""Work spread over this machine's threads, with the results in the order asked."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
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
        yield lambda work, items: _results([pool.submit(work, item) for item in items])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _results(futures: list[Future[Any]]) -> list[Any]:
    try:
        return [_result(future) for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _result(future: Future[Any]) -> Any:
    # Ctrl-C does not end a wait on Windows before Python 3.14, so the waits are short.
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()
