"""Grouping rows by their codes, which are whole numbers from 0."""

import numpy as np

from outsample.arrays import Array


def order_by_code(codes: Array) -> Array:
    """A stable order. NumPy sorts narrow integers in linear time."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")


def rows_by_code(codes: Array) -> list[Array]:
    """The rows that have each code, for the codes that occur."""
    sizes = np.bincount(codes)
    return np.split(order_by_code(codes), sizes[sizes > 0].cumsum()[:-1])


def places_in_runs(ordered: Array) -> Array:
    """For sorted codes, how many before each one are equal to it."""
    return np.arange(len(ordered)) - np.searchsorted(ordered, ordered)


def shuffled_by_code(codes: Array, rng: np.random.Generator) -> Array:
    """The rows in order of code, and in a random order within each."""
    shuffled = rng.permutation(len(codes))
    return shuffled.take(order_by_code(codes[shuffled]))


def random_blocks(rows: int, units: Array | None, blocks: int, seed: int = 0) -> Array:
    """A block for each row, the same at every call. Rows that share a unit share a block."""
    unit = np.arange(rows) if units is None else np.unique(units, return_inverse=True)[1]
    return np.random.default_rng(seed).permutation(int(unit.max()) + 1)[unit] % blocks


def counts_by_code(codes: Array, size: int) -> Array:
    """How many rows have each of so many codes. A gap, which is -1, is not counted."""
    return np.bincount(codes + 1, minlength=size + 1)[1:]


def commonest(counts: Array, most: int) -> Array:
    """The codes with the highest counts, in their own order. A tie goes to the earlier."""
    return np.sort(np.argsort(-counts, kind="stable")[:most])


def positions(values: Array, known: Array) -> Array:
    """Where each value stands in the sorted `known`, or `len(known)` if it is not there."""
    if not len(known):
        return np.zeros(len(values), np.intp)
    found = np.searchsorted(known, values)
    return np.where(known.take(found, mode="clip") == values, found, len(known))
