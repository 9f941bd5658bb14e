"""Shapley values of a model that is a sum over its columns, which take no sampling."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeGuard

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.engine.threads import single_threaded_blas
from outsample.learners.base import Fitted
from outsample.learners.steps import Stepped
from outsample.model.background import Background
from outsample.model.columns import Placed, swapped
from outsample.model.reasons import Predict, shapley_values
from outsample.views.rows import Rows

BLOCK = 256  # rows are predicted just so many at a time, so that rounding is alike in any batch
MOST_PLAYERS = 200  # each takes a prediction of a whole block
ROUNDING = 1e-11  # as a share of the prediction and its terms


def is_a_sum(fitted: Fitted, players: int) -> TypeGuard[Stepped]:
    """Whether this way suits it."""
    inner = fitted.inner if isinstance(fitted, Stepped) else None
    return getattr(inner, "adds_up", False) and 0 < players <= MOST_PLAYERS


def shapley_of_a_sum(
    predict: Predict,
    fitted: Stepped,
    features: Features,
    players: Sequence[Sequence[Placed]],
    background: Background,
    threads: int | None,
) -> tuple[Array, Array]:
    """`shapley_values`, which then walks only the rows that the model's bounds touch."""
    with single_threaded_blas():
        values, exact = _exact_values(fitted, features, players, background)
    others = features.take(np.flatnonzero(~exact))
    base, walked = shapley_values(predict, others, players, background, threads)
    values[~exact] = walked[:, :, 0]
    return base, values[:, :, None]


def _exact_values(
    fitted: Stepped,
    features: Features,
    players: Sequence[Sequence[Placed]],
    background: Background,
) -> tuple[Array, Array]:
    """Rows × players: each term less its mean in the background. Also the rows where that holds.

    It does not where some mixture of the row and a background row is clipped at a bound.
    """
    (low, high), unclipped = fitted.bounds or (-np.inf, np.inf), replace(fitted, bounds=None)
    pool, size = background.before(features), len(background)
    first = pool.take(np.zeros(BLOCK, np.int64))

    def predicted(start: int) -> Array:
        """Each row, and then the first row with each of its players in turn."""
        rows = pool.take(np.arange(start, start + BLOCK).clip(max=len(pool) - 1))
        mixed = (swapped(first, player, rows) for player in players)
        return np.column_stack([unclipped.predict(Rows(each))[0] for each in chain([rows], mixed)])

    found = np.vstack([*map(predicted, range(0, len(pool), BLOCK))])[: len(pool)]
    origin, changes = found[0, 0], found - found[0]
    terms = changes[:, 1:]
    gaps = np.abs(changes[:, 0] - terms.sum(axis=1))
    adds_up = gaps <= ROUNDING * (abs(origin) + np.abs(terms).sum(axis=1))
    usual, own = terms[:size], terms[size:]
    exact = adds_up[size:] & adds_up[:size].all()
    for start in usual:
        exact &= origin + np.minimum(own, start).sum(axis=1) >= low
        exact &= origin + np.maximum(own, start).sum(axis=1) <= high
    return own - usual.mean(axis=0), exact
