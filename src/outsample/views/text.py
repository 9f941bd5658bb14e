"""Text as TF-IDF of words and of runs of characters."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.codes import commonest
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet

FEWEST_ROWS = 2  # that a term must appear in
MOST_TERMS = 50_000  # of each unit in each column; the commonest are kept
ROW_LENGTH = 4.0  # as long as 16 standardised columns, so that the same penalties suit both


@storable("vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """The terms of one text column in one unit, and their inverse document frequencies."""

    column: int
    unit: str
    terms: Annotated[Array, "bytes count"]
    rarity: Annotated[Array, "positive count"]

    def apply(self, features: Features) -> Sparse:
        """1 + log(count), times rarity, with each row scaled to the same length."""
        matrix = features.grams[self.column].counts_of(self.unit, self.terms)
        values = (1 + np.log(matrix.data, dtype=float)) * self.rarity[matrix.indices]
        matrix.data = np.square(values)
        lengths = np.sqrt(matrix @ np.ones(len(self.terms))) / ROW_LENGTH
        matrix.data = values / np.repeat(lengths, np.diff(matrix.indptr))
        return matrix

    def column_names(self, names: Names) -> list[str]:
        verb = "says" if self.unit == "words" else "contains"
        terms = (term.decode(errors="ignore") for term in self.terms.tolist())
        return [f'{names.texts[self.column]} {verb} "{term}"' for term in terms]


def vocabularies(train: TrainingSet) -> tuple[Vocabulary, ...]:
    """Learn the words of each text column and, unless it is very long, its characters."""
    return tuple(
        _vocabulary(train, column, unit)
        for column, grams in enumerate(train.features.grams)
        for unit in grams.units
    )


def _vocabulary(train: TrainingSet, column: int, unit: str) -> Vocabulary:
    train.checkpoint()
    terms, counts = train.features.grams[column].counts(unit)
    rows_with = np.bincount(counts.indices)
    kept = np.flatnonzero(rows_with >= FEWEST_ROWS)
    if len(kept) > MOST_TERMS:
        kept = kept[commonest(rows_with[kept], MOST_TERMS)]
    rarity = 1 + np.log((1 + len(train)) / (1 + rows_with[kept]))
    return Vocabulary(column, unit, terms[kept], rarity)
