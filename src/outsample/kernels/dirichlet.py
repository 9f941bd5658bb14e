"""The E step of latent Dirichlet allocation, by variational Bayes."""

import math

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, reordering, step


@reordering
@kernel
def expect(
    starts: Array,
    words: Array,
    counts: Array,
    topics: Array,
    prior: float,
    steps: int,
    mixtures: Array,
    totals: Array,
    block: Array,
) -> None:
    """Improve each document's Dirichlet in `mixtures`, and add to `totals` (words × topics).

    `topics` is exp E[log p(word | topic)], and `totals` times it is the expected counts. A
    document's words are copied into `block`, topics × words, so that the inner loops vectorise.
    Its last two rows are scratch.
    """
    k = topics.shape[1]
    ratios, weights = block[k], block[k + 1]
    for document in range(len(mixtures)):
        start, length = starts[document], starts[document + 1] - starts[document]
        own, times = words[start : start + length], counts[start : start + length]
        for at in range(length):
            chances = topics[own[at]]
            for topic in range(k):
                block[topic, at] = chances[topic]
        for _ in range(steps):
            _update(mixtures[document], block, times, prior)
        for at in range(length):
            ratio, into = ratios[at], totals[own[at]]
            for topic in range(k):
                into[topic] += ratio * weights[topic]


@reordering
@step
def _update(mixture: Array, block: Array, times: Array, prior: float) -> None:
    """Deal one document's words among the topics, in proportion to weight × chance."""
    k, length = len(mixture), len(times)
    ratios, weights = block[k], block[k + 1]
    for at in range(length):
        ratios[at] = 1e-30
    for topic in range(k):
        weights[topic] = math.exp(_digamma(mixture[topic]))
        weight, row = weights[topic], block[topic]
        for at in range(length):
            ratios[at] += weight * row[at]
    for at in range(length):
        ratios[at] = times[at] / ratios[at]
    for topic in range(k):
        total, row = np.float32(0), block[topic]
        for at in range(length):
            total += ratios[at] * row[at]
        mixture[topic] = prior + weights[topic] * total


@step
def _digamma(x: float) -> float:
    """Three steps of the recurrence, then the asymptotic series: right to six decimals."""
    shifted = x + 3.0
    inverse = 1 / (shifted * shifted)
    series = inverse * (1 / 12 - inverse * (1 / 120 - inverse / 252))
    return math.log(shifted) - 0.5 / shifted - series - 1 / x - 1 / (x + 1) - 1 / (x + 2)
