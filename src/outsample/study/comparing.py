"""A planned study, carried out: tune, select, estimate, refit."""

import contextlib
import functools
import importlib.metadata
import math
import platform
from dataclasses import dataclass, replace

import numpy as np

from outsample.data.dataset import Dataset
from outsample.engine.clock import StoppedError, now
from outsample.engine.store import Store
from outsample.engine.workers import Workers, working
from outsample.explain import explain
from outsample.explain.context import Context
from outsample.findings import picture_copies
from outsample.findings.sketch import sketch_of
from outsample.findings.unmet_goal import flags_every_row, unmet_goal
from outsample.learners.printing import Printout
from outsample.learners.steps import kept_columns
from outsample.measures.base import Measure
from outsample.model.background import Background
from outsample.model.model import Model
from outsample.model.ranges import TrainingRanges
from outsample.model.specification import Selection
from outsample.sampling.resampling import FINAL
from outsample.study.column_curve import column_curve
from outsample.study.conformalising import conformalised
from outsample.study.estimating import estimate
from outsample.study.labelling import predict_unlabelled, predicting_seconds
from outsample.study.learning_curve import learning_curve
from outsample.study.link_gain import harm_of, link_summary
from outsample.study.on_unlabelled import on_unlabelled
from outsample.study.options import python_call
from outsample.study.planning.plan import Plan
from outsample.study.progress import Progress
from outsample.study.result import ColumnPoint, LearningPoint, Result
from outsample.study.testing import ScoredTestSet, score_test_set
from outsample.study.trading_off import trade_off
from outsample.study.tuning.scheduling import tune
from outsample.version import __version__

LIBRARIES = ("numpy", "scipy", "numba", "lightgbm", "polars")  # whose versions are recorded
MOST_PRINTED = 100  # the size of a model that is written out with no report
REPORT_SECONDS = 2.0  # kept back from a time limit
ESTIMATING_SECONDS = 0.3, 1e-7  # the same: a fixed part, and one for each score of each learner


@dataclass(frozen=True)
class Finished:
    result: Result
    model: Model
    sealed: ScoredTestSet | None
    looked_at: tuple[str, ...] = ()  # the key of a test table that has been scored
    measure: Measure | None = None  # not stored, since it may be the user's own function


def run(
    plan: Plan, progress: Progress, started: float, store: Store | None, command: str | None
) -> Finished:
    """`started` is when, on `now`, a time limit began to run."""
    options, dataset, objective = plan.options, plan.dataset, plan.objective
    deadline = _deadline(plan, started)
    timed = math.isfinite(deadline)
    with working(plan.data, options.threads, options.scheduler, store, timed) as workers:
        tuning = tune(plan, workers, progress, deadline - _kept_for_unlabelled(plan))
        progress.finishing("refitting the winner")
        (tuned, selections), tradeoff = trade_off(plan, tuning.learners, workers)
        estimates = estimate(plan, tuned, selections, workers)
        model = refitted = refit(plan, selections[FINAL], workers)
        used = dataset
        if unused := _unused(model):
            used = dataset.without(unused)
            model = _acquainted(model, used)
        model, coverage = conformalised(model, used, estimates.held_out, estimates.rows)

        profile, costs = sketch_of(used) if unused else plan.sketch, objective.truth.costs
        test = sealed = None
        if plan.test is not None:
            test = score_test_set(model, plan.test.without(unused), costs, profile)
            copied = picture_copies.between(dataset.table, plan.test.table)
            # Here both pictures are at hand, so the finding can name the pairs.
            others = (f for f in test.findings if f.code != picture_copies.TEST_PICTURES)
            test = replace(test, findings=(*copied, *others))
        if plan.sealed is not None:
            sealed = score_test_set(model, plan.sealed.without(unused), costs)
            sealed = sealed.broken_down(plan.sealed.by, objective.measure)

        with plan.data.clock.until(deadline):
            unlabelled, remarks = predict_unlabelled(model, used, plan.data.clock.check)

        progress.finishing("explaining the model")
        measured = estimates.assessment.estimates
        links = link_summary(plan, tuned, selections[FINAL], workers, measured, deadline)
        if (own := on_unlabelled(plan, estimates.evidence)) and links:
            links = replace(links, estimate_rows=len(dataset.unlabelled or ()))
        seconds = sum(each.schedule.seconds for each in plan.learners)
        context = Context(
            dataset,
            plan.resampling,
            objective,
            plan.shape,
            selections,
            workers,
            options.seed,
            seconds,
            reporting=options.report,
        )
        curve: tuple[LearningPoint, ...] = ()
        explanation, by_columns = None, tuple[ColumnPoint, ...]()
        with plan.data.clock.until(deadline), contextlib.suppress(StoppedError):
            curve = learning_curve(context, tuned)
            by_columns = column_curve(context, options.max_columns)
            if options.report or options.roles.by:
                explanation = explain(context, refitted, estimates.evidence)

    assessment = estimates.assessment
    findings = (*dataset.findings, *remarks, *harm_of(links))
    findings = tuple(sorted(findings, key=lambda each: not each.serious))
    findings = (*unmet_goal(estimates.chosen.goal, estimates.chosen.nearest), *findings)
    goal = estimates.chosen.goal
    if goal and goal.measure == "recall" and _flags_every_row(refitted, dataset):
        findings = (flags_every_row(goal), *findings)
    if test:
        assessment = test.assessment(objective.measure)
        failed = test.shortfalls(assessment, estimates.assessment, len(dataset))
        findings = (*failed, *findings, *test.findings)
    result = Result(
        source=dataset.table.source,
        schema=model.schema,
        rows=len(dataset),
        measure=objective.measure.name,
        greater_is_better=objective.measure.greater_is_better,
        method=plan.method,
        chosen=replace(
            estimates.chosen, columns=_columns(model) if options.max_columns or unused else ()
        ),
        assessment=assessment,
        leaderboard=estimates.leaderboard,
        beats_baseline=estimates.beats_baseline,
        left_out=tuning.left_out,
        findings=findings,
        held_out=estimates.held_out,
        row_numbers=dataset.row_numbers[estimates.rows],
        sketch=profile,
        learning_curve=curve,
        seconds=now() - started,
        command=command or python_call(options),
        versions=_versions(),
        tested=test.predictions if test else None,
        resampled=estimates.assessment if test else None,
        explanation=explanation,
        index=dataset.index,
        tradeoff=tradeoff,
        column_curve=by_columns,
        printout=None if explanation else _printout(model),
        unlabelled=unlabelled,
        coverage=test.coverage if test else coverage,
        links=links,
        on_unlabelled=own,
    )
    return Finished(result, model, sealed, (test.key,) if test else (), objective.measure)


