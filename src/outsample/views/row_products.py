"""The Gram matrix of text and sparse columns.

A squared penalty leaves nothing outside the space that the training rows span. Where rows are few,
a fit is far cheaper there than among tens of thousands of terms.
"""

import numpy as np

from outsample.arrays import Array
from outsample.views.rows import TrainingSet
from outsample.views.sparse import sparse_columns

MOST_ROWS = 2000
COMMON = 1 / 12  # a column in more of the rows than this is multiplied sooner as a dense one
COLUMNS_AT_ONCE = 2048


def span_pays(rows: int, nonzeros: float, outputs: int) -> bool:
    """Whether decomposing the rows' products is quicker than iterating over the nonzeros."""
    return rows <= MOST_ROWS and rows**3 <= 3000 * outputs * nonzeros


def has_small_span(train: TrainingSet) -> bool:
    """The same for a training set."""
    matrix = train.encoded(train.shared(sparse_columns))
    outputs = train.classes if train.classes > 2 else 1
    return len(train) < matrix.shape[1] and span_pays(len(train), matrix.nnz, outputs)


def row_products(train: TrainingSet) -> Array:
    """Rows × rows."""
    matrix = train.encoded(train.shared(sparse_columns)).tocsc()
    common = np.diff(matrix.indptr) > COMMON * len(train)
    rare, often = matrix[:, ~common], matrix[:, common]
    products: Array = (rare @ rare.T).toarray()
    for start in range(0, often.shape[1], COLUMNS_AT_ONCE):
        train.checkpoint()
        block = often[:, start : start + COLUMNS_AT_ONCE].toarray()
        products += block @ block.T
    return products
