"""From the user's options to everything that is settled before the first fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from outsample.arrays import Array
from outsample.data.dataset import Dataset, load_dataset
from outsample.engine.jobs import Bench, RowSet
from outsample.engine.shape import study_shape
from outsample.engine.threads import thread_count
from outsample.errors import InputError, listing
from outsample.finding import Finding
from outsample.learners.base import Shape
from outsample.learners.steps import shape_for
from outsample.measures.catalogue import find_measure
from outsample.measures.costs import cost_matrix
from outsample.sampling.plan import Plan
from outsample.study.choosing.families import Rules
from outsample.study.choosing.goal import DEFAULT_MEASURES, Goal
from outsample.study.choosing.names import BLEND, SIMPLEST
from outsample.study.findings import examine
from outsample.study.findings.check import noting
from outsample.study.labels import labels_of
from outsample.study.options import Options
from outsample.study.planning.budget import Workload
from outsample.study.planning.lineup import Entry, line_up
from outsample.study.planning.request import requested
from outsample.study.planning.resampling import resampling
from outsample.study.planning.rows import bench_of
from outsample.study.planning.sealing import seal
from outsample.study.result import LeftOut, Method


@dataclass(frozen=True)
class Design:
    options: Options
    dataset: Dataset  # without the sealed rows and the columns that findings left out
    sealed: Dataset | None
    test: Dataset | None
    bench: Bench
    shape: Shape
    goal: Goal
    plan: Plan
    entries: Sequence[Entry]
    rules: Rules
    left_out: Sequence[LeftOut]
    method: Method


def design(options: Options) -> Design:
    """Read the table, look it over, and lay out the splits and the learners."""
    request = requested(options.learners, options.set, options.choose)
    whole = load_dataset(
        options.table,
        options.target,
        task=options.task,
        positive=options.positive,
        roles=options.roles,
        options=options.reading,
    )
    dataset, sealed = seal(whole, options)
    goal = goal_of(dataset, options)  # its errors come before any slow step
    dataset = examine(dataset, options.wishes)
    test = None if options.test is None else _test_table(dataset, options)
    goal = replace(goal, truth=labels_of(dataset, goal.truth.costs))
    dataset = _with_break_even_note(dataset, goal)
    chosen = resampling(dataset, options)
    plan = chosen.plan
    bench = bench_of(dataset)
    shape = study_shape(bench, plan, options.effort)
    load = _workload(plan, len(dataset))
    threads = thread_count(options.threads)
    core_seconds = options.time_limit and _fitting_seconds(options.time_limit) * threads
    entries, left_out = line_up(request, dataset.target.task, shape, load, core_seconds)
    check_rivals([entry.name for entry in entries], request.rules, left_out)
    method = Method(
        plan=plan.name,
        description=chosen.description,
        reason=chosen.reason,
        folds=chosen.folds,
        repeats=len(plan.repeats),
        effort=options.effort,
        seed=int(options.seed),
        learners={entry.name: len(entry.grid) for entry in entries},
        training_sets=len(load.choosing) + len(load.scoring),
        remarks=_remarks(entries, shape),
        expected_seconds=sum(entry.schedule.seconds for entry in entries) / threads,
        sealed_rows=len(sealed) if sealed else 0,
    )
    return Design(
        options,
        dataset,
        sealed,
        test,
        bench,
        shape,
        goal,
        plan,
        entries,
        request.rules,
        left_out,
        method,
    )


def check_rivals(names: Sequence[str], rules: Rules, left_out: Sequence[LeftOut]) -> None:
    """Stop if no learner that may win is left."""
    wanted = rules.eligible if rules.insisted in (None, BLEND, SIMPLEST) else {rules.insisted}
    if not wanted & set(names):
        reasons = "\n  ".join(str(each) for each in left_out if each.learner in wanted)
        raise InputError(f"no model is left to choose from {listing(sorted(wanted))}.", reasons)


def goal_of(dataset: Dataset, options: Options) -> Goal:
    """What to choose on, if the options suit the target."""
    target = dataset.target
    costs = cost_matrix(target, options.costs)
    if target.task == "rank" and dataset.queries is None:
        raise InputError(
            "ranking needs to know which rows are ranked together.", "Add --query COL."
        )
    if options.threshold is not None and len(target.labels) != 2:
        raise InputError("--threshold is for a target with two classes.", "For more, use --cost.")
    default = DEFAULT_MEASURES[target.task] if costs is None else "cost"
    measure = find_measure(
        options.measure or default, target.task, target.classes if target.labels else None
    )
    if measure.name == "cost" and costs is None:
        raise InputError(
            "the measure is cost, but no costs were given.", "Add --cost TRUE PREDICTED AMOUNT."
        )
    threshold = None if options.threshold is None else float(options.threshold)
    return Goal(measure, labels_of(dataset, costs), threshold)


def _with_break_even_note(dataset: Dataset, goal: Goal) -> Dataset:
    if goal.counterpart is None:
        return dataset
    name = goal.measure.name
    message = (
        f"A useless model can have perfect {name}, so the threshold is set where {name} about "
        f"equals {goal.counterpart.name}. --threshold or --cost overrules this."
    )
    return noting(dataset, Finding("break_even", message))


def _fitting_seconds(time_limit: float) -> float:
    """What reading, choosing and the report leave of it. Some of their time is fixed."""
    return max(0.6 * time_limit, 0.85 * time_limit - 2.5)


def _test_table(dataset: Dataset, options: Options) -> Dataset:
    if isinstance(options.test, tuple):  # X and y
        return dataset.schema.read_labelled(options.test[0], options.reading, options.test[1])
    return dataset.schema.read_labelled(options.test, options.reading)


def _workload(plan: Plan, rows: int) -> Workload:
    def sizes(trains: Sequence[Array]) -> dict[str, int]:
        return {RowSet(train).key: len(train) for train in trains}

    choosing = sizes([split.train for splits in plan.choices for split in splits])
    outer = sizes([each.outer.train for each in plan.rounds])
    scoring = [size for key, size in outer.items() if key not in choosing]
    races = len({max(splits, key=lambda split: len(split.train)) for splits in plan.choices})
    return Workload(list(choosing.values()), [*scoring, rows], races)


def _remarks(entries: Sequence[Entry], shape: Shape) -> tuple[str, ...]:
    remarks = []
    if racing := [entry.name for entry in entries if entry.schedule.heats]:
        remarks.append(f"Settings are raced on growing samples for {listing(racing, 20)}.")
    if capped := [f"{e.name} {e.schedule.most_rows:,}" for e in entries if e.schedule.most_rows]:
        remarks.append(f"To save time, training rows are capped: {listing(capped, 20)}.")
    for entry in entries:
        rows = min(shape.rows, entry.schedule.most_rows or shape.rows)
        if remark := entry.learner.remark(replace(shape_for(entry.learner, shape), rows=rows)):
            remarks.append(f"{entry.name}: {remark}")
    return tuple(remarks)