def refit(plan: Plan, final: Selection, workers: Workers) -> Model:
    """Step 5: the winner on all rows."""
    dataset = plan.dataset
    model = final.for_saving().fit(None, np.arange(len(dataset)), dataset.schema, workers)
    return _acquainted(replace(model, linked=plan.linked), dataset)


def _acquainted(model: Model, dataset: Dataset) -> Model:
    """The model reading these columns, and knowing where they lay and which rows are typical."""
    background = Background.of(dataset.features, dataset.weights, model.scores_of)
    ranges = TrainingRanges.of(dataset.features)
    return replace(model, schema=dataset.schema, ranges=ranges, background=background)


def _unused(model: Model) -> set[str]:
    """The columns that it was made to do without, which new rows then need not have."""
    unused = {column.name for column in model.schema.columns if column.is_feature}
    for member in model.members:
        unused -= set(kept_columns(member.fitted) or unused)
    return unused


def _columns(model: Model) -> tuple[str, ...]:
    exposure = model.schema.feature_names().exposure
    return tuple(c.name for c in model.schema.columns if c.is_feature and c.name != exposure)


def _flags_every_row(model: Model, dataset: Dataset) -> bool:
    """Only a small model is asked, as only that has so few different outputs."""
    if model.readable_size > MOST_PRINTED:
        return False
    decision = model.ensemble.decision
    return bool((decision.apply(model.scores_of(dataset.features)) == decision.positive).all())


def _printout(model: Model) -> Printout | None:
    """What the summary shows of it."""
    printed = model.printout() if model.readable_size <= MOST_PRINTED else None
    return printed and replace(printed, small_print=(), drawing=None)


def _deadline(plan: Plan, started: float) -> float:
    options = plan.options
    if options.time_limit is None:
        return math.inf
    scores = len(plan.dataset) * max(1, plan.data.classes) * len(plan.learners)
    reporting = REPORT_SECONDS if options.report and options.out is not None else 0.0
    fixed, each = ESTIMATING_SECONDS
    return started + options.time_limit - reporting - fixed - each * scores


def _kept_for_unlabelled(plan: Plan) -> float:
    """The seconds of a time limit that tuning leaves for predicting the rows with no target."""
    return min(predicting_seconds(plan.dataset), (plan.options.time_limit or 0) / 4)


@functools.cache
def _versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in LIBRARIES}
    return {"outsample": __version__, "Python": platform.python_version(), **libraries}
