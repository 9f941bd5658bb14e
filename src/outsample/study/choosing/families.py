"""The second half of choosing: one family's finalist, or a blend of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.inference.paired import difference, tied_with_best
from outsample.measures.predictions import Predictions
from outsample.study.choosing.blend import blend_weights, likelihood_gain
from outsample.study.choosing.calibration import Calibration, calibrate
from outsample.study.choosing.choice import Choice
from outsample.study.choosing.decision import Decision
from outsample.study.choosing.goal import Goal, first_best
from outsample.study.choosing.names import BLEND, SIMPLEST
from outsample.study.choosing.settings import Candidate

BLEND_P = 0.3  # a blend must lead the best single learner by about a standard error


@dataclass(frozen=True)
class Rules:
    """Who may win."""

    eligible: frozenset[str]
    insisted: str | None = None  # a family, or the simplest of those tied with the best
    unblended: frozenset[str] = frozenset()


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
) -> Verdict:
    """Choose among finalists, given simplest first, on their calibrated out-of-fold outputs."""
    choices = {name: Choice({name: 1.0}, each.decision) for name, each in finalists.items()}
    singles = [name for name in finalists if name in rules.eligible] or list(finalists)
    best_single = singles[first_best([goal.loss(finalists[name].value) for name in singles])]
    winner = best_single
    if BLEND in rules.eligible:
        mixable = [name for name in singles if name not in rules.unblended] or singles
        choices[BLEND] = _blend({name: outputs[name] for name in mixable}, truth, goal)
        blend, single = (choices[name].predictions(outputs, truth) for name in (BLEND, best_single))
        members = len(choices[BLEND].weights)
        # Its weights were fitted to these rows, so each must earn its place, as in Akaike's rule.
        if 1 < members < likelihood_gain(blend, single) and _clearly_better(blend, single, goal):
            winner = BLEND
    if rules.insisted == SIMPLEST:
        rivals = {name: [choices[name].predictions(outputs, truth)] for name in [*singles, winner]}
        tied = tied_with_best(goal.measure, rivals)
        winner = next((name for name in rivals if tied[name]), winner)
    elif rules.insisted is not None:
        winner = rules.insisted
    return Verdict(choices, winner, best_single)


def _blend(outputs: Mapping[str, Array], truth: Predictions, goal: Goal) -> Choice:
    weights = blend_weights(outputs, truth)
    calibration = Calibration()
    if truth.classes and len(weights) > 1:
        average = Choice(weights, Decision()).combine(outputs)
        [calibration] = calibrate(np.log(average)[None], truth)
    blended = Choice(weights, Decision(), calibration).combine(outputs)
    return Choice(weights, goal.decision(blended, truth), calibration)


def _clearly_better(blend: Predictions, single: Predictions, goal: Goal) -> bool:
    gap = difference(goal.measure, [blend], [single])
    if gap.estimate.value is None or gap.p is None:
        return False
    return goal.loss(gap.estimate.value) < 0 and gap.p < BLEND_P
