"""Weighted moments of the standard view, computed once for all the linear learners."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.views.row_products import row_products
from outsample.views.rows import TrainingSet
from outsample.views.sparse import SparseDesign, sparse_design
from outsample.views.standard import Standard, centred_target, standard

NEGLIGIBLE = 1e-12  # an axis with less than this share of the largest sum of squares is rounding
LEAST_VARIANCE = 1e-9  # within a class, so that a column that separates classes gives finite scores


@dataclass(frozen=True)
class Design:
    """The training rows as a matrix, with each column's mean and standard deviation."""

    view: Standard | SparseDesign
    matrix: Array | Sparse
    mean: Array
    spread: Array

    @property
    def dense(self) -> bool:
        return isinstance(self.matrix, np.ndarray)


def design(train: TrainingSet) -> Design:
    """The standard view of the training rows, with any text or sparse block beside it."""
    features = train.features
    view = train.shared(sparse_design) if features.is_sparse else train.shared(standard)
    matrix: Any = view.of(train) if isinstance(view, SparseDesign) else train.encoded(view)
    if features.is_sparse and not features.names.texts and features.sparse is None:
        matrix = matrix.toarray()  # a picture's numbers have no zeros to skip
    mean = train.weights @ matrix / len(train)
    if not isinstance(matrix, np.ndarray):
        squares = train.weights @ matrix.power(2)
    else:
        rooted = _rooted(train, matrix)
        squares = np.einsum("ij,ij->j", rooted, rooted)
    return Design(view, matrix, mean, np.sqrt(np.maximum(squares / len(train) - mean**2, 0)))


def scatter(train: TrainingSet) -> Array:
    """Sums of squares and products about the means."""
    columns = train.shared(design)
    rooted = _rooted(train, columns.matrix)
    # No mean is above 1 in this view, so subtracting them afterwards loses nothing.
    products: Array = rooted.T @ rooted - len(train) * np.outer(columns.mean, columns.mean)
    return products


def target_products(train: TrainingSet) -> Array:
    """Sums of centred columns times the target, or each class's indicator: width × outputs."""
    columns = train.shared(design)
    if not train.classes:
        products: Array = (train.weights * centred_target(train)) @ columns.matrix
        return products[:, None]
    from scipy.sparse import csc_array

    size = len(train)
    indicators = csc_array(
        (train.weights, train.target, np.arange(size + 1)), (train.classes, size)
    )
    totals = np.bincount(train.target, train.weights, train.classes)
    sums = indicators @ columns.matrix if columns.dense else indicators.toarray() @ columns.matrix
    return np.asarray(sums.T - np.outer(columns.mean, totals))


@dataclass(frozen=True)
class Spectrum:
    """The principal axes of the design, as the product `rows.T @ vectors` on a wide table.

    A squared penalty is the same on any axes, and leaves nothing outside those that the rows span.
    So a table of 63 rows and 2,308 columns is a problem in 62 uncorrelated columns.
    """

    squares: Array  # the sum of squares along each axis
    vectors: Array
    # Weighted. They need no centring, as `vectors` are at right angles to the mean's part in them.
    rows: Array | Sparse | None  # None on a tall table, where `vectors` are the axes

    def onto_axes(self, in_columns: Array) -> Array:
        """Vectors of width × n as axes × n."""
        return self.vectors.T @ (in_columns if self.rows is None else self.rows @ in_columns)

    def onto_columns(self, in_axes: Array) -> Array:
        """The way back, for an array of any shape whose first dimension is the axes."""
        rotated = np.tensordot(self.vectors, in_axes, 1)
        if self.rows is None:
            return rotated
        columns: Array = self.rows.T @ rotated.reshape(len(rotated), -1)
        return columns.reshape(len(columns), *rotated.shape[1:])


def spectrum(train: TrainingSet) -> Spectrum:
    """Decompose whichever is smaller: the products of columns, or the products of rows."""
    columns = train.shared(design)
    wide = len(columns.mean) > len(train)
    squares, vectors = np.linalg.eigh(_centred_products(train) if wide else train.shared(scatter))
    kept = squares > NEGLIGIBLE * squares.max(initial=len(train))
    squares, vectors = squares[kept], vectors[:, kept]
    if not wide:
        return Spectrum(squares, vectors, None)
    roots = np.sqrt(train.weights / len(train))
    vectors -= np.outer(roots, roots @ vectors)  # what rounding left of the mean
    return Spectrum(squares, vectors / np.sqrt(squares), _rooted(train, columns.matrix))


def _centred_products(train: TrainingSet) -> Array:
    """Of each pair of weighted rows."""
    dense = train.encoded(train.shared(standard))
    products = dense @ dense.T
    if train.features.is_sparse:
        products += train.shared(row_products)
    shares = train.weights / len(train)
    products -= shares @ products
    products -= (products @ shares)[:, None]
    return _rooted(train, _rooted(train, products).T)


def coordinates(train: TrainingSet) -> Array:
    """The centred training rows on the principal axes: axes × rows."""
    columns, axes = train.shared(design), train.shared(spectrum)
    if axes.rows is not None:
        return np.asarray((axes.vectors * axes.squares).T / np.sqrt(train.weights))
    rotated = axes.onto_axes(columns.matrix.T)
    rotated -= axes.onto_axes(columns.mean)[:, None]
    return rotated


def _rooted(train: TrainingSet, matrix: Array) -> Array:
    """The matrix whose plain products are the weighted ones."""
    return matrix * np.sqrt(train.weights)[:, None] if train.weighted else matrix
