"""An event by a horizon, where some rows were not followed that long (right censoring).

A row's outcome is known if it had the event by the horizon, or was followed to the horizon. Only
such rows are fitted and scored. Each is weighted by one over its chance of being followed that far,
from the Kaplan-Meier curve of the censoring times, so that it also stands for the censored rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Outcomes, Target, says_which_is_positive
from outsample.data.words import counted, quoted
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.numerals import number, percent


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The times of the rows with a known outcome, and of the censored rows.

    Splits deal only the first kind. Each censored row goes wherever its `host` among those goes,
    so every set of rows has a censoring curve of its own, in which no other row has a say.
    """

    times: Array  # of the event, or else the horizon
    weights: Array  # the user's
    censored_times: Array
    censored_weights: Array
    hosts: Array
    places: Array  # of the censored rows, among all that the table had

    def take(self, rows: Array) -> "FollowUp":
        """These known rows, which may repeat, with their censored ones."""
        copies = np.bincount(rows, minlength=len(self.times))[self.hosts]
        moved = np.empty(len(self.times), np.int64)
        moved[rows] = np.arange(len(rows))
        kept = copies > 0
        censored = self.censored_times[kept], (self.censored_weights * copies)[kept]
        hosts = moved[self.hosts[kept]]
        return FollowUp(self.times[rows], self.weights[rows], *censored, hosts, self.places[kept])

    def censoring_weights(self) -> Array:
        """For each known row. They add up to the weight of all the rows.

        An event comes before any censoring at the same time.
        """
        steps, step_of = np.unique(self.censored_times, return_inverse=True)
        lost = np.bincount(step_of, self.censored_weights, len(steps))
        passed = steps.searchsorted(self.times)  # how many steps each known row outlasted
        ending = np.bincount(passed, self.weights, len(steps) + 1)[1:]
        at_risk = (lost + ending)[::-1].cumsum()[::-1]
        followed = np.r_[1.0, np.cumprod(1 - lost / at_risk)]
        return np.asarray(self.weights / followed[passed])


class AtHorizon(NamedTuple):
    outcomes: Outcomes  # in every row, whether the event had been seen by then
    known: Array
    censored: Array
    follow_up: FollowUp | None  # None if no row is censored


def check_event(target: Target, named: bool) -> None:
    """The target must say whether the event was seen. `named` is whether the user said which."""
    if len(target.labels) != 2:
        raise InputError(
            f'with --follow-up, the target says whether the event was seen, but "{target.name}" '
            f"has {counted(len(target.labels), 'value')}: {quoted(target.labels)}.",
            "It needs two. Make a yes-or-no column of the event, or events, that you want.",
        )
    if not named and not says_which_is_positive(target):
        problem = f"it is not clear which of {quoted(target.labels)} is the event."
        raise InputError(problem, "Name it with --positive.")


def by_horizon(
    outcomes: Outcomes, name: str, times: Array, horizon: float, roles: Mapping[str, Array | None]
) -> AtHorizon:
    """What is known at the horizon. `name` is that of the times, which may have gaps."""
    target, positive = outcomes.target, outcomes.target.positive
    assert positive is not None
    event = (outcomes.y == positive) & (times <= horizon)
    spared = ~event & (times >= horizon)
    if not spared.any():
        raise InputError(
            f"no row was followed to the horizon of {number(horizon)} without the event.",
            f'"{name}" goes up to {number(np.fmax.reduce(times))}. Give an earlier --horizon.',
        )
    known, censored = np.flatnonzero(event | spared), np.flatnonzero(~event & (times < horizon))
    follow_up = None
    if len(censored):
        weights = np.ones(len(times)) if (given := roles.get("weight")) is None else given
        follow_up = FollowUp(
            np.minimum(times[known], horizon), weights[known], times[censored], weights[censored],
            _hosts(known, censored, roles), np.arange(len(censored)),
        )  # fmt: skip
    notes = _notes(target, name, times, event[known], follow_up, horizon)
    y = np.where(event, positive, 1 - positive)
    at_horizon = Outcomes(replace(target, horizon=float(horizon)), y, notes)
    return AtHorizon(at_horizon, known, censored, follow_up)


def _hosts(known: Array, censored: Array, roles: Mapping[str, Array | None]) -> Array:
    """For each censored row, a known one: of its group or fold, else near in time, else any."""
    rng = np.random.default_rng(0)
    hosts = rng.permutation(len(known))[np.arange(len(censored)) % len(known)]
    for role in ("time", "fold", "group"):
        if (keys := roles.get(role)) is None:
            continue
        order = np.argsort(keys[known], kind="stable")
        ordered, wanted = keys[known][order], keys[censored]
        nearest = ordered[ordered.searchsorted(wanted).clip(max=len(known) - 1)]  # never earlier
        any_of_them = rng.integers(
            ordered.searchsorted(nearest), ordered.searchsorted(nearest, "right")
        )
        hosts = np.where((nearest == wanted) | (role == "time"), order[any_of_them], hosts)
    return hosts


def _notes(
    target: Target,
    name: str,
    times: Array,
    event: Array,
    follow_up: FollowUp | None,
    horizon: float,
) -> tuple[Finding, ...]:
    notes = []
    if blank := int(np.isnan(times).sum()):
        message = f'Left out {counted(blank, "row")} with no follow-up time ("{name}").'
        notes.append(Finding("missing_follow_up", message, (name,)))
    if follow_up is not None:
        risk = np.average(event, weights=follow_up.censoring_weights())
        message = (
            f"Left out {counted(len(follow_up.hosts), 'row')} censored before time "
            f'{number(horizon)} ("{name}"). The other {len(event):,} are weighted to stand for '
            f"them. Of those, {event.sum():,} had the event by then, which is a risk of "
            f"{percent(risk, fine=True)} (Kaplan-Meier)."
        )
        notes.append(Finding("censored", message, (name, target.name)))
    return tuple(notes)
