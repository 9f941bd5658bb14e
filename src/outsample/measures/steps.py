"""Two classes' rows in order of score, with ties merged: the steps of a ROC curve."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array


@dataclass(frozen=True)
class Steps:
    """One entry for each distinct score, from the highest down."""

    scores: Array
    negatives: Array  # the weight of negative rows with that score
    positives: Array
    order: Array  # the rows, from the highest score down
    slots: Array  # for each of those, twice its step, plus 1 if it is positive
    weights: Array | None

    @classmethod
    def of(cls, positive: Array, scores: Array, weights: Array | None = None) -> "Steps":
        scores = np.ascontiguousarray(scores)
        order = _descending(scores)
        ordered = scores.take(order)
        first = np.ones(len(order), bool)
        np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
        slots = first.cumsum()
        count = int(slots[-1])
        slots *= 2
        slots += positive.take(order)
        slots -= 2
        totals = np.bincount(slots, None if weights is None else weights.take(order), 2 * count)
        negatives, positives = totals.reshape(count, 2).T.astype(np.float64, order="C")
        distinct = ordered if count == len(order) else ordered[first]
        return cls(distinct, negatives, positives, order, slots, weights)

    def to_rows(self, of_negative: Array, of_positive: Array) -> Array:
        """Each row's weight times the value for its step and class."""
        values = np.empty(len(self.order))
        values[self.order] = np.stack((of_negative, of_positive), axis=1).take(self.slots)
        return values if self.weights is None else values * self.weights


def _descending(scores: Array) -> Array:
    if scores.dtype != np.float32 or len(scores) < 2000:
        return np.argsort(-scores)
    # A float32 and its row fit in one integer, and sorting those is several times faster.
    bits = scores.view(np.int32)
    keys = (~(bits ^ ((bits >> 31) & 0x7FFFFFFF))).astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys
