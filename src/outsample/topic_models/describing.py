"""The words and sentences that tell most about each topic."""

from collections.abc import Iterator

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.documents import sentences_of
from outsample.data.grams import count_single_words
from outsample.topic_models.result import Topic
from outsample.topic_models.vocabulary import Vocabulary

WORDS, SENTENCES = 10, 3
DOCUMENTS_SEARCHED = 30  # for a topic's sentences
USUAL_WORDS = 10  # added to a sentence's length, so that a lone word does not win


def describe(
    texts: Array, vocabulary: Vocabulary, counts: Sparse, shares: Array
) -> Iterator[Topic]:
    weighted = vocabulary.weighted(counts)
    by_word = _telling(weighted.T @ shares)
    for share, telling in zip(shares.T, by_word.T, strict=True):
        best = np.argsort(-telling, kind="stable")[:WORDS]
        words = (term.decode(errors="ignore") for term in vocabulary.terms[best[telling[best] > 0]])
        typical = np.argsort(-share * (weighted @ telling > 0), kind="stable")[:DOCUMENTS_SEARCHED]
        sentences = _sentences(texts[typical], vocabulary, telling)
        yield Topic(tuple(words), sentences, float(share.mean()))


def _telling(amounts: Array) -> Array:
    """Words × topics: each word's part in how far the topic diverges from all the documents."""
    if amounts.shape[1] == 1:
        return amounts
    chances = (amounts + 1e-9) / (amounts + 1e-9).sum(axis=0)
    overall = amounts.sum(axis=1, keepdims=True) / amounts.sum()
    return np.asarray(chances * np.log(chances / overall))


def _sentences(texts: Array, vocabulary: Vocabulary, telling: Array) -> tuple[str, ...]:
    sentences = list(dict.fromkeys(each for text in texts for each in sentences_of(text)))
    counts = count_single_words(sentences)
    scores = vocabulary.counts(counts).sign() @ telling / (USUAL_WORDS + counts.matrix.sum(axis=1))
    best = np.argsort(-scores, kind="stable")[:SENTENCES]
    return tuple(sentences[place] for place in best if scores[place] > 0)
