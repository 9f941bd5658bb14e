"""Results as people are shown them: squared errors become errors in the target's units.

MSE and RMSE put models in the same order, so each choice and verdict stands. JSON and frames keep
the measure that was chosen on.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from outsample.explain.explanation import Breakdown, Explanation, Level
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.measures.losses import MSE, RMSE, spoken
from outsample.study.result import LeaderboardRow, Result

if TYPE_CHECKING:
    from outsample.inference.comparisons import Comparison
    from outsample.monitoring.result import Monitored
    from outsample.scoring.scoreboard import Scoreboard
    from outsample.study.testing import Tested


def study_in_units(result: Result) -> Result:
    if result.measure != MSE.name or not _has_mse(result.assessment):
        return result
    chosen, tradeoff = result.chosen, result.tradeoff
    if chosen.lead:
        single = result.row_of(chosen.best_single).estimates[MSE.name]
        chosen = replace(chosen, lead=_root_gap(chosen.lead, single.value or 0))
    if tradeoff:
        rival = (tradeoff.estimate.value or 0) - (tradeoff.gives_up.value or 0)
        gives_up = _root_gap(tradeoff.gives_up, rival)
        tradeoff = replace(tradeoff, estimate=_root(tradeoff.estimate), gives_up=gives_up)
    return replace(
        result,
        measure=RMSE.name,
        chosen=chosen,
        tradeoff=tradeoff,
        leaderboard=tuple(map(_row, result.leaderboard)),
        learning_curve=tuple(
            replace(point, held_out=_root(point.held_out), training=math.sqrt(point.training))
            for point in result.learning_curve
        ),
        column_curve=tuple(replace(p, held_out=_root(p.held_out)) for p in result.column_curve),
        explanation=result.explanation and _explanation(result.explanation, result),
    )


def tested_in_units(tested: "Tested") -> "Tested":
    if not _has_mse(tested.expected):
        return tested
    test_set = replace(tested.test_set, breakdowns=_breakdowns(tested.test_set.breakdowns))
    return replace(tested, measure=spoken(tested.measure), test_set=test_set)


def monitored_in_units(result: "Monitored") -> "Monitored":
    return replace(result, measure=spoken(result.measure)) if _has_mse(result.study) else result


def scoreboard_in_units(board: "Scoreboard") -> "Scoreboard":
    def rooted(each: "Comparison") -> "Comparison":
        if each.measure != MSE.name:
            return each
        second = board.models[each.b].estimate[MSE.name].value or 0
        return replace(each, measure=RMSE.name, difference=_root_gap(each.difference, second))

    if not all(_has_mse(model.assessment) for model in board.models.values()):
        return board
    # RMSE may have been asked for as well, and then its own tests stand.
    own = any(each.measure == RMSE.name for each in board.comparisons)
    kept = (each for each in board.comparisons if not (own and each.measure == MSE.name))
    measures = {spoken(m.name): RMSE if m.name == MSE.name else m for m in board.measures}
    return replace(
        board,
        models={
            k: replace(m, breakdowns=_breakdowns(m.breakdowns)) for k, m in board.models.items()
        },
        comparisons=tuple(map(rooted, kept)),
        measures=tuple(measures.values()),
    )


def _has_mse(assessment: Assessment) -> bool:
    """A user's own function may have taken its name."""
    return assessment.titles.get(MSE.name) == MSE.title


def _row(row: LeaderboardRow) -> LeaderboardRow:
    trials = (
        replace(each, held_out=math.sqrt(each.held_out), training=math.sqrt(each.training))
        for each in row.trials
    )
    return replace(row, trials=tuple(trials))


def _explanation(explanation: Explanation, result: Result) -> Explanation:
    if found := explanation.importance:
        estimated = (result.resampled or result.assessment).estimates[MSE.name].value or 0
        intact = estimated if found.intact is None else found.intact
        harms = {name: _root_gap(harm, intact) for name, harm in found.harms.items()}
        found = replace(found, harms=harms, intact=math.sqrt(intact))
    return replace(explanation, importance=found, breakdowns=_breakdowns(explanation.breakdowns))


def _breakdowns(breakdowns: Sequence[Breakdown]) -> tuple[Breakdown, ...]:
    return tuple(replace(each, levels=tuple(map(_level, each.levels))) for each in breakdowns)


def _level(level: Level) -> Level:
    def rooted(estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
        return {spoken(k): _root(e) if k == MSE.name else e for k, e in estimates.items()}

    alone = level.of_rows_alone and rooted(level.of_rows_alone)
    return replace(level, estimates=rooted(level.estimates), of_rows_alone=alone)


def _root(squared: Estimate) -> Estimate:
    return _root_gap(squared, 0)


def _root_gap(gap: Estimate, base: float) -> Estimate:
    """What adding `gap` to an MSE of `base` adds to its root. Each limit keeps its sign."""
    base = max(base, 0)
    value, low, high = (
        None if each is None else math.sqrt(max(base + each, 0)) - math.sqrt(base)
        for each in (gap.value, gap.low, gap.high)
    )
    return Estimate(value, low, high, gap.reason)
