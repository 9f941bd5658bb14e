"""Which learners enter a study, with which settings, and which are left out and why."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from outsample.learners.base import EFFORTS, Effort, Learner, Shape, TargetRange
from outsample.learners.catalogue import BASELINE
from outsample.learners.settings import Path, Setting
from outsample.learners.steps import shape_for
from outsample.study.planning.budget import Schedule, Scheduler, Workload, allowance
from outsample.study.planning.request import Request
from outsample.study.result import LeftOut

NAMED = 50  # times the usual allowance, for a learner that the user asked for
FAIR_ROWS, STRETCHES = 1_000, (1, 2, 4, 12, 40)  # an allowance grows until it buys so many rows
FAVOURITE = 2  # from this share of the time, a learner gives up less to a time limit
MORE_ROWS = 1.5  # times as many training rows are worth a smaller grid


@dataclass(frozen=True)
class LearnerPlan:
    """A learner as it enters a study."""

    learner: Learner
    grid: Sequence[Setting]
    paths: Sequence[Path]
    schedule: Schedule
    paths_by_selection: Sequence[Sequence[Path]]  # those that suit the target as each sees it

    @property
    def name(self) -> str:
        return self.learner.name


def line_up(
    request: Request, task: str, shape: Shape, load: Workload, core_seconds: float | None
) -> tuple[list[LearnerPlan], list[LeftOut]]:
    """Who enters, and who is left out. A time limit leaves `core_seconds` for fitting."""
    left_out: list[LeftOut] = []
    entering: list[Learner] = []
    named = request.named_for(task)
    for learner in request.learners:
        shapes = _shapes(shape_for(learner, shape)).values()
        usual = not learner.unsuited(task) and (
            learner.wanted or any(map(learner.by_default, shapes))
        )
        if not usual and learner.name not in named:
            continue
        if reason := learner.unsuited(task, shape.weighted, shape.monotone):
            left_out.append(LeftOut(learner.name, reason))
            continue
        grid = learner.grid(shape_for(learner, shape))
        refused = learner.objections(grid, shape_for(learner, shape))
        left_out += LeftOut.of_settings(learner.name, grid, refused)
        if len(refused) < len(grid) or any(_usable(learner, each) for each in shapes):
            entering.append(learner)

    planners = {each: _planner(each, shape_for(each, shape), load) for each in entering}

    def within(learner: Learner, seconds: float) -> LearnerPlan | None:
        return planners[learner](seconds)

    allowed, planned = {}, {}
    for each in entering:
        usual_seconds = allowance(shape_for(each, shape), each)
        usual_seconds *= NAMED if each.wanted or each.name in named else 1
        for stretch in STRETCHES:
            allowed[each] = usual_seconds * stretch
            planned[each] = found = within(each, allowed[each])
            if found and (found.schedule.most_rows or FAIR_ROWS) >= FAIR_ROWS:
                break
    more = "more --effort or a smaller grid"
    if core_seconds is not None and _seconds(*planned.values()) > core_seconds:
        planned, more = _within_limit(within, allowed, core_seconds), "a longer --time-limit"
    slow = (learner.name for learner, found in planned.items() if found is None)
    left_out += [LeftOut(name, f"it is too slow here without {more}") for name in slow]
    return [found for found in planned.values() if found], left_out


def _within_limit(
    within: Callable[[Learner, float], LearnerPlan | None],
    allowed: Mapping[Learner, float],
    limit: float,
) -> dict[Learner, LearnerPlan | None]:
    """Shrink every allowance until the learners fit, then offer what is left, favourites first."""
    for scale in (0.85**step for step in range(1, 60)):
        planned = {
            each: within(each, seconds * scale ** (0.6 if each.time_share >= FAVOURITE else 1))
            for each, seconds in allowed.items()
        }
        if _seconds(*planned.values()) <= limit:
            break
    for each in sorted(allowed, key=lambda learner: -learner.time_share):
        if (spare := limit - _seconds(*planned.values())) > 0:
            more = min(allowed[each], _seconds(planned[each]) + spare)
            if (found := within(each, more)) and _seconds(found) <= _seconds(planned[each]) + spare:
                planned[each] = found
    return planned


def _seconds(*lineup: LearnerPlan | None) -> float:
    return sum(each.schedule.seconds for each in lineup if each)


def _planner(
    learner: Learner, shape: Shape, load: Workload
) -> Callable[[float], LearnerPlan | None]:
    """The learner within an allowance: on its grid, or on a smaller one with many more rows."""

    @functools.cache
    def at_effort(effort: Effort) -> Callable[[float], LearnerPlan | None]:
        grid, paths, by_selection = _layout(learner, replace(shape, effort=effort))
        scheduler = Scheduler(learner, paths, shape, load)

        def plan(seconds: float) -> LearnerPlan | None:
            found = scheduler.within(seconds) if paths else None
            return LearnerPlan(learner, grid, paths, found, by_selection) if found else None

        return plan

    def within(seconds: float) -> LearnerPlan | None:
        if learner.name == BASELINE or not learner.ours:
            seconds = math.inf  # the first costs nothing, and the cost of the others is unknown
        best, most_rows = None, 0.0
        for effort in reversed(EFFORTS[: EFFORTS.index(shape.effort) + 1]):
            if found := at_effort(effort)(seconds):
                if (rows := found.schedule.most_rows or load.largest) >= MORE_ROWS * most_rows:
                    best, most_rows = found, rows
                if MORE_ROWS * most_rows > load.largest:
                    break
        return best

    return within


def _layout(learner: Learner, shape: Shape) -> tuple[list[Setting], list[Path], list[list[Path]]]:
    """One grid for all the selections, its paths, and the paths that each would lay out alone.

    They differ only where a few rows, held out together, decide the target's range.
    """
    own = {target: _usable(learner, each) for target, each in _shapes(shape).items()}
    whole = {target: list(map(learner.with_defaults, grid)) for target, grid in own.items()}
    grid = list(own[shape.target])
    for other in sorted(own.keys() - {shape.target}):
        known = list(map(learner.with_defaults, grid))
        grid += [setting for setting in own[other] if learner.with_defaults(setting) not in known]
    paths = learner.paths(grid)
    suited = {t: [path for path in paths if path.settings[0] in whole[t]] for t in own}
    return grid, paths, [suited[target] for target in shape.target_by_selection]


def _shapes(shape: Shape) -> dict[TargetRange, Shape]:
    return {target: replace(shape, target=target) for target in shape.target_by_selection}


def _usable(learner: Learner, shape: Shape) -> list[Setting]:
    grid = learner.grid(shape)
    refused = learner.objections(grid, shape)
    return [setting for position, setting in enumerate(grid) if position not in refused]
