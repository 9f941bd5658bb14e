"""Which learners enter a study, with which settings, and which are left out and why."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from outsample.errors import InputError, listing
from outsample.learners.base import EFFORTS, Learner, Shape
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.learners.settings import Path, Setting
from outsample.learners.steps import shape_for
from outsample.study.choosing.families import Rules
from outsample.study.choosing.names import BASELINE, BLEND, SIMPLEST
from outsample.study.planning.budget import Schedule, Workload, allowance, schedule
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


@dataclass(frozen=True)
class Request:
    """The learners that were asked for, simplest first, checked before any table is read."""

    learners: Sequence[Learner]
    named: frozenset[str]  # these enter whether or not they would by default
    rules: Rules


def requested(
    learners: Sequence[str | Learner] | str | None,
    settings: Mapping[str, Any] | None,
    choose: str | None,
) -> Request:
    """Make sense of `--learners`, `--set` and `--choose`."""
    listed = _listed(learners)
    singles = [each for each in listed if each != BLEND]
    by_name: dict[str, Learner] = {}
    for each in singles or CATALOGUE:
        learner = as_learner(each)
        if learner.name in by_name and not isinstance(each, str):
            raise InputError(
                f'two learners are called "{learner.name}".',
                "Give one learner a list of values to tune over, or give each its own name.",
            )
        by_name.setdefault(learner.name, learner)
    eligible = {*by_name, *([BLEND] if BLEND in listed or not singles else [])}
    named = set(by_name if singles else ())
    by_name.setdefault(BASELINE, learner_class(BASELINE)())
    for key, values in (settings or {}).items():
        name, _, parameter = key.partition(".")
        _check_entered(name, by_name, f"--set {key}")
        by_name[name] = by_name[name].with_values(**{parameter: values})
        named.add(name)
    if choose in (BLEND, SIMPLEST):
        eligible |= {BLEND} & {choose}
    elif choose is not None:
        _check_entered(choose, by_name, f"--choose {choose}")
        named.add(choose)
    order = [
        *(name for name in CATALOGUE if name in by_name),
        *(n for n in by_name if n not in CATALOGUE),
    ]
    promise = {name: max(each.time_share, 1) for name, each in by_name.items() if not each.explodes}
    rules = Rules(frozenset(eligible), choose, promise)
    return Request([by_name[name] for name in order], frozenset(named), rules)


def as_learner(given: object) -> Learner:
    """The learner itself, or the one with this name."""
    if isinstance(given, str):
        return learner_class(given)()
    if not isinstance(given, Learner):
        raise InputError(
            f"{given!r} is not a learner.",
            "Give a name, a learner such as KNN(), or outsample.learners.Sklearn(estimator).",
        )
    return given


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

    def entries(scale: float) -> list[Entry | LeftOut]:
        planned = []
        for learner, grid in grids.items():
            seen = shape_for(learner, shape)
            seconds = allowance(seen, learner) * (NAMED if learner.name in request.named else 1)
            seconds *= scale**0.6 if learner.time_share >= FAVOURITE else scale
            entry = _entry(learner, grid, seen, load, seconds)
            more = "a longer --time-limit" if scale < 1 else "more --effort or a smaller grid"
            planned.append(entry or LeftOut(learner.name, f"it is too slow here without {more}"))
        return planned

    scale = 1.0
    while core_seconds is not None and scale > 1e-4:
        if sum(e.schedule.seconds for e in entries(scale) if isinstance(e, Entry)) <= core_seconds:
            break
        scale *= 0.85
    planned = entries(scale)
    left_out += [each for each in planned if isinstance(each, LeftOut)]
    return [each for each in planned if isinstance(each, Entry)], left_out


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


def _listed(learners: Sequence[str | Learner] | str | None) -> list[str | Learner]:
    if learners is not None and (isinstance(learners, str) or not isinstance(learners, Iterable)):
        learners = [learners]
    listed: list[str | Learner] = []
    for each in learners or ():
        if isinstance(each, str):
            listed += [name.strip().casefold() for name in each.split(",") if name.strip()]
        else:
            listed.append(as_learner(each))
    return listed


def _check_entered(name: str, learners: Mapping[str, Learner], option: str) -> None:
    if name not in learners:
        learner_class(name)  # a misspelt name gets its own error
        raise InputError(
            f"{option} names a learner that is not in the study.",
            f"Add {name} to --learners, which has: {listing(learners)}",
        )
