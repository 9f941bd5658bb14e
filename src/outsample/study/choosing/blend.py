"""A weighted average of finalists, grown greedily on their out-of-fold predictions."""

from collections.abc import Mapping

import numpy as np

from outsample.arrays import Array
from outsample.measures.losses import LOG_LOSS
from outsample.measures.predictions import Predictions

MOST_MEMBERS = 6  # each is refitted, stored and run at prediction
STEPS = 30
CAUTION = 30.0  # the log-likelihood that it costs to put all the weight on one ordinary learner


def blend_weights(
    outputs: Mapping[str, Array],
    truth: Predictions,
    promise: Mapping[str, float],
    copies: float = 1.0,
) -> dict[str, float]:
    """Add, again and again, whichever finalist most lowers log loss or squared error.

    A few rows cannot say who is best, so each weight costs CAUTION × weight² / `promise`, which
    spreads it. Repeats give `copies` predictions of each row, and those count as one.
    """
    names = list(outputs)
    rows = np.arange(len(truth.truth))
    # A row's log loss depends on its true class's probability alone, and that averages too.
    columns = np.array(
        [
            o[rows, truth.truth] if truth.classes else o[:, 0] - truth.truth
            for o in outputs.values()
        ],
        dtype=float,
    )
    weights = np.ones(len(rows)) if truth.weights is None else truth.weights / truth.weights.mean()
    # Under normal errors, a unit of log-likelihood is twice the variance in squared error.
    unit = 1.0 if truth.classes else 2 * (columns**2 @ weights).min() / len(rows)
    prices = CAUTION * copies * unit / np.array([promise[name] for name in names])
    counts = np.zeros(len(names))
    total = np.zeros(len(rows))
    best, least = counts, np.inf
    for size in range(1, STEPS + 1):
        full = np.count_nonzero(counts) == MOST_MEMBERS
        allowed = np.flatnonzero(counts) if full else np.arange(len(names))
        averages = (total + columns[allowed]) / size
        losses = (-np.log(averages) if truth.classes else averages**2) @ weights
        losses += ((counts + np.eye(len(names))[allowed]) / size) ** 2 @ prices
        added = allowed[losses.argmin()]
        counts[added] += 1
        total += columns[added]
        if losses.min() < least * (1 - 1e-9):
            best, least = counts / size, losses.min()
    return {names[at]: float(best[at]) for at in np.argsort(-best, kind="stable") if best[at]}


def likelihood_gain(better: Predictions, worse: Predictions) -> float:
    """The difference in log-likelihood; for numbers, under normal errors."""
    if better.classes:
        return len(better) * (LOG_LOSS.value(worse) - LOG_LOSS.value(better))
    after, before = (each.mean((each.answers - each.truth) ** 2) for each in (better, worse))
    return len(better) * (1 - after / before) / 2 if before else 0.0
