"""Two quick routes for the AUC of two classes: the value alone, and its bootstrap."""

import math

import numpy as np

from outsample.arrays import Array
from outsample.kernels.pairs import ordered_pairs, split_scores
from outsample.measures.steps import Steps

_DRAWS_AT_ONCE = 50_000  # few enough to stay in the processor's cache


def plain_auc(positive: Array, scores: Array) -> float:
    """The AUC of equally weighted rows. NaN if there is one class, or a score is NaN."""
    split = np.empty(len(scores))
    count = split_scores(_writable(positive, np.bool_), _writable(scores, np.float64), split)
    positives, negatives = split[:count], split[count:]
    positives.sort()
    negatives.sort()
    if count in (0, len(split)) or math.isnan(positives[-1]) or math.isnan(negatives[-1]):
        return math.nan
    return ordered_pairs(positives, negatives) / (count * len(negatives))


def _writable(values: Array, dtype: type) -> Array:
    """The one form that the kernels are compiled for. `np.require` is slow for short arrays."""
    return values if values.flags.carray and values.dtype == dtype else values.astype(dtype, "C")


def resampled_aucs(steps: Steps, resamples: int, random: np.random.Generator) -> Array:
    """The AUC of each bootstrap sample that has both classes.

    The rows are sorted once. Neighbours of one class cannot change each other's pairs, so they
    merge into a run, and a sample is only a count for each run.
    """
    has_positives, has_negatives = steps.positives > 0, steps.negatives > 0
    mixed = has_positives == has_negatives
    starts = (has_positives[1:] != has_positives[:-1]) | mixed[1:] | mixed[:-1]
    run = np.r_[0, starts.cumsum()]
    rows, runs = len(steps.order), int(run[-1]) + 1
    slots = run[steps.slots >> 1] + runs * (steps.slots & 1)
    weights = None if steps.weights is None else steps.weights[steps.order]
    batch, areas = 1 + _DRAWS_AT_ONCE // rows, []
    for done in range(0, resamples, batch):
        size = min(batch, resamples - done)
        drawn = random.integers(rows, size=(size, rows))
        places = slots.take(drawn)
        places += 2 * runs * np.arange(size)[:, None]
        heavy = None if weights is None else weights.take(drawn).ravel()
        counts = np.bincount(places.ravel(), heavy, size * 2 * runs).reshape(size, 2, runs)
        negatives, positives = counts[:, 0], counts[:, 1]
        above = positives.cumsum(axis=1)
        pairs = above[:, -1] * negatives.sum(axis=1)
        twice = np.einsum("ij,ij->i", negatives, 2 * above - positives)
        areas.append(twice[pairs > 0] / (2 * pairs[pairs > 0]))
    return np.concatenate(areas)
