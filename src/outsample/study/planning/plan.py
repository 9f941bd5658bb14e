"""Step 1, plan: from the user's options to everything that is settled before the first fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.links.rows import LinkedRows
from outsample.data.loading import load_dataset, read_labelled
from outsample.engine.jobs import JobData, RowSet
from outsample.engine.threads import thread_count
from outsample.errors import InputError, listing
from outsample.finding import Finding
from outsample.findings import examine
from outsample.findings.check import noting
from outsample.findings.sketch import Sketch, sketch_of
from outsample.findings.unlabelled import examine_unlabelled
from outsample.learners.base import Shape
from outsample.learners.steps import shape_for
from outsample.measures.amounts import POISSON_DEVIANCE
from outsample.measures.costs import cost_matrix
from outsample.measures.losses import COST
from outsample.model.ensemble import BLEND
from outsample.sampling.resampling import Resampling
from outsample.study.labelling import predicting_seconds
from outsample.study.options import Options
from outsample.study.planning.budget import Workload
from outsample.study.planning.forecast import expected_seconds
from outsample.study.planning.lineup import LearnerPlan, line_up
from outsample.study.planning.links import Linking, check_link_options
from outsample.study.planning.operating_point import check_choosable, goal_of
from outsample.study.planning.request import Eligibility, requested
from outsample.study.planning.resampling import choose_resampling
from outsample.study.planning.rows import job_data, seal, study_shape
from outsample.study.planning.unlabelled import pool_of, with_their_use
from outsample.study.requirements import requirement_of
from outsample.study.result import SIMPLEST, LeftOut, Method
from outsample.tasks import task_of
from outsample.tasks.classification import counterpart
from outsample.tasks.measures import check_suits, find_measure
from outsample.tasks.objective import Objective


@dataclass(frozen=True)
class Plan:
    options: Options
    dataset: Dataset  # without the sealed rows and the columns that findings left out
    sealed: Dataset | None
    test: Dataset | None
    data: JobData
    shape: Shape
    objective: Objective
    resampling: Resampling
    learners: Sequence[LearnerPlan]
    eligibility: Eligibility
    left_out: Sequence[LeftOut]
    method: Method
    sketch: Sketch  # of the dataset
    linked: LinkedRows | None = None


def make_plan(options: Options) -> Plan:
    """Read the table, look it over, and lay out the splits and the learners."""
    request = requested(
        options.learners, options.set, options.choose, requirement_of(options), options.max_columns
    )
    check_link_options(options)
    whole = load_dataset(
        options.table,
        options.target,
        task=options.task,
        positive=options.positive,
        roles=options.roles,
        options=options.reading,
    )
    if options.max_columns and whole.table.sparse is not None:
        raise InputError(
            "--max-columns cannot choose among the columns of a sparse table.",
            "Use --learners lasso, which keeps few of them, or give a dense table.",
        )
    linking = None if options.links is None else Linking(whole, options)
    dataset, sealed = seal(linking.dataset if linking else whole, options)
    objective = objective_of(dataset, options)  # its errors come before any slow step
    check_choosable(objective)
    dataset = examine(dataset, options.overrides)
    eligibility = request.eligibility
    if eligibility.required and (objection := eligibility.requirement.objection(dataset.table)):
        raise InputError(*objection)
    if sealed is not None:
        sealed = sealed.without(set(sealed.table.names) - set(dataset.table.names))
    dataset, linked = linking.finished(dataset) if linking else (dataset, None)
    test = None if options.test is None else _test_table(dataset, options, linking, linked)
    if test is not None:
        objective.task.truth(test)  # refuses a table that could not be scored, before any fit
    objective = replace(objective, truth=objective.task.truth(dataset, objective.truth.costs))
    dataset = _with_break_even_note(dataset, objective)
    resampling = choose_resampling(dataset, options)
    data = job_data(dataset, pool_of(dataset, whole, sealed))
    shape = study_shape(data, resampling, options.effort)
    load = workload(resampling, len(dataset))
    threads = thread_count(options.threads)
    core_seconds = options.time_limit and _fitting_seconds(options.time_limit) * threads
    lineup, left_out = line_up(request, dataset.target.task, shape, load, core_seconds)
    check_eligible([each.name for each in lineup], request.eligibility, left_out)
    dataset = with_their_use(dataset, data.pool, [each.learner for each in lineup], bool(sealed))
    sketch = sketch_of(dataset)
    dataset = replace(dataset, findings=(*examine_unlabelled(sketch, dataset), *dataset.findings))
    method = Method(
        plan=resampling.name,
        description=resampling.description,
        reason=resampling.reason,
        folds=resampling.folds,
        repeats=len(resampling.repeats),
        effort=options.effort,
        seed=int(options.seed),
        learners={each.name: len(each.grid) for each in lineup},
        training_sets=len(load.choosing) + len(load.scoring),
        remarks=_remarks(lineup, shape),
        expected_seconds=expected_seconds(
            lineup, data, shape, load, options, predicting_seconds(dataset)
        ),
        sealed_rows=len(sealed) if sealed else 0,
    )
    return Plan(
        options,
        dataset,
        sealed,
        test,
        data,
        shape,
        objective,
        resampling,
        lineup,
        request.eligibility,
        left_out,
        method,
        sketch,
        linked,
    )


def check_eligible(
    names: Sequence[str], eligibility: Eligibility, left_out: Sequence[LeftOut]
) -> None:
    """Stop if no learner that may win is left."""
    anyone = eligibility.insisted in (None, BLEND, SIMPLEST) or eligibility.required
    wanted = eligibility.eligible if anyone else {str(eligibility.insisted)}
    if not wanted & set(names):
        reasons = "\n  ".join(str(each) for each in left_out if each.learner in wanted)
        tried = sorted(wanted & {each.learner for each in left_out} or wanted)
        raise InputError(f"no model is left to choose from {listing(tried)}.", reasons)


def objective_of(dataset: Dataset, options: Options) -> Objective:
    """What to choose on, if the options suit the target."""
    target = dataset.target
    costs = cost_matrix(target, options.costs)
    task = task_of(target)
    truth = task.truth(dataset, costs)
    if options.threshold is not None and len(target.labels) != 2:
        raise InputError("--threshold is for a target with two classes.", "For more, use --cost.")
    goal = goal_of(options, target, costs is not None)
    usual = task.default_measure if dataset.exposure is None else POISSON_DEVIANCE
    wanted = options.measure or (usual if costs is None else COST).name
    measure = find_measure(wanted, target.task, target.classes)
    check_suits(measure, len(target.labels))
    if reason := measure.unsuited(truth):
        problem = f'{measure.name} cannot measure "{target.name}": {reason}.'
        raise InputError(problem, "Choose on another measure, such as mae.")
    if measure.name == "cost" and costs is None:
        raise InputError(
            "the measure is cost, but no costs were given.", "Add --cost TRUE PREDICTED AMOUNT."
        )
    threshold = None if options.threshold is None else float(options.threshold)
    return Objective(task, measure, truth, threshold, goal, dataset.follow_up)


def _with_break_even_note(dataset: Dataset, objective: Objective) -> Dataset:
    other = counterpart(objective.measure, objective.truth, objective.threshold)
    if other is None or objective.goal:
        return dataset
    name = objective.measure.name
    message = (
        f"A useless model can have perfect {name}, so the threshold is set where {name} about "
        f"equals {other.name}. --threshold or --cost overrules this."
    )
    return noting(dataset, Finding("break_even", message))


def _fitting_seconds(time_limit: float) -> float:
    """What reading, choosing and the report leave of it. Some of their time is fixed."""
    return max(0.6 * time_limit, 0.85 * time_limit - 2.5)


def _test_table(
    dataset: Dataset, options: Options, linking: Linking | None, linked: LinkedRows | None
) -> Dataset:
    rows, target = options.test if isinstance(options.test, tuple) else (options.test, None)
    rows = linking.test if linking else rows  # which a pipe cannot give twice
    return read_labelled(dataset.schema, rows, options.reading, target, linked=linked)


def workload(resampling: Resampling, rows: int) -> Workload:
    """The sizes of the training sets."""

    def sizes(trains: Sequence[Array]) -> dict[str, int]:
        return {RowSet(train).key: len(train) for train in trains}

    inner = [split for splits in resampling.inner_splits for split in splits]
    choosing = sizes([split.train for split in inner])
    outer = sizes([each.outer.train for each in resampling.outer_folds])
    scoring = [size for key, size in outer.items() if key not in choosing]
    races = len(
        {max(splits, key=lambda split: len(split.train)) for splits in resampling.inner_splits}
    )
    probes = [probe for each in resampling.outer_folds for probe in each.probes]
    judged = {(RowSet(s.train).key, RowSet(s.test).key): len(s.test) for s in (*inner, *probes)}
    held_out = sum(judged.values()), sum(len(each.outer.test) for each in resampling.outer_folds)
    return Workload(list(choosing.values()), [*scoring, rows], races, held_out)


def _remarks(lineup: Sequence[LearnerPlan], shape: Shape) -> tuple[str, ...]:
    remarks = []
    if racing := [each.name for each in lineup if each.schedule.heats]:
        remarks.append(f"Settings are raced on growing samples for {listing(racing, 20)}.")
    if capped := [f"{e.name} {e.schedule.most_rows:,}" for e in lineup if e.schedule.most_rows]:
        remarks.append(f"To save time, training rows are capped: {listing(capped, 20)}.")
    for planned in lineup:
        rows = min(shape.rows, planned.schedule.most_rows or shape.rows)
        if remark := planned.learner.remark(replace(shape_for(planned.learner, shape), rows=rows)):
            remarks.append(f"{planned.name}: {remark}")
    return tuple(remarks)
