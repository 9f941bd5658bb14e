"""Pairs of columns that have each other's values."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from outsample.arrays import Array
from outsample.findings.sketch import CORRELATED_ROWS, Sketch, rank_correlations
from outsample.monitoring.distributions import Comparison, Distribution

MOST_SUSPECTS = 12  # of the columns that differ, to be tried in pairs
EXPLAINED = 3.0  # swapping back must shrink the misfit so many times
LEAST_GAIN = 30.0  # in squared standard errors of the correlations
SLACK = 0.05  # how far a correlation may move anyway, on Fisher's scale
MOST_PAIRS = 20

Pair = tuple[int, int]


def swapped_pairs(
    trained: Sequence[Distribution],
    found: Sequence[Comparison],
    misfits: Array,
    compare: Callable[[int, int], Comparison],
) -> Iterator[Pair]:
    """`compare(a, b)` sets the new values of b against the training values of a.

    Either both columns differ, or their correlations give the pair away. Those are all that
    shows a swap of two columns with like distributions.
    """
    staying, crossing = misfits
    gains = np.triu(np.where(staying > EXPLAINED * crossing, staying - crossing, 0), 1)
    best = np.argsort(-gains, axis=None)[:MOST_PAIRS]
    related = [divmod(int(at), len(gains)) for at in best if gains.flat[at] > LEAST_GAIN]
    differing = [at for at, each in enumerate(found) if each.differs]
    suspects = sorted(differing, key=lambda at: -found[at].shift)[:MOST_SUSPECTS]
    taken: set[int] = set()
    for pair in (*related, *combinations(suspects, 2)):
        first, second = (trained[at] for at in pair)
        if taken.intersection(pair) or not _could_be_swapped(first, second):
            continue
        # Two flags can easily trade their shares, so their correlations must not say otherwise.
        alike = np.array_equal(first.edges, second.edges) and max(pair) < len(gains)
        if alike and crossing[pair] > staying[pair]:
            continue
        crossed = ((compare(a, b), found[a]) for a, b in (pair, pair[::-1]))
        if all(_fits(after, before, pair in related) for after, before in crossed):
            taken.update(pair)
            yield pair


def _could_be_swapped(first: Distribution, second: Distribution) -> bool:
    """Any other swap makes cells unreadable, and so shows as gaps."""
    return first.column.kind is second.column.kind and first.column.levels == second.column.levels


def _fits(after: Comparison, before: Comparison, related: bool) -> bool:
    return after.shift < before.shift / EXPLAINED or (
        not after.differs and (related or after.shift < before.shift / 2)
    )


def correlation_misfits(
    sketch: Sketch, trained: Sequence[Distribution], values: Sequence[Array], rows: Array
) -> Array:
    """For each pair, how far its correlations are from training: as they are, and if swapped."""
    if sketch.correlations is None or len(sketch.correlations) < 3:
        return np.empty((2, 0, 0))
    count = len(sketch.correlations)
    now = rank_correlations(values, sketch.edges, sketch.shares)
    before, now = (np.arctanh(np.clip(r, -0.99, 0.99)) for r in (sketch.correlations, now))
    sizes = np.array([[each.rows for each in trained[:count]], rows[:count]]).clip(
        0, CORRELATED_ROWS
    )
    # A column that is nearly constant has few rows to correlate.
    varied = np.array([1 - each.spike for each in trained[:count]])
    noise = (1 / np.maximum(sizes * np.minimum(1, 3 * varied) - 3, 1e-3)).sum(axis=0)
    weights = 1 / (np.maximum.outer(noise, noise) + SLACK**2)
    # misfit[a, b]: of b's correlations now with a's before, over the columns other than those two.
    terms = weights[:, None] * np.square(now[None] - before[:, None])
    own, others = np.arange(count), 1 - np.eye(count)
    misfit = np.einsum("abk,ak,bk->ab", terms, others, others)
    staying = (terms[own, own] * others) @ others
    return np.array([staying + staying.T, misfit + misfit.T])
