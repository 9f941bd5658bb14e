"""Non-negative matrix factorisation of TF-IDF, by hierarchical alternating least squares."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.storage.values import storable
from outsample.topic_models.vocabulary import with_values

MOST_ROUNDS = 200
TOLERANCE = 1e-5  # the least gain of a round, as a share of the squares explained
SWEEPS_TO_PLACE = 30  # fixed, so that a document's shares do not depend on other documents
TINY = np.float32(1e-12)


@storable("nmf_topics")
@dataclass(frozen=True)
class NMF:
    words: Annotated[Array, "amount topics count"]  # each topic's weights sum to 1

    def amounts(self, weighted: Sparse) -> Array:
        """Documents × topics, by non-negative least squares."""
        gram, cross = self.words @ self.words.T, (unit_rows(weighted) @ self.words.T).T.copy()
        amounts = np.zeros_like(cross)
        for _ in range(SWEEPS_TO_PLACE):
            _sweep(amounts, gram, cross)
        return np.asarray(amounts.T)


class Factoriser:
    """One singular value decomposition gives the start for every k (NNDSVD)."""

    def __init__(self, weighted: Sparse, most: int, seed: int) -> None:
        self.matrix = unit_rows(weighted)
        self.left, self.right = _singular_vectors(self.matrix, most, np.random.default_rng(seed))

    def fit(self, k: int) -> NMF:
        amounts, words = _positive_parts(self.left[:k], self.right[:k])
        transposed, explained = self.matrix.T, 0.0
        for _ in range(MOST_ROUNDS):
            _sweep(amounts, words @ words.T, (self.matrix @ words.T).T.copy())
            gram, cross = amounts @ amounts.T, (transposed @ amounts.T).T.copy()
            _sweep(words, gram, cross)
            before = explained
            explained = float(2 * np.vdot(cross, words) - np.vdot(gram, words @ words.T))
            if explained - before <= TOLERANCE * explained:
                break
        return NMF(words / (words.sum(axis=1, keepdims=True) + TINY))


def unit_rows(matrix: Sparse) -> Sparse:
    lengths = np.sqrt(with_values(matrix, np.square(matrix.data)).sum(axis=1))
    return with_values(matrix, matrix.data / np.repeat(lengths, np.diff(matrix.indptr)))


def _sweep(factor: Array, gram: Array, cross: Array) -> None:
    """Each row in turn takes its best values, given the other rows."""
    for topic, row in enumerate(factor):
        row += (cross[topic] - gram[topic] @ factor) / (gram[topic, topic] + TINY)
        np.maximum(row, 0, out=row)


def _singular_vectors(matrix: Sparse, most: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """By randomised power iteration. Each side carries the root of the singular value."""
    basis = matrix @ rng.standard_normal((matrix.shape[1], most + 10), np.float32)
    for _ in range(5):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    left, values, right = np.linalg.svd((matrix.T @ basis).T, full_matrices=False)
    roots, absent = np.sqrt(values)[:, None], ((0, max(most - len(values), 0)), (0, 0))
    return np.pad(roots * (basis @ left).T, absent), np.pad(roots * right, absent)


def _positive_parts(left: Array, right: Array) -> tuple[Array, Array]:
    """Of each pair of singular vectors, the sign whose positive parts hold more."""
    signs = np.array([1, -1], np.float32)[:, None, None]
    lefts, rights = np.maximum(signs * left, 0), np.maximum(signs * right, 0)
    sizes = np.linalg.norm(lefts, axis=2) * np.linalg.norm(rights, axis=2)
    larger = sizes.argmax(axis=0), np.arange(len(left))
    return lefts[larger], rights[larger]
