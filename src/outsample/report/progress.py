"""What standard error shows while a study runs."""

import functools
import sys
import time
from typing import TYPE_CHECKING

from outsample.kernels.compiling import when_compiling
from outsample.numerals import figure, percent, roughly
from outsample.report.text import short
from outsample.study.progress import Progress

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

    from outsample.study.planning.plan import Plan


TRUSTED_SHARE = 0.2  # of the work; from here the pace so far alone gives the time left


class TerminalProgress(Progress):
    """The plan and, on a terminal, a bar with the time left and the leader so far.

    Unless a summary follows, which says them too, it also prints the task and the findings.
    """

    def __init__(self, summary_follows: bool = False) -> None:
        self._summary_follows = summary_follows
        self._live: Live | None = None
        self._started = self._expected = self._share = 0.0
        self._measure = self._leader = self._step = ""
        self._squared = False
        announce_compiling()

    def planned(self, plan: "Plan") -> None:
        from rich.live import Live

        from outsample.measures.losses import MSE, RMSE
        from outsample.report.screen import console_on
        from outsample.report.terminal.plan import plan_screen
        from outsample.report.wording import lowered

        screen = plan_screen(plan, with_table=not self._summary_follows)
        screen.gap()
        screen.print(sys.stderr)
        self._started, self._expected = time.monotonic(), plan.method.expected_seconds
        self._squared = plan.objective.measure is MSE
        self._measure = lowered((RMSE if self._squared else plan.objective.measure).title)
        if sys.stderr.isatty():
            self._live = Live(
                console=console_on(sys.stderr),
                get_renderable=self._line,
                transient=True,
                redirect_stdout=False,
            )
            self._live.start()

    def advanced(self, share: float) -> None:
        self._share = share

    def leading(self, learner: str, value: float) -> None:
        value = value**0.5 if self._squared else value
        self._leader = f"leader: {short(learner, 14)}, {short(self._measure, 12)} {figure(value)}"

    def finishing(self, step: str) -> None:
        self._step = step

    def close(self) -> None:
        if self._live:
            self._live.stop()

    def _line(self) -> "Table":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        left = seconds_left(self._share, time.monotonic() - self._started, self._expected)
        status = self._step or f"{percent(round(self._share, 2))}, {roughly(left)} left"
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(1, self._share, width=16), Text(status), Text(self._leader, "dim"))
        return line


def seconds_left(share: float, elapsed: float, expected: float) -> float:
    """By the plan at first, and then more and more by the pace so far."""
    trust = min(1.0, share / TRUSTED_SHARE)
    return (1 - share) * (trust * elapsed / (share or 1) + (1 - trust) * expected)


@functools.cache
def announce_compiling() -> None:
    """From now on, say so on standard error if a kernel has to be compiled."""
    message = "Compiling for this machine, once for each new kind of job. It can take 20 s."
    when_compiling(lambda: print(message, file=sys.stderr, flush=True))
