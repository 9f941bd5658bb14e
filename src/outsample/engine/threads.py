"""Work spread over threads, on one budget with BLAS that every study in the process shares."""

import contextlib
import functools
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeAlias

from outsample.errors import InputError

Map: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]


def thread_count(asked: int | None = None) -> int:
    """The threads to use: as asked, or else the cores that this process may have."""
    if asked is not None:
        if asked < 1:
            raise InputError(f"--threads cannot be {asked}.", "Give 1 or more, or leave it out.")
        return asked
    share = os.environ.get("OMP_NUM_THREADS", "")  # how joblib and schedulers state our share
    if share.isdigit() and int(share):
        return min(int(share), _cores())
    return 1 if multiprocessing.parent_process() else _cores()


@functools.cache
def _cores() -> int:
    import joblib

    return int(joblib.cpu_count())  # it respects CPU affinity and container limits


class _Budget:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limits: list[Any] = []
        self.cores: threading.Semaphore | None = None
        self.local = threading.local()


_budget = _Budget()
if hasattr(os, "register_at_fork"):  # a child must not inherit locks that others hold
    os.register_at_fork(after_in_child=_budget.__init__)  # type: ignore[misc]


@contextlib.contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread, until the last study that is running ends."""
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, which must be loaded to be held)

    with _budget.lock:
        if not _budget.users:
            _budget.limits.append(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
        _budget.users += 1
    try:
        yield
    finally:
        with _budget.lock:
            _budget.users -= 1
            if not _budget.users:
                _budget.limits.pop().restore_original_limits()


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Wait for a free core, so that studies in several threads take turns."""
    with _budget.lock:
        cores = _budget.cores = _budget.cores or threading.Semaphore(_cores())
    with cores:
        _budget.local.busy = True
        try:
            yield
        finally:
            _budget.local.busy = False


def holds_a_core() -> bool:
    """Whether this thread is already at work for a study, which may itself be running one."""
    return bool(getattr(_budget.local, "busy", False))


@functools.lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """Searching for libraries takes milliseconds, so it is redone only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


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
