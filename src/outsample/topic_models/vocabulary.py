"""The words that topics are made of, learned from training documents."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.codes import commonest, positions
from outsample.data.grams import Counts
from outsample.storage.values import storable

FEWEST_DOCUMENTS = 2  # that a word must appear in
MOST_WORDS = 5_000  # the commonest are kept


@storable("topic_vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """A word that is in every document weighs next to nothing, so no stop list is needed."""

    terms: Annotated[Array, "bytes count"]
    rarity: Annotated[Array, "positive count"]

    @classmethod
    def of(cls, counts: Counts) -> "Vocabulary":
        documents = np.count_nonzero(np.diff(counts.matrix.indptr))
        spread = np.bincount(counts.matrix.indices)
        kept = np.flatnonzero(spread >= FEWEST_DOCUMENTS)
        kept = kept[commonest(spread[kept], MOST_WORDS)]
        terms = np.array(counts.terms[kept].tolist(), bytes)
        return cls(terms, np.log((1 + documents) / spread[kept]).astype(np.float32))

    def __len__(self) -> int:
        return len(self.terms)

    def counts(self, counts: Counts) -> Sparse:
        """Documents × these words."""
        return counts.matrix[:, positions(self.terms, counts.terms)]

    def weighted(self, counts: Sparse) -> Sparse:
        """TF-IDF: 1 + log(count), times rarity."""
        return with_values(counts, (1 + np.log(counts.data)) * self.rarity[counts.indices])


def with_values(matrix: Sparse, values: Array) -> Sparse:
    """Other values in the same cells."""
    return type(matrix)((values, matrix.indices, matrix.indptr), shape=matrix.shape)
