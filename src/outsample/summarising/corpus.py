"""Documents as sentences. What is known of a sentence depends on its own document alone."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.codes import places_in_runs
from outsample.data.documents import sentences_of
from outsample.data.grams import count_single_words

REPEAT = 0.8  # a sentence with this cosine to a chosen one says the same again
DAMPING, ROUNDS = 0.85, 25  # of LexRank's random walk
LONG = 30  # words in a sentence; set on the two tables of benchmarks/texts.py


class Corpus:
    """Every array has a value for each sentence, in the order of the documents."""

    def __init__(self, texts: Iterable[str]) -> None:
        split = [sentences_of(text) for text in texts]
        self.documents = len(split)
        sentences = [sentence for each in split for sentence in each]
        counts = count_single_words(sentences)
        worded = np.flatnonzero(np.diff(counts.matrix.indptr))
        self.sentences = [sentences[place] for place in worded.tolist()]
        self.counts = counts._replace(matrix=counts.matrix[worded])
        self.document = np.repeat(np.arange(len(split)), [len(each) for each in split])[worded]
        self.place = places_in_runs(self.document)
        self.lengths: Array = self.counts.matrix.sum(axis=1)
        self.siblings = self.in_document(np.ones(len(worded)))  # itself included

    def in_document(self, values: Array) -> Array:
        """The total of the values over each sentence's document."""
        return np.bincount(self.document, values)[self.document]

    @cached_property
    def vectors(self) -> Sparse:
        """Each word's rarity among the document's own sentences, scaled to unit length.

        Each document has columns of its own, so one product serves them all, and none mix.
        """
        counts = self.counts.matrix
        row = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        keys = self.document[row] * counts.shape[1] + counts.indices
        _, columns, spread = np.unique(keys, return_inverse=True, return_counts=True)
        values = np.log((self.siblings[row] + 0.5) / spread[columns])
        values /= np.sqrt(np.bincount(row, values**2))[row]
        return type(counts)((values, columns, counts.indptr), (counts.shape[0], len(spread)))

    def likeness(self, weights: Array) -> Array:
        """The sum of a sentence's cosines with those of its document, each with its weight."""
        return np.asarray(self.vectors @ (self.vectors.T @ weights))

    @property
    def first(self) -> Array:
        return -self.place.astype(np.float64)

    @cached_property
    def centroid(self) -> Array:
        """The cosine with the mean of the document's sentences."""
        totals = self.likeness(np.ones(len(self.place)))
        return np.asarray(totals / np.sqrt(self.in_document(totals)))

    @cached_property
    def centrality(self) -> Array:
        """Continuous LexRank. The square matrix of cosines is never formed.

        A sentence has no link to itself, or a lone "Hello." would keep all of its rank.
        """
        ranks = np.ones(len(self.place))
        degrees = self.likeness(ranks) - 1
        outward = np.divide(1, degrees, np.zeros_like(degrees), where=degrees > 1e-9)
        for _ in range(ROUNDS):
            passed = ranks * outward
            ranks = 1 - DAMPING + DAMPING * (self.likeness(passed) - passed)
        return ranks

    @property
    def lexrank(self) -> Array:
        """Long sentences are like more others merely by their length, so that is discounted."""
        return np.asarray(self.centrality / np.maximum(self.lengths, LONG))

    def best(self, scores: Array, n: int) -> list[tuple[int, ...]]:
        """Each document's `n` best sentences that repeat no better one, in their own order."""
        waiting = np.lexsort((-scores.round(9), self.document))
        chosen = np.zeros(len(scores), bool)
        for _ in range(min(n, int(self.siblings.max(initial=0)))):
            latest = np.zeros(len(scores))
            latest[waiting[np.diff(self.document[waiting], prepend=-1) > 0]] = 1
            chosen |= latest > 0
            waiting = waiting[self.likeness(latest)[waiting] < REPEAT]
        places = np.flatnonzero(chosen).tolist()
        ends = np.bincount(self.document[chosen], minlength=self.documents).cumsum().tolist()
        return [tuple(places[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
