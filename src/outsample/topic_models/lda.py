"""Latent Dirichlet allocation by batch variational Bayes, with words weighted by their rarity."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.storage.values import storable
from outsample.topic_models.nmf import NMF

PASSES = 10
STEPS_IN_A_PASS = 5  # few are enough, as each pass goes on from the last one's mixtures
STEPS_TO_PLACE = 20


@storable("lda_topics")
@dataclass(frozen=True)
class LDA:
    """Both priors are 1 / k."""

    words: Annotated[Array, "positive topics count"]  # each topic's Dirichlet

    def amounts(self, weighted: Sparse) -> Array:
        """Documents × topics: the expected weight of the words that each topic gave."""
        mixtures = np.ones((weighted.shape[0], len(self.words)))
        self.expected_counts(weighted, mixtures, STEPS_TO_PLACE)
        return np.asarray(np.maximum(mixtures - 1 / len(self.words), 0))

    def expected_counts(self, weighted: Sparse, mixtures: Array, steps: int) -> Array:
        """Topics × words. The documents' `mixtures` are updated in place."""
        from scipy.special import digamma

        from outsample.kernels.dirichlet import expect

        k = len(self.words)
        logs = digamma(self.words) - digamma(self.words.sum(axis=1, keepdims=True))
        # A factor common to all topics cancels, and without it float32 cannot underflow.
        topics = np.ascontiguousarray(np.exp(np.maximum(logs - logs.max(axis=0), -30)).T, "f")
        totals = np.zeros_like(topics)
        block = np.empty((k + 2, max(k, np.diff(weighted.indptr).max(initial=0))), np.float32)
        starts, words = weighted.indptr.astype(np.int64), weighted.indices.astype(np.uint32)
        expect(starts, words, weighted.data, topics, 1 / k, steps, mixtures, totals, block)
        return np.asarray((totals * topics).T)


def fit_lda(weighted: Sparse, start: NMF) -> LDA:
    """Starting from NMF's topics, it needs few passes and no random restarts."""
    k = len(start.words)
    even = weighted.sum(axis=0) / k
    fitted = LDA(1 / k + (even + start.words * even.sum()) / 2)
    mixtures = np.ones((weighted.shape[0], k))
    for _ in range(PASSES):
        fitted = LDA(1 / k + fitted.expected_counts(weighted, mixtures, STEPS_IN_A_PASS))
    return fitted
