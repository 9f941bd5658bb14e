"""How often the 95% prediction intervals or sets hold the truth, and how large they are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.model.conformal import LEVEL
from outsample.storage.values import storable

PARTS = "Lowest fifth", "Second fifth", "Middle fifth", "Fourth fifth", "Highest fifth"
FEWEST_ROWS = 100  # to tell fifths apart


@storable("coverage_part")
@dataclass(frozen=True)
class Part:
    name: str
    rows: int
    covered: float
    size: float  # the mean width of an interval, or number of classes in a set


@storable("coverage")
@dataclass(frozen=True)
class Coverage:
    overall: Part
    parts: tuple[Part, ...]  # by fifth of the predictions, or by true class
    level: float = LEVEL

    @classmethod
    def of_intervals(cls, limits: Array, rows: Predictions) -> "Coverage":
        low, high = limits.T
        fifths = np.array_split(np.argsort(rows.answers, kind="stable"), len(PARTS))
        parts = zip(PARTS, fifths, strict=True) if len(rows) >= FEWEST_ROWS else ()
        return cls._of((low <= rows.truth) & (rows.truth <= high), high - low, rows, parts)

    @classmethod
    def of_sets(cls, members: Array, rows: Predictions, labels: Sequence[str]) -> "Coverage":
        """A class that training never saw is in no set."""
        padded = np.pad(members, ((0, 0), (0, len(labels) - members.shape[1])))
        parts = ((label, np.flatnonzero(rows.truth == at)) for at, label in enumerate(labels))
        return cls._of(padded[np.arange(len(rows)), rows.truth], members.sum(axis=1), rows, parts)

    @classmethod
    def _of(
        cls, covered: Array, sizes: Array, rows: Predictions, parts: Iterable[tuple[str, Array]]
    ) -> "Coverage":
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights

        def part(name: str, at: Array) -> Part:
            means = np.average([covered[at], sizes[at]], axis=1, weights=weights[at])
            return Part(name, len(at), *means.tolist())

        filled = tuple(part(name, at) for name, at in parts if weights[at].any())
        return cls(part("All rows", np.arange(len(rows))), filled)

    def to_json(self) -> dict[str, Any]:
        overall = {name: value for name, value in vars(self.overall).items() if name != "name"}
        return {"level": self.level, **overall, "parts": [dict(vars(p)) for p in self.parts]}
