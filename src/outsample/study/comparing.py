"""A whole study: tune, choose, estimate, refit."""

import contextlib
import functools
import importlib.metadata
import math
import platform
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.engine.clock import StoppedError
from outsample.engine.store import Store
from outsample.engine.workers import working
from outsample.inference.assessment import assess
from outsample.inference.conformal import conformal_radius
from outsample.inference.estimates import Evidence
from outsample.inference.paired import beats_baseline
from outsample.measures.predictions import Predictions
from outsample.study import estimating
from outsample.study.command import python_call
from outsample.study.contest import Contest
from outsample.study.explaining import explain
from outsample.study.explaining.learning_curve import learning_curve
from outsample.study.findings.later_table import sketch
from outsample.study.model import Model
from outsample.study.planning.design import Design, check_rivals
from outsample.study.planning.lineup import BASELINE
from outsample.study.progress import Progress
from outsample.study.result import Result
from outsample.study.testing import Exam, examined
from outsample.study.tuning.tournament import Tournament
from outsample.version import __version__

REPORT_SECONDS = 2.0  # kept back from a time limit
ESTIMATING_SECONDS = 0.3, 1e-7  # the same: a fixed part, and one for each score of each learner


@dataclass(frozen=True)
class Finished:
    result: Result
    model: Model
    sealed: Exam | None
    looked_at: tuple[str, ...] = ()  # the key of a test table that has been scored


def run(
    design: Design, progress: Progress, started: float, store: Store | None, command: str | None
) -> Finished:
    """Carry out a design. `started` is when, on `time.monotonic`, a time limit began to run."""
    options, costs = design.options, design.goal.truth.costs
    deadline = _deadline(design, started)
    timed = math.isfinite(deadline)
    with working(design.bench, options.threads, options.scheduler, store, timed) as workers:
        tuned, dropped = Tournament(design, workers, progress, deadline).run()
        left_out = (*design.left_out, *dropped)
        check_rivals(list(tuned), design.rules, left_out)
        contest = Contest(design, tuned, workers)
        progress.finishing("refitting the winner")
        evidence = contest.evidence()
        held_out, rows = _each_row_once(evidence)
        model = contest.model()
        if held_out.task == "regress":
            errors = held_out.answers - held_out.truth
            model = replace(model, radius=conformal_radius(errors, held_out.weights))
        result = Result(
            source=design.dataset.table.source,
            schema=model.schema,
            rows=len(design.dataset),
            measure=design.goal.measure.name,
            greater_is_better=design.goal.measure.greater_is_better,
            method=design.method,
            chosen=estimating.chosen(contest),
            assessment=assess(evidence, model.target.labels, also=[design.goal.measure]),
            leaderboard=estimating.leaderboard(contest),
            beats_baseline=beats_baseline(evidence, contest.evidence(BASELINE)),
            left_out=left_out,
            findings=tuple(sorted(design.dataset.findings, key=lambda each: not each.serious)),
            held_out=held_out,
            row_numbers=design.dataset.row_numbers[rows],
            sketch=sketch(design.dataset.table),
            learning_curve=(),
            seconds=0.0,
            command=command or python_call(options),
            versions=_versions(),
        )
        looked_at: tuple[str, ...] = ()
        if design.test is not None:
            exam = examined(model, design.test, costs, result.sketch)
            result, looked_at = _with_test_table(result, exam, design), (exam.key,)
        sealed = None
        if design.sealed is not None:
            unused = set(design.sealed.table.names) - set(design.dataset.table.names)
            sealed = examined(model, design.sealed.without(unused), costs)
        progress.finishing("explaining the model")
        design.bench.clock.deadline = deadline
        with contextlib.suppress(StoppedError):  # under a time limit, these come last
            result = replace(result, learning_curve=learning_curve(contest))
            if options.report or options.roles.by:
                result = replace(result, explanation=explain(contest, model))
    return Finished(replace(result, seconds=time.monotonic() - started), model, sealed, looked_at)


def _deadline(design: Design, started: float) -> float:
    options = design.options
    if options.time_limit is None:
        return math.inf
    scores = len(design.dataset) * max(1, design.bench.classes) * len(design.entries)
    reporting = REPORT_SECONDS if options.report and options.out is not None else 0.0
    return (
        started
        + options.time_limit
        - reporting
        - ESTIMATING_SECONDS[0]
        - ESTIMATING_SECONDS[1] * scores
    )


def _each_row_once(evidence: list[Evidence]) -> tuple[Predictions, Array]:
    """The first held-out prediction of every row that has one, in the table's order."""
    rows, first = np.unique(np.concatenate([each.rows for each in evidence]), return_index=True)
    repeats = [each.nested for each in evidence]
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in repeats])
        for name in ("truth", "predicted", "scores", "weights", "groups", "folds", "queries")
        if getattr(repeats[0], name) is not None
    }
    return replace(repeats[0], **joined).take(first), rows


def _with_test_table(result: Result, exam: Exam, design: Design) -> Result:
    return replace(
        result,
        assessment=assess(exam.predictions, exam.target.labels, also=[design.goal.measure]),
        resampled=result.assessment,
        tested=exam.predictions,
        findings=(
            *result.findings,
            *exam.findings,
        ),
    )


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {
        name: importlib.metadata.version(name)
        for name in ("numpy", "scipy", "numba", "lightgbm", "polars")
    }
    return {"outsample": __version__, "Python": platform.python_version(), **libraries}
