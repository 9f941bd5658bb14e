"""Rows as points and as fingerprints, for asking which are alike. No label is read."""

import zlib
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.nonzeros import row_prints
from outsample.data.table import Table, contents_of
from outsample.findings.check import plain_features, some_rows, tamed
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard

MOST_COLUMNS = 100  # alike in so many is alike enough
FINE_VALUES = 20


def some_features(table: Table, most: int = MOST_COLUMNS) -> list[int]:
    """The positions of up to `most` features other than text, the same every time."""
    places = plain_features(table)
    return sorted(places[at] for at in some_rows(len(places), most))


def points(table: Table) -> Array:
    """The numbers and categories, standardised. It may have no columns."""
    features = table.select(some_features(table)).features()
    if features.numbers.size:
        features = replace(features, numbers=tamed(features.numbers))
    return standard(TrainingSet(features, np.zeros(len(table)), 0)).apply(features)


def finely_measured(located: Array) -> Array:
    """Which columns of rows in random order take many values."""
    steps = np.diff(np.sort(located[:300], axis=0), axis=0)
    return np.asarray(np.count_nonzero(steps, axis=0) + 1 >= FINE_VALUES)


def ranks(table: Table, positions: list[int]) -> Array:
    """Columns × rows: each cell's place among its column's distinct values. A gap is a value."""
    codes = [np.unique(table.values[at], return_inverse=True)[1] for at in positions]
    return np.array(codes, np.int64).reshape(len(positions), len(table))


def fingerprints(table: Table, shuffled: bool = False) -> Array:
    """A number for each row, equal where the features are. Shuffling shows what chance gives."""
    rng = np.random.default_rng(0)
    columns = [
        values for c, values in zip(table.columns, table.values, strict=True) if c.is_feature
    ]
    if table.sparse is not None:
        columns.append(row_prints(table.sparse))
    prints = np.zeros(len(table), np.uint64)
    odd, shift = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)
    for values in columns:
        if shuffled:
            # A text, like a sparse row, is a whole of many parts that chance does not repeat.
            whole = values.dtype.hasobject or (table.sparse is not None and values is columns[-1])
            values = rng.random(len(table)) if whole else rng.permutation(values)
        prints ^= _bits(values)
        prints *= odd
        prints ^= prints >> shift
    return prints


def have_near_misses(table: Table) -> Array:
    """For rows that all differ, which have another that differs in just one number or category."""
    cells = [table.select([at]) for at, column in enumerate(table.columns) if column.is_feature]
    rng = np.random.default_rng(0)
    factors = 2 * rng.integers(2**62, size=len(cells), dtype=np.uint64) + np.uint64(1)

    def term(at: int) -> Array:
        return np.asarray(fingerprints(replace(cells[at], sparse=None)) * factors[at])

    whole = sum(map(term, range(len(cells))), fingerprints(table.select([])))
    missed = np.zeros(len(table), bool)
    for at in some_rows(len(cells), MOST_COLUMNS):
        if plain_features(cells[at]):
            _, kind, sizes = np.unique(whole - term(at), return_inverse=True, return_counts=True)
            missed |= sizes[kind] > 1
    return missed


def _bits(values: Array) -> Array:
    if values.dtype.hasobject:
        texts = (text.encode(errors="replace") for text in contents_of(values))
        return np.array([zlib.crc32(text) << 32 | zlib.adler32(text) for text in texts], np.uint64)
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
