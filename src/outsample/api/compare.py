"""`outsample.compare`."""

import functools
import inspect
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from outsample.api.study import Study
from outsample.data.lazy_polars import require_polars
from outsample.engine.clock import now
from outsample.finding import Finding, warn_of_serious
from outsample.storage.destinations import check_folder, path_of
from outsample.study.comparing import run
from outsample.study.document import plan_json
from outsample.study.options import Options
from outsample.study.planning.plan import Plan, make_plan
from outsample.study.progress import Progress
from outsample.study.tuning.resuming import store_for

Given = ParamSpec("Given")
Made = TypeVar("Made")


def _taking(
    options: Callable[Given, Options],
) -> Callable[[Callable[[Options], Made]], Callable[Given, Made]]:
    """Give a function of `Options` their keywords, so that those are listed only once."""

    def decorate(function: Callable[[Options], Made]) -> Callable[Given, Made]:
        @functools.wraps(function)
        def with_keywords(*arguments: Any, **keywords: Any) -> Made:
            return function(Options.of(*arguments, **keywords))

        parameters = [
            p.replace(annotation=p.empty) for p in inspect.signature(options).parameters.values()
        ]
        with_keywords.__dict__["__signature__"] = inspect.Signature(parameters)
        return with_keywords

    return decorate


@_taking(Options)
def compare(options: Options) -> Study:
    """Tune and compare learners, choose one, and estimate how it will do on new rows.

    `table` is a path, a pandas or Polars frame, an Arrow table or an array. `target` is a column's
    name, or an array beside the table. The keywords carry the names of the command's options.
    Nothing is written unless `out` names a folder.

    >>> study = compare("examples/penguins.csv", target="body_mass_g", learners=["ridge", "knn"])
    >>> study.estimate["r2"].low > 0.8
    True
    """
    study = conduct(options, now())
    warn_of_serious(study.findings)
    return study


@dataclass(frozen=True, repr=False)
class Preview(Plan):
    """The `method`, the `findings`, and the learners that are `left_out`."""

    def __repr__(self) -> str:
        from outsample.report.terminal.plan import plan_screen

        return str(plan_screen(self))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.dataset.findings

    def to_json(self) -> dict[str, Any]:
        """What `outsample compare --dry-run --json` prints."""
        return plan_json(self)


@_taking(Options)
def preview(options: Options) -> Preview:
    """What `compare` would do, without fitting anything. Print it to see the plan.

    >>> preview("examples/penguins.csv", target="species").method.plan
    'nested'
    """
    planned = Preview(**vars(make_plan(options)))
    warn_of_serious(planned.findings)
    return planned


def conduct(options: Options, started: float, command: str | None = None) -> Study:
    """Run a study and save it if asked. A time limit counts from `started`."""
    out = options.out
    if out is not None:
        require_polars("saving a study")
        check_folder(out, Study.kind, (options.table, options.test, options.links))
    progress = _progress(options.progress)
    try:
        planned = make_plan(options)
        progress.planned(planned)
        store = None if out is None else store_for(planned, Path(out).expanduser())
        study = Study(run(planned, progress, started, store, command), path_of(options.table))
        if out is not None and store:
            progress.finishing("writing the study")
            study._save(out, options.report, options.show_rows, store.copy_to)
            shutil.rmtree(store.folder, ignore_errors=True)
    finally:
        progress.close()
    return study


def _progress(asked: bool | Progress) -> Progress:
    if isinstance(asked, Progress):
        return asked
    if not asked:
        return Progress()
    from outsample.report.progress import TerminalProgress

    return TerminalProgress()
