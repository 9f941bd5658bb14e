"""Prediction sets: the classes that are not too unlikely, by a conformal threshold."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.model.conformal import Scores, effective_rows, misses_allowed
from outsample.storage.values import storable


@storable("prediction_sets")
@dataclass(frozen=True)
class Sets:
    """A set always holds the predicted class. Of ordered classes, it skips none."""

    scores: Scores  # how plausible each held-out row's true class was
    ordered: bool

    @classmethod
    def of(
        cls,
        probabilities: Array,
        answers: Array,
        truth: Array,
        weights: Array,
        groups: Array | None,
        ordered: bool,
    ) -> "Sets":
        scores = _plausibility(probabilities, answers, ordered)[np.arange(len(truth)), truth]
        return cls(Scores(scores, weights, effective_rows(scores, weights, groups)), ordered)

    def members(self, probabilities: Array, answers: Array, level: float) -> Array:
        """Rows × classes, true for those in the set. Too few rows for the level rule out none."""
        misses = misses_allowed(level, self.scores.effective_rows)
        least = self.scores.lowest(misses) if misses else 0.0
        # Held-out probabilities were float32, and a tree's leaf must still tie with itself.
        return _plausibility(probabilities, answers, self.ordered) >= least * (1 - 1e-6)


def listed(members: Array, labels: Array) -> list[list[object]]:
    """Each row's labels, in the order of the classes."""
    names = labels[np.nonzero(members)[1]].tolist()
    ends = members.sum(axis=1).cumsum().tolist()
    return [names[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _plausibility(probabilities: Array, answers: Array, ordered: bool) -> Array:
    """A class's probability. One between two likelier ones is raised to the lesser of them."""
    raised = probabilities.astype(float)
    raised[np.arange(len(raised)), answers] = 1.0
    if not ordered:
        return raised
    from_above = np.maximum.accumulate(raised[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(np.minimum(np.maximum.accumulate(raised, axis=1), from_above))
