"""Made-up tables with text or a sparse block."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from outsample.data.features import Features, Names

FILLER = "the a café naïve of to it's 42 £5 and very quite was film book 東京 plot".split()  # noqa: SIM905
TELLING = [["dull", "Awful", "not good"], ["superb", "GREAT!", "not bad"]]


def text_only(texts):
    size = len(texts)
    blocks = np.empty((size, 0)), np.empty((size, 0), np.int32)
    return Features(Names(texts=("review",)), *blocks, (np.array(texts, object),))


def reviews(size=200, seed=0):
    """A text column in which one phrase gives the class away."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, size)
    texts = [
        " ".join([*rng.choice(FILLER, rng.integers(1, 9)), rng.choice(TELLING[label])])
        for label in y
    ]
    return text_only(texts), y


def word_counts(size=200, seed=0):
    """A sparse block of counts, whose first ten columns go with the class."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, size)
    counts = rng.poisson(0.05 + np.outer(y, np.arange(120) < 10))
    empty = Features.from_numbers(np.empty((size, 0)))
    return replace(empty, sparse=csr_array(counts.astype(float))), y
