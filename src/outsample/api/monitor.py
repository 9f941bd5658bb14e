"""`outsample.monitor`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from outsample.api.keywords import read_options
from outsample.api.saved import Saved
from outsample.api.study import Study
from outsample.data.reading import Source
from outsample.data.writing import write_page
from outsample.errors import InputError
from outsample.finding import warn_of_serious
from outsample.inference.estimates import Estimate
from outsample.learners.catalogue import BASELINE
from outsample.monitoring.reference import Reference
from outsample.monitoring.result import ColumnCheck, Monitored
from outsample.monitoring.running import run
from outsample.storage.folder import Location, kind_in
from outsample.tasks.measures import find_measure


@dataclass(frozen=True, eq=False, repr=False)
class Monitoring(Monitored):
    """Whether the rows have `changed`, in which `columns`, and the score `expected` on them."""

    def __repr__(self) -> str:
        from outsample.report.monitoring.terminal import monitoring_screen

        return str(monitoring_screen(self, None))

    def _repr_html_(self) -> str:
        from outsample.report.monitoring.page import monitoring_notebook

        return monitoring_notebook(self)

    @property
    def columns(self) -> tuple[ColumnCheck, ...]:
        """Each with its `.name`, `.changed` and `.message`. Those that matter most come first."""
        return self.whole.columns

    @property
    def expected(self) -> Mapping[str, Estimate] | None:
        """By measure, from no labels. It is None while a column seems broken."""
        return self.whole.expected

    @property
    def estimate(self) -> Mapping[str, Estimate] | None:
        """By measure, the real score on the rows that have labels."""
        return None if self.whole.real is None else self.whole.real.estimates

    def save(self, page: Location, show_rows: bool = False) -> None:
        """Write the HTML page. It quotes single cells only with `show_rows`."""
        from outsample.report.monitoring.page import monitoring_page

        write_page(page, monitoring_page(self, show_rows))


class ChangedError(Exception):
    """The rows have changed, and `fail` was asked for. `monitoring` has the result."""

    def __init__(self, monitoring: Monitoring) -> None:
        super().__init__(monitoring)
        self.monitoring = monitoring

    def __str__(self) -> str:
        return " ".join(each.message for each in self.monitoring.findings if each.serious)


def monitor(
    study: Study | Location,
    table: Source,
    time: str | None = None,
    *,
    period: str | None = None,
    fail: bool = False,
    trust: bool = False,
    encoder: str | Sequence[str] = (),
    **reading: Any,
) -> Monitoring:
    """Say whether new rows differ from the training rows in a way that matters to the model.

    No labels are needed. If the table has the target's column, the real score is added. `time`
    names a column to report by, in periods of a day, week, month, quarter or year. With `fail`, a
    change raises `ChangedError`. Other keywords, such as `decimal`, say how to read a file.

    >>> import outsample
    >>> study = outsample.compare("examples/loans.csv", "status", learners="logistic")
    >>> monitor(study, "examples/later_loans.csv").changed
    False
    """
    options = read_options(monitor, reading, encoder=encoder)
    monitoring = Monitoring(**vars(run(_reference(study, trust), table, time, period, options)))
    if fail and monitoring.changed:
        raise ChangedError(monitoring)
    warn_of_serious(monitoring.findings)
    return monitoring


def _reference(study: Saved | Location, trust: bool) -> Reference:
    if isinstance(study, str | os.PathLike) and kind_in(study) == Study.kind:
        study = Study.load(study, trust)
    if not isinstance(study, Study):
        named = study if isinstance(study, str | os.PathLike) else f"this {type(study).__name__}"
        raise InputError(
            f"{named} is not a study that `compare` made, so it cannot be monitored.",
            "Give that study, or its folder, and then the table.",
        )
    if study.model.linked:
        raise InputError(
            "a study with links cannot be monitored: its estimate is for the rows of one graph.",
            "Score it with `outsample test` as labels come in, or run it again on today's graph.",
        )
    result, own = study.result, study._own_measure
    also = [] if own is None else [find_measure(own, result.target.task, result.target.classes)]
    return Reference(
        study.model,
        result.sketch,
        result.held_out,
        result.assessment,
        result.measure,
        result.chosen.goal,
        result.rows,
        also,
        baseline=result.row_of(BASELINE).estimates,
        beats_baseline=result.beats_baseline,
    )
