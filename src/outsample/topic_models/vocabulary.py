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
SHORT = 12  # distinct words in the average document
_ENGLISH = (
    b"a an the and or but nor if as than so of in on at to for from by with about into over "
    b"is are was were be been am do does did has have had can could will would should "
    b"i me my we our you your he him his she her it its they them their this that these those "
    b"what which who how why when where there s t"
)
STOP_WORDS = frozenset(_ENGLISH.split())


@storable("topic_vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """A word that is in every document weighs next to nothing, so long ones need no stop list.

    Among short ones, such as titles, even "of" is rare enough to become a topic.
    """

    terms: Annotated[Array, "bytes count"]
    rarity: Annotated[Array, "positive count"]

    @classmethod
    def of(cls, counts: Counts) -> "Vocabulary":
        documents = np.count_nonzero(np.diff(counts.matrix.indptr))
        spread = np.bincount(counts.matrix.indices)
        kept = np.flatnonzero(spread >= FEWEST_DOCUMENTS)
        if counts.matrix.nnz <= SHORT * documents:
            kept = kept[np.array([term not in STOP_WORDS for term in counts.terms[kept]], bool)]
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
