"""Sparse input: ordinary columns when it is narrow, one block when it is wide."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data import limits
from outsample.data.cells import Cells, RawTable
from outsample.data.nonzeros import take_columns
from outsample.errors import InputError, listing
from outsample.finding import Finding

NARROW = 1_000
_DENSE_CELLS = 50_000_000


def settled(raw: RawTable) -> RawTable:
    """The raw table with its sparse block as columns, unless that would be wasteful."""
    if raw.sparse is None:
        return raw
    rows, width = raw.sparse.shape
    hint = "Number the features from 1, without gaps."
    limits.refuse_above(limits.SPARSE_COLUMNS, width, "sparse columns", raw.source, hint)
    if width > NARROW or rows * width > _DENSE_CELLS:
        return _finite(raw)
    names = block_names(raw)
    if raw.open_ended and not raw.sparse[:, :1].nnz:
        names = names[1:]  # LIBSVM counts from 1 as a rule
    return as_columns(raw, names)


def block_names(raw: RawTable) -> Sequence[str]:
    assert raw.sparse is not None
    return raw.sparse_names or [f"x{place}" for place in range(raw.sparse.shape[1])]


def as_columns(raw: RawTable, names: Sequence[str]) -> RawTable:
    """These columns of the sparse block as ordinary ones, and no block."""
    assert raw.sparse is not None
    places = _places(raw, names)
    found = [name for name in names if name in places]
    wanted, order = np.unique(np.array([places[name] for name in found], int), return_inverse=True)
    dense = take_columns(raw.sparse, wanted)[:, order].toarray()
    columns = [Cells(name, values) for name, values in zip(found, dense.T, strict=True)]
    if raw.open_ended:
        absent = [name for name in names if name not in places and name not in raw.names]
        columns += [Cells(name, np.zeros(len(raw))) for name in absent]
    return replace(raw, columns=(*raw.columns, *columns), sparse=None, sparse_names=())


def _places(raw: RawTable, names: Sequence[str]) -> dict[str, int]:
    """Where those of the names are that the block has."""
    assert raw.sparse is not None
    if raw.sparse_names:
        return {name: place for place, name in enumerate(raw.sparse_names)}
    numbered = {name: int(name[1:]) for name in names if re.fullmatch(r"x(0|[1-9]\d{0,9})", name)}
    return {name: place for name, place in numbered.items() if place < raw.sparse.shape[1]}


def as_block(raw: RawTable, width: int, names: Sequence[str]) -> RawTable:
    """The raw table with a sparse block laid out like the one that a model was trained on."""
    from scipy.sparse import csr_array

    if raw.sparse is None and raw.matrix is not None:
        raw = replace(raw, columns=(), matrix=None, sparse=csr_array(raw.matrix, dtype=float))
    hint = "Give new rows in the same format, and with the same columns, as the training rows."
    if raw.sparse is None:
        problem = f"the model was trained on sparse rows, and {raw.source} is not sparse."
        raise InputError(problem, hint)
    block: Sparse = raw.sparse
    if names and raw.sparse_names:
        places = {name: place for place, name in enumerate(raw.sparse_names)}
        if absent := [name for name in names if name not in places]:
            raise InputError(
                f"{raw.source} lacks columns that the model needs: {listing(absent)}.", hint
            )
        block = block[:, [places[name] for name in names]]
    elif raw.open_ended:
        block = block.copy()
        block.resize(len(raw), width)
    elif block.shape[1] != width:
        raise InputError(
            f"{raw.source} has {block.shape[1]} columns; the model needs {width}.", hint
        )
    return _finite(replace(raw, sparse=block, sparse_names=tuple(names)))


def _finite(raw: RawTable) -> RawTable:
    assert raw.sparse is not None
    bad = ~np.isfinite(raw.sparse.data)
    if not bad.any():
        return raw
    block = raw.sparse.copy()
    block.data[bad] = 0
    message = f"Missing or infinite values among the sparse columns count as 0 ({bad.sum():,})."
    return replace(raw, sparse=block).noting(Finding("sparse_missing", message))


def parts_of(block: Sparse | None) -> tuple[Array, ...]:
    """A block as it is stored: its values, columns and row starts."""
    return () if block is None else (block.data, block.indices, block.indptr)


def from_parts(parts: tuple[Array, ...], rows: int, width: int) -> Sparse:
    from scipy.sparse import csr_array

    block = csr_array(parts, shape=(rows, width))
    block.check_format()  # compiled code is about to trust it
    return block
