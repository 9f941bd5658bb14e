"""Choosing twice, freely and under a requirement, to see what the requirement costs."""

from collections.abc import Mapping
from typing import NamedTuple

from outsample.engine.workers import Workers
from outsample.errors import InputError
from outsample.inference.estimates import nested_estimate
from outsample.inference.paired import difference
from outsample.model.specification import Selection
from outsample.sampling.resampling import FINAL
from outsample.study.estimating import evidence_of
from outsample.study.planning.plan import Plan
from outsample.study.result import Tradeoff
from outsample.study.selecting import at_their_admitted, select
from outsample.study.tuning.learner import TunedLearner


class Choice(NamedTuple):
    tuned: Mapping[str, TunedLearner]
    selections: Mapping[int, Selection]


def trade_off(
    plan: Plan, tuned: Mapping[str, TunedLearner], workers: Workers
) -> tuple[Choice, Tradeoff | None]:
    """The choice that the user asked for, and how the two compare on the outer folds."""
    eligibility, measure = plan.eligibility, plan.objective.measure
    free, requirement = Choice(tuned, select(plan, tuned, workers)), eligibility.requirement
    if not any(FINAL in tuned[name].admitted for name in tuned.keys() & eligibility.eligible):
        if eligibility.required:
            raise InputError(*requirement.unmet)
        return free, None
    admitted = at_their_admitted(tuned)
    held = Choice(admitted, select(plan, admitted, workers, required=True))
    ours, theirs = (evidence_of(plan, *choice) for choice in (held, free))
    worse, better = (theirs, ours) if measure.greater_is_better else (ours, theirs)
    final, rival = held.selections[FINAL], free.selections[FINAL]
    settings = final.settings(final.winner)
    return held if eligibility.required else free, Tradeoff(
        requirement.name,
        requirement.kind,
        final.winner,
        settings,
        rival.winner,
        final.winner == rival.winner and settings == rival.settings(rival.winner),
        nested_estimate(measure, ours),
        difference(measure, worse, better).estimate,
    )
