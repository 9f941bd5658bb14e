"""Views of tables with text, pictures or a sparse block, which stay sparse."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features, Names
from outsample.data.nonzeros import take_columns, used_columns
from outsample.storage.values import storable
from outsample.views.embeddings import Centred, beside_words
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, standard
from outsample.views.text import Vocabulary, vocabularies


@storable("sparse_columns")
@dataclass(frozen=True)
class SparseColumns:
    """Its columns: those of the sparse block that training used, vocabularies, embeddings."""

    # For the sparse block's columns; None leaves them as they are.
    factors: Annotated[Array | None, "float _"]
    vocabularies: tuple[Vocabulary, ...]
    used: Annotated[Array | None, "index _"] = None  # None keeps all
    embeddings: tuple[Centred, ...] = ()

    def apply(self, features: Features) -> Sparse:
        views: list[Vocabulary | Centred] = [*self.vocabularies, *self.embeddings]
        blocks = [view.apply(features) for view in views]
        if features.sparse is not None:
            block = features.sparse
            block = block.copy() if self.used is None else take_columns(block, self.used)
            if self.factors is not None:
                block.data *= self.factors[block.indices]
            blocks.insert(0, block)
        return _side_by_side(blocks)


@storable("sparse_design")
@dataclass(frozen=True)
class SparseDesign:
    """The view for linear models: the standard columns, then the sparse ones, not centred."""

    dense: Standard
    sparse: SparseColumns

    @property
    def width(self) -> int:
        block = 0 if self.sparse.factors is None else len(self.sparse.factors)
        block += sum(each.width for each in self.sparse.embeddings)
        return self.dense.width + block + sum(len(v.terms) for v in self.sparse.vocabularies)

    def apply(self, features: Features) -> Sparse:
        """A float64 CSR matrix."""
        return self.of(Rows(features))

    def of(self, rows: Rows) -> Sparse:
        """The same, from the sparse columns that these rows share with other views."""
        dense, sparse = rows.encoded(self.dense), rows.encoded(self.sparse)
        return _side_by_side([dense, sparse]) if dense.shape[1] else sparse

    def column_names(self, names: Names) -> list[str]:
        """A name for each column that `apply` gives."""
        width = 0 if self.sparse.factors is None else len(self.sparse.factors)
        used = range(width) if self.sparse.used is None else self.sparse.used.tolist()
        block = [f"sparse column {column}" for column in used]
        terms = [name for known in self.sparse.vocabularies for name in known.column_names(names)]
        terms += [name for each in self.sparse.embeddings for name in each.column_names()]
        return [*self.dense.column_names(names), *block, *terms]


def sparse_design(train: TrainingSet) -> SparseDesign:
    """Learn the view for linear models."""
    return SparseDesign(train.shared(standard), train.shared(sparse_columns))


def sparse_columns(train: TrainingSet) -> SparseColumns:
    """Learn the vocabularies, and scale each column of a sparse block by its largest size."""
    factors = used = None
    if (block := train.features.sparse) is not None:
        used = used_columns(block)
        block = take_columns(block, used)
        largest = np.zeros(block.shape[1])
        np.maximum.at(largest, block.indices, np.abs(block.data))
        factors = 1 / largest
    return SparseColumns(factors, train.shared(vocabularies), used, beside_words(train))


def sparse_counts(train: TrainingSet) -> SparseColumns:
    """The same columns with a sparse block left unscaled, for learners that read it as counts.

    A text has true counts, so its embedding is left out.
    """
    view = train.shared(sparse_columns)
    pictures = tuple(e for e in view.embeddings if e.column not in train.features.names.texts)
    same = view.factors is None and len(pictures) == len(view.embeddings)
    return view if same else replace(view, factors=None, embeddings=pictures)


def _side_by_side(blocks: list[Array | Sparse]) -> Sparse:
    from scipy.sparse import csr_array, hstack

    blocks = [csr_array(block) for block in blocks]
    matrix: Sparse = blocks[0] if len(blocks) == 1 else hstack(blocks, format="csr")
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    return matrix
