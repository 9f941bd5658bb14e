"""Jobs that run in other processes. The table goes to each process once."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, TypeAlias

from outsample.engine.clock import Clock
from outsample.engine.jobs import Job, JobData, Outcome
from outsample.engine.threads import single_threaded_blas
from outsample.errors import InputError

Remote: TypeAlias = Callable[[Job], Outcome]

CONNECT_SECONDS = 5
ATTEMPTS = 4  # at one job

_received: list[JobData] = []  # in a process of `endable_process`


@contextlib.contextmanager
def dask_cluster(scheduler: Any, data: JobData) -> Iterator[tuple[Remote, int]]:
    """A way to run a job on Dask, given an address or a client, and how many can run at once."""
    with contextlib.ExitStack() as stack:
        is_address = isinstance(scheduler, str)
        client = stack.enter_context(_connect(scheduler)) if is_address else scheduler
        yield _Cluster(client, data).run, sum(client.nthreads().values())


class _Cluster:
    """Dask keeps scattered data on as few workers as it can, so the table may die with one."""

    def __init__(self, client: Any, data: JobData) -> None:
        self._client, self._data, self._address = client, data, client.scheduler.address
        self._lock = threading.Lock()
        self._table = self._scatter()

    def run(self, job: Job) -> Outcome:
        from distributed import KilledWorker

        for _ in range(ATTEMPTS):
            table = self._table
            with contextlib.suppress(CancelledError, KilledWorker):
                future = self._client.submit(_run_job, table, [job], pure=False)
                return _await(future, self._data.clock)
            self._data.clock.check()
            with self._lock:
                if self._table is table:  # or another job has sent it again
                    self._table = self._scatter()
        raise InputError(
            f"the Dask workers at {self._address} keep dying during {job.learner.name}.",
            "See their logs: they may need more memory. Then run the same command to go on.",
        )

    def _scatter(self) -> Any:
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            return self._client.scatter([self._data], hash=False)[0]
        except TimeoutError:
            raise InputError(
                f"the Dask scheduler at {self._address} has no workers.",
                f"Start some with: dask worker {self._address}",
            ) from None


@contextlib.contextmanager
def endable_process(data: JobData, processes: int) -> Iterator[Remote]:
    """A way to run a job that never checks the clock. The processes start at the first job."""
    from joblib.externals.loky import ProcessPoolExecutor

    pools: list[Any] = []
    lock = threading.Lock()

    def run(job: Job) -> Outcome:
        with lock:
            if not pools:
                pools.append(ProcessPoolExecutor(processes, initializer=_receive, initargs=(data,)))
            future = pools[0].submit(_run_received, job)
        try:
            return _await(future, data.clock)
        except BaseException:
            end()
            raise

    def end() -> None:
        with lock:
            while pools:
                pools.pop().shutdown(kill_workers=True)

    try:
        yield run
    finally:
        end()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask, which is not installed.", 'Run: pip install "outsample[dask]"'
        ) from None
    # Dask waits for ever on a port that accepts the connection and then says nothing.
    connecting: Future[Any] = Future()

    def connect() -> None:
        try:
            connecting.set_result(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except Exception as error:
            connecting.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    try:
        return connecting.result(timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}.",
            "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786.",
        ) from None


def _await(future: Any, clock: Clock) -> Outcome:
    # Not `result(timeout)`: Dask raises an UnboundLocalError if that runs out during the transfer.
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not done.wait(0.2):
        clock.check()
    outcome: Outcome = future.result()
    return outcome


def _run_job(data: JobData, boxed: list[Job]) -> Outcome:
    with single_threaded_blas():
        return data.run(boxed[0])


def _receive(data: JobData) -> None:
    _received.append(data)


def _run_received(job: Job) -> Outcome:
    return _run_job(_received[0], [job])
