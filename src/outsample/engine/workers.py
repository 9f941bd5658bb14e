"""Running jobs: on threads, on a Dask cluster, or in a process that can be ended."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from outsample.engine.jobs import Job, JobData, Outcome
from outsample.engine.remote import Remote, dask_cluster, endable_process
from outsample.engine.store import Store
from outsample.engine.threads import Map, computing, usable_threads, waiting
from outsample.learners.base import Learner
from outsample.storage.values import is_built_in

Item = TypeVar("Item")
Done = TypeVar("Done")

WORTH_KEEPING_SECONDS = 0.1  # a quicker job is cheaper to redo than to store


def is_resumable(learner: Learner) -> bool:
    """Other people's code may have changed without changing its name."""
    return learner.ours and is_built_in(learner)


class Workers:
    """Runs work in any order, and gives the results in the order asked."""

    def __init__(self, data: JobData, threads: int, here: Map, store: Store | None) -> None:
        self.data = data
        self.threads = threads
        self.slots = threads  # how many jobs run at once, here or on a cluster
        self.store = store
        self.on_job: Callable[[Job], None] = lambda job: None
        self.cluster: Remote | None = None
        self.endable: Remote | None = None
        self.dispatch = self._here = here

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> list[Done]:
        """`work` on each item, on this machine."""
        return self._here(work, items)

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        """The outcome of each job. One that an earlier run finished is not done again."""
        return self.dispatch(self._outcome, jobs)

    def _outcome(self, job: Job) -> Outcome:
        store = self.store if job.test is not None and is_resumable(job.learner) else None
        outcome: Outcome | None = store.get(job.key) if store else None
        if outcome is None:
            elsewhere = self.cluster or (None if job.learner.ours else self.endable)
            outcome = elsewhere(job) if elsewhere else self.data.run(job)
            if store and not outcome.failure and outcome.seconds > WORTH_KEEPING_SECONDS:
                store.put(job.key, outcome)
        self.on_job(job)
        return outcome


@contextlib.contextmanager
def working(
    data: JobData,
    threads: int | None = None,
    scheduler: Any = None,
    store: Store | None = None,
    timed: bool = False,
) -> Iterator[Workers]:
    """Workers for one study. Leaving the block, by Ctrl-C too, ends their work without waiting."""
    threads = usable_threads(threads)
    with contextlib.ExitStack() as stack:
        workers = Workers(data, threads, stack.enter_context(computing(threads)), store)
        if scheduler is not None:
            workers.cluster, workers.slots = stack.enter_context(dask_cluster(scheduler, data))
            workers.dispatch = stack.enter_context(waiting(2 * workers.slots))
        elif timed:
            workers.endable = stack.enter_context(endable_process(data, threads))
        # Its listener holds the workers, and that cycle would keep every training set alive.
        stack.callback(setattr, workers, "on_job", workers.on_job)
        stack.callback(data.clock.stop)
        yield workers
