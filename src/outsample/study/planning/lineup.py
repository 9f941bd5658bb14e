"""Which learners enter a study, with which settings, and which are left out and why."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from outsample.learners.base import EFFORTS, Learner, Shape
from outsample.learners.settings import Path, Setting
from outsample.learners.steps import shape_for
from outsample.study.choosing.names import BASELINE
from outsample.study.planning.budget import Schedule, Workload, allowance, schedule
from outsample.study.planning.request import Request
from outsample.study.result import LeftOut

NAMED = 4  # times the usual allowance, for a learner that the user asked for
FAVOURITE = 2  # from this share of the time, a learner gives up less to a time limit
MORE_ROWS = 1.5  # times as many training rows are worth a smaller grid


@dataclass(frozen=True)
class Entry:
    """A learner as it enters a study."""

    learner: Learner
    grid: Sequence[Setting]
    paths: Sequence[Path]
    schedule: Schedule

    @property
    def name(self) -> str:
        return self.learner.name


def line_up(
    request: Request, task: str, shape: Shape, load: Workload, core_seconds: float | None
) -> tuple[list[Entry], list[LeftOut]]:
    """The entries, and what is left out. `core_seconds` is what a time limit leaves for fitting."""
    left_out: list[LeftOut] = []
    grids: dict[Learner, list[Setting]] = {}
    for learner in request.learners:
        usual = not learner.unsuited(task) and learner.by_default(shape_for(learner, shape))
        if not usual and learner.name not in request.named:
            continue
        if reason := learner.unsuited(task, shape.weighted):
            left_out.append(LeftOut(learner.name, reason))
        elif grid := _usable(learner, shape_for(learner, shape), left_out):
            grids[learner] = grid

    def entry(learner: Learner, seconds: float) -> Entry | None:
        return _entry(learner, grids[learner], shape_for(learner, shape), load, seconds)

    allowed = {
        each: allowance(shape_for(each, shape), each) * (NAMED if each.name in request.named else 1)
        for each in grids
    }
    planned = {learner: entry(learner, seconds) for learner, seconds in allowed.items()}
    more = "more --effort or a smaller grid"
    if core_seconds is not None and _seconds(*planned.values()) > core_seconds:
        planned, more = _within_limit(entry, allowed, core_seconds), "a longer --time-limit"
    slow = (learner.name for learner, found in planned.items() if found is None)
    left_out += [LeftOut(name, f"it is too slow here without {more}") for name in slow]
    return [found for found in planned.values() if found], left_out


def _within_limit(
    entry: Callable[[Learner, float], Entry | None], allowed: Mapping[Learner, float], limit: float
) -> dict[Learner, Entry | None]:
    """Shrink every allowance until the entries fit, then offer what is left, favourites first."""
    for scale in (0.85**step for step in range(1, 60)):
        planned = {
            each: entry(each, seconds * scale ** (0.6 if each.time_share >= FAVOURITE else 1))
            for each, seconds in allowed.items()
        }
        if _seconds(*planned.values()) <= limit:
            break
    for each in sorted(allowed, key=lambda learner: -learner.time_share):
        if (spare := limit - _seconds(*planned.values())) > 0:
            more = min(allowed[each], _seconds(planned[each]) + spare)
            planned[each] = entry(each, more) or planned[each]
    return planned


def _seconds(*entries: Entry | None) -> float:
    return sum(entry.schedule.seconds for entry in entries if entry)


def _entry(
    learner: Learner, grid: list[Setting], shape: Shape, load: Workload, seconds: float
) -> Entry | None:
    """The learner within its allowance: on its grid, or on a smaller one with many more rows."""
    if learner.name == BASELINE or not learner.ours:
        seconds = math.inf  # the first costs nothing, and the cost of the others is unknown
    lesser = reversed(EFFORTS[: EFFORTS.index(shape.effort)])
    best, most_rows = None, 0.0
    for tried in chain([grid], (_usable(learner, replace(shape, effort=e), []) for e in lesser)):
        paths = learner.paths(tried)
        if paths and (found := schedule(learner, paths, shape, load, seconds)):
            if (rows := found.most_rows or load.largest) >= MORE_ROWS * most_rows:
                best, most_rows = Entry(learner, tried, paths, found), rows
            if MORE_ROWS * most_rows > load.largest:
                break
    return best


def _usable(learner: Learner, shape: Shape, left_out: list[LeftOut]) -> list[Setting]:
    grid = learner.grid(shape)
    refused = learner.objections(grid, shape)
    left_out += LeftOut.of_settings(learner.name, grid, refused)
    return [setting for member, setting in enumerate(grid) if member not in refused]
