"""How far apart the levels of a column are in one measure."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from outsample.inference.estimates import Estimate
from outsample.inference.spread import LEVEL


@dataclass(frozen=True)
class Gap:
    """The highest level's figure less the lowest's."""

    estimate: Estimate
    highest: str
    lowest: str
    # The pair, higher first, that is most surely apart; a small level may be extreme by luck.
    beyond_chance: tuple[str, str] | None

    def to_json(self) -> dict[str, Any]:
        pair = self.beyond_chance and list(self.beyond_chance)
        levels = {"highest": self.highest, "lowest": self.lowest, "beyond_chance": pair}
        return {**self.estimate.to_json(), **levels}


def widest_gap(levels: Mapping[str, Estimate], widest: float = math.inf) -> Gap | None:
    """Among the levels that have an interval, if two do. None can be wider than `widest`.

    Each pair's limits come from the two levels' own, as in Newcombe's interval for a difference,
    with Bonferroni's correction. They then hold all at once, so their maxima hold the widest gap.
    """
    names = [name for name, estimate in levels.items() if estimate.low is not None]
    if len(names) < 2:
        return None
    values, lows, highs = np.array([astuple(levels[name])[:3] for name in names]).T
    tail, quantile = (1 - LEVEL) / 2, NormalDist().inv_cdf
    widening = quantile(tail / (len(names) * (len(names) - 1) / 2)) / quantile(tail)
    below, above = widening * (values - lows), widening * (highs - values)
    differences, others = values[:, None] - values, ~np.eye(len(names), dtype=bool)
    least = np.where(others, differences - np.hypot(below[:, None], above), -np.inf)
    most = np.where(others, differences + np.hypot(above[:, None], below), -np.inf)
    lowest, *_, highest = np.argsort(values, kind="stable")
    higher, lower = np.unravel_index(least.argmax(), least.shape)
    low, high = max(-widest, float(least.max())), min(widest, float(most.max()))
    return Gap(
        Estimate(float(differences[highest, lowest]), low, high),
        names[highest],
        names[lowest],
        (names[higher], names[lower]) if low > 0 else None,
    )
