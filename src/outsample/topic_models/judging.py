"""The evidence for each method and k, from two halves of the documents that are fitted apart."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.codes import random_blocks
from outsample.data.grams import Counts
from outsample.engine.threads import Map
from outsample.topic_models.lda import LDA, fit_lda
from outsample.topic_models.model import shares_of
from outsample.topic_models.nmf import NMF, Factoriser
from outsample.topic_models.result import NO_TOPICS, Candidate
from outsample.topic_models.vocabulary import Vocabulary, with_values

METHODS = ("nmf", "lda")
BACKGROUND = 0.3  # the share of any document's words that is taken to belong to no topic


class Half:
    """Some documents to learn from, and the others with about half of their words hidden."""

    def __init__(self, counts: Counts, train: Array, most: int, seed: int) -> None:
        self.train = train
        self.vocabulary = Vocabulary.of(Counts(counts.terms, counts.matrix[train]))
        known = self.vocabulary.counts(counts)
        self.everything = self.vocabulary.weighted(known)
        self.counts, self.weighted = known[train], self.everything[train]
        self.factoriser = Factoriser(self.weighted, most, seed)
        # All of a word's uses are hidden together, or its repeats would pass for a topic.
        held = known[~train]
        hidden = np.random.default_rng(seed).random(held.nnz) < 0.5
        self.shown = self.vocabulary.weighted(_only(held, ~hidden))
        self.hidden = _only(held, hidden)

    def fits(self, k: int) -> Iterator[NMF | LDA]:
        """One for each of the `METHODS`."""
        yield (factors := self.factoriser.fit(k))
        yield fit_lda(self.weighted, factors)

    def judge(self, fitted: NMF | LDA) -> tuple[Array, Array]:
        """Every document's shares, and each held-out one's gain in log likelihood over one topic.

        Both methods are read alike: a topic's words are those of the training documents, weighted
        by their shares of it.
        """
        shares, totals = shares_of(fitted, self.everything), self.counts.sum(axis=0)
        overall = (totals / totals.sum())[:, None]
        chances = self.counts.T @ shares[self.train] + overall
        lifts = (chances / chances.sum(axis=0) / overall).astype(np.float32)
        guessed, hidden = shares_of(fitted, self.shown).astype(np.float32), self.hidden
        by_word = np.repeat(guessed, np.diff(hidden.indptr), axis=0)
        lift = np.einsum("ij,ij->i", by_word, lifts.take(hidden.indices, axis=0))
        gains = hidden.data * np.log(BACKGROUND + (1 - BACKGROUND) * lift)
        return shares, with_values(hidden, gains).sum(axis=1) * guessed.any(axis=1)


def sweep(counts: Counts, ks: Sequence[int], seed: int, each: Map) -> list[Candidate]:
    """The documents are distinct, and none is empty."""
    first = random_blocks(counts.matrix.shape[0], None, 2, seed) == 0
    sides = [first, ~first]
    if not all(len(Vocabulary.of(Counts(counts.terms, counts.matrix[s]))) for s in sides):
        return []
    halves = each(lambda train: Half(counts, train, max(ks), seed), sides)
    words = np.maximum(np.concatenate([half.hidden.sum(axis=1) for half in halves]), 1)

    def candidates(k: int) -> list[Candidate]:
        judged = [[half.judge(fitted) for fitted in half.fits(k)] for half in halves]
        found = []
        for method, (one, other) in zip(METHODS, zip(*judged, strict=True), strict=True):
            gains = np.concatenate([one[1], other[1]]).astype(np.float64) / words
            error = float(gains.std(ddof=1) / math.sqrt(len(gains)))
            found.append(
                Candidate(method, k, float(gains.mean()), error, stability(one[0], other[0]))
            )
        return found

    return [candidate for found in each(candidates, ks) for candidate in found]


def stability(first: Array, second: Array) -> float:
    """The correlation of two fits' shares, for the worst pair when their topics are matched."""
    from scipy.optimize import linear_sum_assignment

    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    sizes = np.outer(np.linalg.norm(first, axis=0), np.linalg.norm(second, axis=0))
    correlations = first.T @ second / np.maximum(sizes, 1e-12)
    return float(correlations[linear_sum_assignment(correlations, maximize=True)].min())


def choose(candidates: Sequence[Candidate], fixed: bool) -> Candidate:
    """Of those that are clear, the one that predicts held-out words best."""
    eligible = [each for each in candidates if each.clear] or (candidates if fixed else [])
    return max(eligible, key=lambda each: each.gain, default=NO_TOPICS)


def _only(matrix: Sparse, kept: Array) -> Sparse:
    part = with_values(matrix, matrix.data * kept).copy()
    part.eliminate_zeros()
    return part
