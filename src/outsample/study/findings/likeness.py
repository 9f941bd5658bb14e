"""Rows as points and as fingerprints, for asking which are alike. No label is read."""

import zlib

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Table
from outsample.study.findings.check import plain_features, some_rows
from outsample.views.rows import Training
from outsample.views.standard import standard

MOST_COLUMNS = 100  # alike in so many is alike enough


def points(table: Table) -> Array:
    """The numbers and categories, standardised. It may have no columns."""
    places = plain_features(table)
    features = table.select(
        sorted(places[at] for at in some_rows(len(places), MOST_COLUMNS))
    ).features()
    return standard(Training(features, np.zeros(len(table)), 0)).apply(features)


def fingerprints(table: Table, shuffled: bool = False) -> Array:
    """A number for each row, equal where the features are. Shuffling shows what chance gives."""
    rng = np.random.default_rng(0)
    columns = [
        values for c, values in zip(table.columns, table.values, strict=True) if c.is_feature
    ]
    if table.sparse is not None:
        columns.append(table.sparse @ rng.random(table.sparse.shape[1]))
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


def _bits(values: Array) -> Array:
    if values.dtype.hasobject:
        texts = (text.encode(errors="replace") for text in values)
        return np.array([zlib.crc32(text) << 32 | zlib.adler32(text) for text in texts], np.uint64)
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
