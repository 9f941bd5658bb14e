"""Sparse input: ordinary columns when it is narrow, one block when it is wide."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Sparse
from outsample.data import limits
from outsample.data.cells import Cells, Grid
from outsample.errors import InputError, listing
from outsample.finding import Finding

NARROW = 1_000
_DENSE_CELLS = 50_000_000


def settled(grid: Grid) -> Grid:
    """The grid with its sparse block as columns, unless that would be wasteful."""
    if grid.sparse is None:
        return grid
    rows, width = grid.sparse.shape
    hint = "Number the features from 1, without gaps."
    limits.refuse_above(limits.SPARSE_COLUMNS, width, "sparse columns", grid.source, hint)
    if width > NARROW or rows * width > _DENSE_CELLS:
        return _finite(grid)
    names = block_names(grid)
    if grid.open_ended and not grid.sparse[:, :1].nnz:
        names = names[1:]  # LIBSVM counts from 1 as a rule
    return as_columns(grid, names)


def block_names(grid: Grid) -> Sequence[str]:
    assert grid.sparse is not None
    return grid.sparse_names or [f"x{place}" for place in range(grid.sparse.shape[1])]


def as_columns(grid: Grid, names: Sequence[str]) -> Grid:
    """These columns of the sparse block as ordinary ones, and no block."""
    assert grid.sparse is not None
    places = {name: place for place, name in enumerate(block_names(grid))}
    found = [name for name in names if name in places]
    dense = grid.sparse[:, [places[name] for name in found]].toarray()
    columns = [Cells(name, values) for name, values in zip(found, dense.T, strict=True)]
    if grid.open_ended:
        absent = [name for name in names if name not in places and name not in grid.names]
        columns += [Cells(name, np.zeros(len(grid))) for name in absent]
    return replace(grid, columns=(*grid.columns, *columns), sparse=None, sparse_names=())


def as_block(grid: Grid, width: int, names: Sequence[str]) -> Grid:
    """The grid with a sparse block laid out like the one that a model was trained on."""
    from scipy.sparse import csr_array

    if grid.sparse is None and grid.matrix is not None:
        grid = replace(grid, columns=(), matrix=None, sparse=csr_array(grid.matrix, dtype=float))
    hint = "Give new rows in the same format, and with the same columns, as the training rows."
    if grid.sparse is None:
        problem = f"the model was trained on sparse rows, and {grid.source} is not sparse."
        raise InputError(problem, hint)
    block: Sparse = grid.sparse
    if names and grid.sparse_names:
        places = {name: place for place, name in enumerate(grid.sparse_names)}
        if absent := [name for name in names if name not in places]:
            raise InputError(
                f"{grid.source} lacks columns that the model needs: {listing(absent)}.", hint
            )
        block = block[:, [places[name] for name in names]]
    elif grid.open_ended:
        block = block.copy()
        block.resize(len(grid), width)
    elif block.shape[1] != width:
        raise InputError(
            f"{grid.source} has {block.shape[1]} columns; the model needs {width}.", hint
        )
    return _finite(replace(grid, sparse=block, sparse_names=tuple(names)))


def _finite(grid: Grid) -> Grid:
    assert grid.sparse is not None
    bad = ~np.isfinite(grid.sparse.data)
    if not bad.any():
        return grid
    block = grid.sparse.copy()
    block.data[bad] = 0
    message = f"Missing or infinite values among the sparse columns count as 0 ({bad.sum():,})."
    return replace(grid, sparse=block).noting(Finding("sparse_missing", message))
