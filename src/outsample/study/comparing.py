"""A whole study: tune, choose, estimate, refit."""

import contextlib
import functools
import importlib.metadata
import math
import platform
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.engine.clock import StoppedError, now
from outsample.engine.store import Store
from outsample.engine.workers import working
from outsample.inference.assessment import assess
from outsample.inference.conformal import conformal_radius
from outsample.inference.estimates import Evidence
from outsample.inference.paired import beats_baseline
from outsample.measures.base import Measure
from outsample.measures.predictions import Predictions
from outsample.study import estimating
from outsample.study.choosing.names import BASELINE
from outsample.study.command import python_call
from outsample.study.contest import FINAL, Contest
from outsample.study.explaining import explain
from outsample.study.explaining.learning_curve import learning_curve
from outsample.study.findings.later_table import sketch
from outsample.study.model import Model
from outsample.study.planning.design import Design, check_rivals
from outsample.study.progress import Progress
from outsample.study.result import LeftOut, Result
from outsample.study.shortfalls import shortfalls
from outsample.study.testing import Exam, examined
from outsample.study.training_ranges import TrainingRanges
from outsample.study.tuning.tournament import Tournament
from outsample.version import __version__
from outsample.views.steps.fences import target_range

REPORT_SECONDS = 2.0  # kept back from a time limit
ESTIMATING_SECONDS = 0.3, 1e-7  # the same: a fixed part, and one for each score of each learner


@dataclass(frozen=True)
class Finished:
    result: Result
    model: Model
    sealed: Exam | None
    looked_at: tuple[str, ...] = ()  # the key of a test table that has been scored
    measure: Measure | None = None  # not stored, since it may be the user's own function


def run(
    design: Design, progress: Progress, started: float, store: Store | None, command: str | None
) -> Finished:
    """Carry out a design. `started` is when, on `now`, a time limit began to run."""
    options, deadline = design.options, _deadline(design, started)
    timed = math.isfinite(deadline)
    with working(design.bench, options.threads, options.scheduler, store, timed) as workers:
        tuned, dropped = Tournament(design, workers, progress, deadline).run()
        left_out = (*design.left_out, *dropped)
        check_rivals(
            [name for name in tuned if FINAL in tuned[name].finalists], design.rules, left_out
        )
        contest = Contest(design, tuned, workers)
        progress.finishing("refitting the winner")
        model = contest.model()
        result = _result(contest, left_out, command or python_call(options))
        model = _with_ranges(model, result.held_out, design.dataset)
        result, looked_at = _with_test_table(result, model, design)
        sealed = _sealed_exam(model, design)
        progress.finishing("explaining the model")
        result = _explained(result, contest, model, deadline)
    result = replace(result, seconds=now() - started)
    return Finished(result, model, sealed, looked_at, design.goal.measure)


def _result(contest: Contest, left_out: tuple[LeftOut, ...], command: str) -> Result:
    """What the rounds say. A test table, the explanations and the time are added later."""
    design, evidence = contest.design, contest.evidence()
    dataset, measure = design.dataset, design.goal.measure
    held_out, rows = _each_row_once(evidence)
    return Result(
        source=dataset.table.source,
        schema=dataset.schema,
        rows=len(dataset),
        measure=measure.name,
        greater_is_better=measure.greater_is_better,
        method=design.method,
        chosen=estimating.chosen(contest),
        assessment=assess(evidence, dataset.target.labels, also=[measure]),
        leaderboard=estimating.leaderboard(contest),
        beats_baseline=beats_baseline(evidence, contest.evidence(BASELINE)),
        left_out=left_out,
        findings=tuple(sorted(dataset.findings, key=lambda each: not each.serious)),
        held_out=held_out,
        row_numbers=dataset.row_numbers[rows],
        sketch=sketch(dataset.table),
        learning_curve=(),
        seconds=0.0,
        command=command,
        index=dataset.index,
        versions=_versions(),
    )


def _with_ranges(model: Model, held_out: Predictions, dataset: Dataset) -> Model:
    """The model, knowing where its features have lain and where a true value will."""
    model = replace(model, ranges=TrainingRanges.of(dataset.features))
    if held_out.task != "regress":
        return model
    errors = held_out.answers - held_out.truth
    radius = conformal_radius(errors, held_out.weights)
    return replace(model, radius=radius, target_range=target_range(dataset.y))


def _with_test_table(
    result: Result, model: Model, design: Design
) -> tuple[Result, tuple[str, ...]]:
    """The result with a test table's score as its headline, and that table's key."""
    if design.test is None:
        return result, ()
    exam = examined(model, design.test, design.goal.truth.costs, result.sketch)
    assessment = exam.assessment(design.goal.measure)
    failings = shortfalls(exam.target, exam.predictions, assessment, result.assessment, result.rows)
    tested = replace(
        result,
        assessment=assessment,
        resampled=result.assessment,
        tested=exam.predictions,
        findings=(*failings, *result.findings, *exam.findings),
    )
    return tested, (exam.key,)


def _sealed_exam(model: Model, design: Design) -> Exam | None:
    if design.sealed is None:
        return None
    unused = set(design.sealed.table.names) - set(design.dataset.table.names)
    return examined(model, design.sealed.without(unused), design.goal.truth.costs)


def _explained(result: Result, contest: Contest, model: Model, deadline: float) -> Result:
    """With as much of the learning curve and the explanation as a time limit leaves room for."""
    design = contest.design
    design.bench.clock.deadline = deadline
    with contextlib.suppress(StoppedError):
        result = replace(result, learning_curve=learning_curve(contest))
        if design.options.report or design.options.roles.by:
            result = replace(result, explanation=explain(contest, model))
    return result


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


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {
        name: importlib.metadata.version(name)
        for name in ("numpy", "scipy", "numba", "lightgbm", "polars")
    }
    return {"outsample": __version__, "Python": platform.python_version(), **libraries}
