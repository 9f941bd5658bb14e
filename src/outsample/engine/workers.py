"""Running jobs: on threads, on a Dask cluster, or in a process that can be ended."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from outsample.engine.jobs import Bench, Job, Outcome
from outsample.engine.remote import Remote, cluster, endable_process
from outsample.engine.store import Store
from outsample.engine.threads import holds_a_core, one_core, single_threaded_blas, thread_count

Item = TypeVar("Item")
Done = TypeVar("Done")

WORTH_KEEPING_SECONDS = 0.1  # a quicker job is cheaper to redo than to store


class Workers:
    """Runs work in any order, and gives the results in the order asked."""

    def __init__(self, bench: Bench, threads: int, store: Store | None) -> None:
        self.bench = bench
        self.threads = threads
        self.slots = threads  # how many jobs run at once, here or on a cluster
        self.store = store
        self.on_job: Callable[[Job], None] = lambda job: None
        self.cluster: Remote | None = None
        self.endable: Remote | None = None
        self.pool: ThreadPoolExecutor | None = None
        self.waiting: ThreadPoolExecutor | None = None  # for threads that only wait on a cluster

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
        """`work` on each item, on this machine."""
        if self.pool is None or holds_a_core():
            return [work(item) for item in items]

        def on_a_core(item: Item) -> Done:
            with one_core():
                return work(item)

        return gather(self.pool, on_a_core, items)

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        """The outcome of each job. One that an earlier run finished is not done again."""
        if self.waiting:
            return gather(self.waiting, self._outcome, jobs)
        return self.map(self._outcome, jobs)

    def _outcome(self, job: Job) -> Outcome:
        store = self.store if job.test is not None and job.learner.ours else None
        outcome: Outcome | None = store.get(job.key) if store else None
        if outcome is None:
            elsewhere = self.cluster or (None if job.learner.ours else self.endable)
            outcome = elsewhere(job) if elsewhere else self.bench.run(job)
            if store and not outcome.failure and outcome.seconds > WORTH_KEEPING_SECONDS:
                store.put(job.key, outcome)
        self.on_job(job)
        return outcome


@contextlib.contextmanager
def working(
    bench: Bench,
    threads: int | None = None,
    scheduler: Any = None,
    store: Store | None = None,
    timed: bool = False,
) -> Iterator[Workers]:
    """Workers for one study. Leaving the block, by Ctrl-C too, ends their work without waiting."""
    workers = Workers(bench, 1 if holds_a_core() else thread_count(threads), store)
    with contextlib.ExitStack() as stack:
        stack.enter_context(single_threaded_blas())
        if workers.threads > 1 or (threads is None and not holds_a_core()):
            workers.pool = stack.enter_context(thread_pool(workers.threads))
        if scheduler is not None:
            workers.cluster, workers.slots = stack.enter_context(cluster(scheduler, bench))
            workers.waiting = stack.enter_context(thread_pool(2 * workers.slots))
        elif timed:
            workers.endable = stack.enter_context(endable_process(bench, workers.threads))
        stack.callback(bench.clock.stop)
        yield workers


@contextlib.contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue, and does not wait, when the block ends."""
    pool = ThreadPoolExecutor(threads, thread_name_prefix="outsample")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def gather(
    pool: ThreadPoolExecutor, work: Callable[[Item], Done], items: Iterable[Item]
) -> list[Done]:
    """`work` on each item, in order."""
    # Once Polars has set its signal handler, only a wait with a timeout wakes at Ctrl-C.
    return list(pool.map(work, items, timeout=threading.TIMEOUT_MAX / 2))
