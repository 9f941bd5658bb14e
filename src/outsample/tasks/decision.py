"""From calibrated probabilities to a predicted class."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.measures.thresholds import decide
from outsample.storage.values import storable


@storable("decision")
@dataclass(frozen=True)
class Decision:
    """The positive class above a threshold; else the cheapest class; else the likeliest."""

    positive: int | None = None
    threshold: float | None = None
    costs: Annotated[Array | None, "finite classes classes"] = None
    nearest: float | None = None  # what the threshold gave, where a goal was out of its reach

    def apply(self, probabilities: Array) -> Array:
        """A class code for each row."""
        return decide(probabilities, self.positive, self.threshold, self.costs)


def cheapest(costs: Array, positive: int | None) -> Decision:
    """The Bayes rule for these costs. With two classes it is a threshold, if it is any."""
    if positive is not None:
        false_alarm = costs[1 - positive, positive] - costs[1 - positive, 1 - positive]
        miss = costs[positive, 1 - positive] - costs[positive, positive]
        if min(false_alarm, miss) >= 0 and false_alarm + miss > 0:
            return Decision(positive, float(false_alarm / (false_alarm + miss)))
    return Decision(costs=costs)


def favouring_rare_classes(shares: Array, strength: float) -> Decision:
    """Missing a class costs its share to the power -strength: 1 treats all classes as equal."""
    return Decision(costs=(1 - np.eye(len(shares))) * shares[:, None] ** -strength)
