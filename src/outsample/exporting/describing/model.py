"""A whole model: its members, their calibration, the blend and the decision."""

import math
from typing import Any

import numpy as np

from outsample.errors import InputError
from outsample.exporting import graph
from outsample.exporting.describing import bayes, distances, network, sums, trees  # noqa: F401
from outsample.exporting.describing.columns import features_of, inputs_of
from outsample.exporting.describing.scores import Scores, scores_of
from outsample.exporting.graph import Graph, Value, apply, constant, exp, fold, join, log, where
from outsample.learners.cumulative import LatentScore
from outsample.learners.kernel_ridge import Expansion
from outsample.learners.knn import Examples
from outsample.learners.margins.model import Machines
from outsample.learners.network import Networks
from outsample.learners.propagation import Spread
from outsample.learners.qda import Ellipsoids
from outsample.learners.steps import Stepped
from outsample.model.model import Member, Model
from outsample.storage.layouts import parts_must_agree
from outsample.tasks.calibration import LEAST_FLOOR, TAIL, VOTE_FLOOR, Calibration
from outsample.tasks.decision import Decision
from outsample.tasks.ordinal import CumulativeLink

WITH_TRAINING_ROWS = (Examples, Spread, Expansion, Machines)
BEYOND_SQL = (*WITH_TRAINING_ROWS, Networks, Ellipsoids)  # dense matrices, a term for each cell


@parts_must_agree()
def described(model: Model) -> Graph:
    """What `Model.scores_of` and the decision do."""
    inputs, ensemble = inputs_of(model.schema), model.ensemble
    block, weighted = features_of(inputs, model.schema), []
    for member in model.members:
        try:
            scores = scores_of(member.fitted, block)
        except InputError as error:
            raise InputError(f"{member.learner}: {error.problem}", error.hint) from None
        weighted.append(_calibrated(member.calibration, scores) * ensemble.weights[member.learner])
    outputs = graph.total(weighted)
    if ensemble.calibration.bias is not None:
        outputs = _calibrated(ensemble.calibration, Scores.of(log(outputs)))
    labels = model.target.labels
    return Graph(inputs, outputs, _decided(ensemble.decision, outputs) if labels else None, labels)


def own_fit(member: Member) -> Any:
    """The learner's own model, without what is wrapped around it."""
    fitted = member.fitted.inner if isinstance(member.fitted, Stepped) else member.fitted
    return fitted.regression if isinstance(fitted, LatentScore) else fitted


def _calibrated(calibration: Calibration, scores: Scores) -> Value:
    slope, bias, floor = calibration.slope, calibration.bias, calibration.floor
    if bias is None:
        return scores.values
    if isinstance(calibration, CumulativeLink):
        odds = exp(apply("min", scores.values * slope - bias, 200.0))
        below = apply("/", 1.0, odds + 1)
        shares = join([below, constant(1.0)]) - join([constant(0.0), below])
    elif len(scores.present) == 1:
        return scores.values * slope + bias
    else:
        logits = _log_scale(calibration, scores) * slope + bias
        odds = exp(logits - fold("max", logits))
        shares = odds / fold("+", odds)
        if math.isinf(calibration.straight) and scores.present.all():
            floor = LEAST_FLOOR
    return shares * (1 - floor) + floor / shares.width


def _log_scale(calibration: Calibration, scores: Scores) -> Value:
    values, present = scores
    if calibration.votes:
        return log(values + VOTE_FLOOR)
    behind = fold("max", values) - values
    if not present.all():
        places = np.where(present, present.cumsum() - 1, behind.width)
        behind = join([behind, constant(3 * TAIL)])[places]
    if math.isinf(calibration.straight):
        return behind * -1
    near = apply("min", behind, calibration.straight)
    return log((behind - near) * (1 / TAIL) + 1) * -TAIL - near


def _decided(decision: Decision, probabilities: Value) -> Value:
    if decision.threshold is None and decision.costs is not None:
        return _first_largest(probabilities @ -decision.costs)
    if probabilities.width != 2:
        return _first_largest(probabilities)
    positive = 1 if decision.positive is None else decision.positive
    threshold = 0.5 if decision.threshold is None else decision.threshold
    return where(probabilities[positive] > threshold, positive, 1 - positive)


def _first_largest(values: Value) -> Value:
    places = np.arange(values.width)
    return fold("min", where(fold("max", values) <= values, places, places[-1]))
