"""The second half of choosing: one family's finalist, or a blend of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.inference.paired import tied_with_best
from outsample.measures.predictions import Predictions
from outsample.study.choosing.blend import blend_weights, likelihood_gain
from outsample.study.choosing.calibration import Calibration, calibrate
from outsample.study.choosing.choice import Choice
from outsample.study.choosing.decision import Decision
from outsample.study.choosing.goal import Goal, first_best
from outsample.study.choosing.names import BLEND, SIMPLEST
from outsample.study.choosing.settings import Candidate

LEAST_GAIN = 1.0  # in log-likelihood over the best single learner, for a blend to win


@dataclass(frozen=True)
class Rules:
    """Who may win."""

    eligible: frozenset[str]
    insisted: str | None  # a family, or the simplest of those tied with the best
    promise: Mapping[str, float]  # how often each learner tends to win, if it may join a blend


@dataclass(frozen=True)
class Verdict:
    """Each family's own choice, and which of them won."""

    choices: Mapping[str, Choice]
    winner: str
    best_single: str


def choose(
    finalists: Mapping[str, Candidate],
    outputs: Mapping[str, Array],
    truth: Predictions,
    goal: Goal,
    rules: Rules,
    copies: float,
) -> Verdict:
    """Choose among finalists, given simplest first, on their calibrated out-of-fold outputs.

    Those hold `copies` predictions of each row, on average.
    """
    choices = {name: Choice({name: 1.0}, each.decision) for name, each in finalists.items()}
    singles = [name for name in finalists if name in rules.eligible] or list(finalists)
    best_single = singles[first_best([goal.loss(finalists[name].value) for name in singles])]
    winner = best_single
    if BLEND in rules.eligible:
        promise = {name: rules.promise[name] for name in singles if name in rules.promise}
        promise = promise or dict.fromkeys(singles, 1.0)
        weights = blend_weights({name: outputs[name] for name in promise}, truth, promise, copies)
        choices[BLEND] = _blend(weights, outputs, truth, goal)
        blend, single = (choices[name].predictions(outputs, truth) for name in (BLEND, best_single))
        ahead = goal.loss(goal.objective.value(blend)) < goal.loss(goal.objective.value(single))
        if len(weights) > 1 and ahead and likelihood_gain(blend, single) > LEAST_GAIN * copies:
            winner = BLEND
    if rules.insisted == SIMPLEST:
        rivals = {name: [choices[name].predictions(outputs, truth)] for name in [*singles, winner]}
        tied = tied_with_best(goal.objective, rivals)
        winner = next((name for name in rivals if tied[name]), winner)
    elif rules.insisted is not None:
        winner = rules.insisted
    return Verdict(choices, winner, best_single)


def _blend(
    weights: Mapping[str, float], outputs: Mapping[str, Array], truth: Predictions, goal: Goal
) -> Choice:
    calibration = Calibration()
    if truth.classes and len(weights) > 1:
        average = Choice(weights, Decision()).combine(outputs)
        [calibration] = calibrate(np.log(average)[None], truth)
    blended = Choice(weights, Decision(), calibration).combine(outputs)
    return Choice(weights, goal.decision(blended, truth), calibration)
