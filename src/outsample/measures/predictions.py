"""Predictions beside the truth: what every measure reads."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from outsample.arrays import Array, effective_size
from outsample.storage.layouts import require
from outsample.storage.values import storable

_BY_ROW = ("truth", "predicted", "scores", "weights", "groups", "folds", "queries")


@storable("predictions")
@dataclass(frozen=True, eq=False)
class Predictions:
    """One model's predictions for some rows. Every code is a whole number from 0."""

    truth: Annotated[Array, "target rows"]  # class codes, numbers, or relevance
    # Class codes, numbers, or scores to rank by.
    predicted: Annotated[Array | None, "target rows"] = None
    scores: Annotated[Array | None, "finite rows classes"] = None
    _: KW_ONLY
    classes: int = 0
    positive: int | None = None  # of two classes; the second unless given
    probabilities: bool = True  # whether the scores are probabilities
    # Sampling weights, whose scale does not matter.
    weights: Annotated[Array | None, "amount rows"] = None
    groups: Annotated[Array | None, "index rows"] = None  # codes of rows that depend on each other
    # Codes of the model behind each row; AUC compares within them.
    folds: Annotated[Array | None, "index rows"] = None
    queries: Annotated[Array | None, "index rows"] = None
    costs: Annotated[Array | None, "finite classes classes"] = None  # [true, predicted]
    declared_task: str | None = None  # otherwise the plainest that these arrays allow
    unplaced: int = 0  # of ordered classes, how many of the last have no place in the order

    def __len__(self) -> int:
        return len(self.truth)

    def check(self) -> None:
        if self.scores is not None and self.probabilities:
            require((self.scores >= 0) & (self.scores <= 1.001), "a probability is beyond 0 to 1")

    @property
    def task(self) -> str:
        plainest = "classify" if self.classes else "regress" if self.queries is None else "rank"
        return self.declared_task or plainest

    @property
    def positive_class(self) -> int:
        return 1 if self.positive is None else self.positive

    @property
    def answers(self) -> Array:
        """`predicted`, for a measure that cannot do without."""
        assert self.predicted is not None
        return self.predicted

    @property
    def class_scores(self) -> Array:
        """`scores`, for a measure that cannot do without."""
        assert self.scores is not None
        return self.scores

    @property
    def units(self) -> Array | None:
        """Codes of the independent units, or None where each row is one."""
        return self.queries if self.groups is None else self.groups

    @property
    def several_folds(self) -> bool:
        return self.folds is not None and bool(self.folds.min() < self.folds.max())

    @property
    def cells(self) -> Array:
        """Each row's place in the flattened confusion matrix."""
        cells: Array = np.multiply(self.truth, self.classes, dtype=np.intp)
        cells += self.answers
        return cells

    @cached_property
    def table(self) -> Array:
        """The confusion matrix, with true classes in rows."""
        counts = np.bincount(self.cells, self.weights, self.classes**2)
        return counts.reshape(self.classes, self.classes)

    @property
    def shares(self) -> Array | float:
        """Each row's part of the total weight."""
        return 1 / len(self) if self.weights is None else self.weights / self.weights.sum()

    @property
    def row_shares(self) -> Array:
        """`shares` as an array, even where they are all alike."""
        return np.broadcast_to(self.shares, len(self))

    def mean(self, values: Array) -> float:
        """The weighted mean of one value for each row."""
        if self.weights is None:
            return float(values.sum(dtype=np.float64)) / len(values)
        return float(values @ self.shares)

    def by_unit(self, values: Array) -> Array:
        """The sum of the values within each independent unit."""
        return values if self.units is None else np.bincount(self.units, values)

    def effective_size(self, among: Array | None = None, *, grouped: bool = False) -> float:
        """How many equally weighted rows, or units, these rows are worth (Kish)."""
        if self.weights is None and (self.units is None or not grouped):
            return len(self) if among is None else int(np.count_nonzero(among))
        shares = self.row_shares if among is None else self.shares * among
        if grouped:
            shares = self.by_unit(shares)
        return effective_size(shares)

    @cached_property
    def effective_units(self) -> float:
        return self.effective_size(grouped=True)

    def take(self, rows: Array) -> "Predictions":
        """These rows, in this order."""
        columns = {name: getattr(self, name) for name in _BY_ROW}
        return replace(self, **{name: c[rows] for name, c in columns.items() if c is not None})

    def against_rest(self, code: int) -> "Predictions":
        """Two classes: this one, as the positive, and all the others together."""
        score = None if self.scores is None else self.scores[:, code]
        return replace(
            self,
            truth=(self.truth == code).view(np.int8),
            predicted=None if self.predicted is None else (self.predicted == code).view(np.int8),
            scores=None if score is None else both_classes(score, 1),
            classes=2,
            positive=1,
            costs=None,
            declared_task=None,
        )


def both_classes(score: Array, positive: int) -> Array:
    """Rows × 2 scores from those of the positive class."""
    return np.stack((1 - score, score) if positive else (score, 1 - score)).T
