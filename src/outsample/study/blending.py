"""A weighted average of learners, grown greedily on their out-of-fold predictions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.model.ensemble import Ensemble
from outsample.tasks import task_of
from outsample.tasks.decision import Decision
from outsample.tasks.objective import Objective

MOST_MEMBERS = 6  # each is refitted, stored and run at prediction
STEPS = 30
LEAST_WORTH = 0.5  # in log-likelihood, for a member to stay
CAUTION = 20.0  # the log-likelihood that it costs to put all the weight on one ordinary learner


def blend(
    outputs: Mapping[str, Array],
    truth: Predictions,
    objective: Objective,
    priors: Mapping[str, float],
    copies: float,
) -> Ensemble:
    """The average, calibrated once more and with its own decision."""
    mixed = Ensemble(blend_weights(outputs, truth, priors, copies), Decision())
    if len(mixed.weights) > 1:
        calibration = objective.task.calibrate_average(mixed.combine(outputs), truth)
        mixed = replace(mixed, calibration=calibration)
    return replace(mixed, decision=objective.decision(mixed.combine(outputs), truth))


def blend_weights(
    outputs: Mapping[str, Array],
    truth: Predictions,
    priors: Mapping[str, float],
    copies: float = 1.0,
) -> dict[str, float]:
    """Add, again and again, whichever learner most lowers log loss or squared error.

    A few rows cannot say who is best, so each weight costs CAUTION × weight² / `priors`, which
    spreads it. Repeats give `copies` predictions of each row, and those count as one.
    """
    names = list(outputs)
    task = task_of(truth)
    columns = np.array([task.blend_terms(each, truth) for each in outputs.values()], dtype=float)
    weights = np.ones(len(truth)) if truth.weights is None else truth.weights / truth.weights.mean()
    unit = task.loss_per_log_likelihood((task.blend_loss(columns) @ weights).min() / len(truth))
    prices = CAUTION * copies * unit / np.array([priors[name] for name in names])
    counts = np.zeros(len(names))
    total = np.zeros(len(truth))
    best, least = counts, np.inf
    for size in range(1, STEPS + 1):
        full = np.count_nonzero(counts) == MOST_MEMBERS
        allowed = np.flatnonzero(counts) if full else np.arange(len(names))
        averages = (total + columns[allowed]) / size
        losses = task.blend_loss(averages) @ weights
        losses += ((counts + np.eye(len(names))[allowed]) / size) ** 2 @ prices
        added = allowed[losses.argmin()]
        counts[added] += 1
        total += columns[added]
        if losses.min() < least * (1 - 1e-9):
            best, least = counts / size, losses.min()

    def penalised(shares: Array) -> float:
        return float(task.blend_loss(shares @ columns) @ weights + shares**2 @ prices)

    best = _pruned(best, penalised, LEAST_WORTH * copies * unit)
    return {names[at]: float(best[at]) for at in np.argsort(-best, kind="stable") if best[at]}


def _pruned(shares: Array, loss: Callable[[Array], float], worth: float) -> Array:
    """Without the members that the others can do without, since each one slows `predict`."""
    while np.count_nonzero(shares) > 1:
        without = min(_with_one_fewer(shares), key=loss)
        if loss(without) > loss(shares) + worth:
            break
        shares = without
    return shares


def _with_one_fewer(shares: Array) -> Iterator[Array]:
    """A member's share goes to all the others, or to one that may be its twin."""
    for dropped in np.flatnonzero(shares):
        rest = np.where(np.arange(len(shares)) == dropped, 0.0, shares)
        yield rest / rest.sum()
        yield from rest + shares[dropped] * np.eye(len(shares))[rest > 0]


def likelihood_gain(outputs: Sequence[Array], truth: Predictions) -> float:
    """How much likelier the truth is under the first of two models, in log-likelihood."""
    task = task_of(truth)
    terms = (task.blend_terms(each, truth).astype(float) for each in outputs)
    after, before = (truth.mean(task.blend_loss(each)) for each in terms)
    return len(truth) * (before - after) / (task.loss_per_log_likelihood(before) or 1)
