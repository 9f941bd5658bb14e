"""Conformal quantiles: how extreme a new row's score may be, by the scores of held-out rows."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any

import numpy as np

from outsample.arrays import Array, effective_size
from outsample.errors import InputError
from outsample.storage.layouts import require
from outsample.storage.values import storable

LEVEL = 0.95


@storable("conformal_scores")
@dataclass(frozen=True)
class Scores:
    """A score for each held-out row."""

    values: Annotated[Array, "finite rows"]
    weights: Annotated[Array, "positive rows"]
    effective_rows: float  # the independent rows of equal weight that they are worth

    def check(self) -> None:
        require(len(self.values) > 0 and 0 < self.effective_rows < math.inf, "a band has no rows")

    def lowest(self, rank: int) -> float:
        """The score that a new row falls below in at most `rank` of `effective_rows` + 1 cases."""
        order = np.argsort(self.values)
        reached = self.weights[order].cumsum()
        place = reached.searchsorted(reached[-1] * rank / (self.effective_rows + 1))
        return float(self.values[order[place]])


def misses_allowed(level: float, rows: float) -> int:
    """How many of the rows may lie outside. The new row counts as one more."""
    return min(math.floor((1 - level) * (rows + 1) + 1e-9), math.ceil(rows))


def effective_rows(values: Array, weights: Array, groups: Array | None) -> float:
    """Kish's effective sample size, lowered by the design effect of groups that score alike."""
    rows = effective_size(weights)
    if groups is None:
        return rows
    ordered = np.sort(values)
    places = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / len(values)
    effect = 1.0
    for trait in places, np.abs(places - 1):  # a group may lie to one side, or be widely spread
        centred = weights * (trait - np.average(trait, weights=weights))
        totals = np.bincount(groups, centred)
        effect = max(effect, float(totals @ totals / (centred @ centred or 1.0)))
    return max(rows / effect, 1.0)


def checked_level(level: Any) -> float:
    """The level, if it is one."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise InputError(
            f"the level cannot be {level!r}.", "Give a share between 0 and 1, such as 0.9 for 90%."
        )
    return float(level)
