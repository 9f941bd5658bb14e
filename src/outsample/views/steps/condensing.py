"""Text and sparse blocks as a few numbers, for learners that need dense columns.

Leading singular vectors give the main topics, but miss rare telling words. A ridge score has them.
"""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.row_products import has_small_span, row_products
from outsample.views.rows import Rows, TrainingSet
from outsample.views.sparse import SparseColumns, sparse_columns
from outsample.views.steps.step import Learned, fold_weights, folds, outcome_names, outcomes

TOPICS = 12
SPARE_TOPICS = 6  # searching for a few more makes the leading ones accurate
RIDGE_STEPS = 10


@storable("condensed_text")
@dataclass(frozen=True)
class Condensed:
    view: SparseColumns
    topics: Annotated[Array, "float terms _"]  # sparse columns × topics
    scores: Annotated[Array, "float terms _"]  # sparse columns × outcomes

    def apply(self, features: Features) -> Rows:
        matrix = self.view.apply(features).astype(np.float32)
        return Rows(self.swapped(features, matrix @ self.scores, matrix @ self.topics))

    def renamed(self, names: Names) -> Names:
        source = " and ".join(names.unstructured) or "sparse"
        scores = outcome_names(f"{source} score", self.scores.shape[1])
        topics = (f"{source} topic {n + 1}" for n in range(self.topics.shape[1]))
        return replace(names, numbers=(*names.numbers, *scores, *topics), texts=(), embedded=())

    def swapped(self, features: Features, scores: Array, topics: Array) -> Features:
        """The features with these numbers in place of the text and the sparse block."""
        numbers = np.hstack([features.numbers, scores, topics])
        return Features(self.renamed(features.names), numbers, features.codes)


def condensed(train: TrainingSet) -> Learned:
    """Learn the step. The training rows' own scores are cross-fitted."""
    if not train.features.is_sparse:
        return None
    view = train.shared(sparse_columns)
    matrix = train.encoded(view).astype(np.float32)
    if train.classes > 2 and has_small_span(train):
        scores, own_scores = _scores_in_span(train)
    else:
        fits = (_scores(train, matrix, target[:, None]) for target in outcomes(train).T)
        scores, own_scores = map(np.hstack, zip(*fits, strict=True))
    step = Condensed(view, leading_topics(matrix), scores)
    features = step.swapped(train.features, own_scores, matrix @ step.topics)
    return step, train.with_features(features)


def leading_topics(matrix: Sparse, count: int = TOPICS) -> Array:
    """The leading right singular vectors, by power iteration from a fixed random start."""
    size = (matrix.shape[0], count + SPARE_TOPICS)
    basis = np.random.default_rng(0).standard_normal(size, np.float32)
    for _ in range(2):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis)).Q
    spanned = (matrix.T @ basis).astype(float)
    squares, vectors = np.linalg.eigh(spanned.T @ spanned)
    kept = np.flatnonzero(squares > 1e-8 * squares[-1])[::-1][:count]
    return np.asarray(spanned @ (vectors[:, kept] / np.sqrt(squares[kept])), np.float32)


def _scores(train: TrainingSet, matrix: Array | Sparse, targets: Array) -> tuple[Array, Array]:
    """Ridge coefficients from all the rows, and each row's scores from the other folds."""
    weights, count = fold_weights(train).T, targets.shape[1]
    means = weights.T @ targets / np.maximum(weights.sum(axis=0), 1e-300)[:, None]
    spreads = targets.std(axis=0)
    centred = (targets[:, None] - means) / np.where(spreads > 0, spreads, 1.0)
    each = centred.reshape(len(train), -1), weights.repeat(count, axis=1)  # fits × targets
    coefficients = _ridge(train, matrix, *(part.astype(np.float32) for part in each))
    fitted = (matrix @ coefficients).reshape(centred.shape)
    return coefficients[:, -count:], fitted[np.arange(len(train)), train.shared(folds)]


def _scores_in_span(train: TrainingSet) -> tuple[Array, Array]:
    """The same for every class at once, on a square matrix whose rows have the same products."""
    from scipy.linalg import solve_triangular

    products = train.shared(row_products)
    slack = 1e-7 * products.diagonal().mean()  # for rows that are copies, or empty
    root = np.linalg.cholesky(products + slack * np.eye(len(train)))
    in_span, own = _scores(train, root.astype(np.float32), outcomes(train))
    by_row = solve_triangular(root.T, in_span.astype(float))
    return np.asarray(train.encoded(train.shared(sparse_columns)).T @ by_row, np.float32), own


def _ridge(train: TrainingSet, matrix: Array | Sparse, targets: Array, weights: Array) -> Array:
    """A few conjugate-gradient steps. Each column is one fit, and all share the sparse products."""
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    penalty = np.vdot(values, values) / len(train)  # a row's mean squared length
    residual = matrix.T @ (weights * targets)
    solution, direction = np.zeros_like(residual), residual.copy()
    size = _dots(residual, residual)
    for _ in range(RIDGE_STEPS):
        train.checkpoint()
        bent = matrix.T @ (weights * (matrix @ direction)) + penalty * direction
        length = size / _dots(direction, bent)
        solution += length * direction
        residual -= length * bent
        size, before = _dots(residual, residual), size
        direction = residual + size / before * direction
    return np.asarray(solution)


def _dots(left: Array, right: Array) -> Array:
    """Of matching columns, kept above zero so that a finished fit stands still."""
    return np.asarray(np.maximum(np.einsum("ij,ij->j", left, right), 1e-20))
