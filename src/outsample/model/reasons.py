"""Why each row got its prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.target import Target
from outsample.engine.threads import computing, single_threaded_blas, usable_threads
from outsample.model.background import Background
from outsample.model.columns import Placed
from outsample.model.shapley import Walks

ROWS_AT_ONCE = 64  # on one thread; they share the counting of the background's words
FEW_ROWS = 8, 16  # more would save too little for the error that they add
ROWS_PER_MISS = 128  # of the background, if a rough model were to miss all of the variance
NARROW = 10  # columns; up to this, precision is worth the slow model's time

Predict = Callable[[Features], Array]


@dataclass(frozen=True, eq=False, repr=False)
class Reasons:
    """`base` plus the sum of a row's `values` is its prediction.

    `values` is rows × columns. With two classes it explains the positive one's probability. With
    more, `base` and `values` have a last axis for `classes`.
    """

    columns: list[str]
    base: Any  # the mean prediction for the background: a float, or one for each class
    values: Array
    classes: tuple[str, ...] = ()  # whose probability is explained

    @classmethod
    def of(cls, columns: list[str], base: Array, values: Array, target: Target) -> "Reasons":
        """From those of every output."""
        if len(base) > 2:
            return cls(columns, base, values, target.labels)
        at = len(base) - 1 if target.positive is None else target.positive
        return cls(columns, float(base[at]), values[:, :, at].copy(), target.labels[at : at + 1])

    def __repr__(self) -> str:
        return f"Reasons(rows={len(self.values)}, columns={len(self.columns)}, base={self.base})"

    def of_answers(self, answers: Array) -> tuple[Array, Array]:
        """Each row's base and values. Of many classes, they are for the class with this code."""
        if self.values.ndim == 2:
            return np.full(len(self.values), self.base), self.values
        return self.base[answers], self.values[np.arange(len(answers)), :, answers]


def shapley_values(
    predict: Predict,
    features: Features,
    players: Sequence[Sequence[Placed]],
    background: Background,
    threads: int | None,
) -> tuple[Array, Array]:
    """The background's mean outputs, and rows × players × outputs.

    Each row is predicted apart from the others, so not even rounding depends on its batch.
    """
    walks, size = Walks.of(players, len(background)), len(background)

    def explain(rows: Array) -> Array:
        pool = background.before(features.take(rows))
        return np.array(
            [walks.values(predict, pool, size + at, outputs) for at in range(len(rows))]
        )

    threads = usable_threads(threads)
    step = int(np.clip(len(features) // threads, 1, ROWS_AT_ONCE))
    blocks = (np.arange(at, min(at + step, len(features))) for at in range(0, len(features), step))
    with computing(threads) as on_cores:
        outputs = predict(background.before(features.take(np.arange(0))))
        nothing = np.empty((0, len(players), outputs.shape[1]))
        return outputs.mean(axis=0), np.concatenate([nothing, *on_cores(explain, blocks)])


def with_control_variate(
    predict: Predict,
    rough: Predict,
    features: Features,
    players: Sequence[Sequence[Placed]],
    background: Background,
    threads: int | None,
) -> tuple[Array, Array]:
    """`shapley_values`, sooner where a `rough` model is much faster and predicts nearly the same.

    That meets the whole background, and the gap between the two meets only a few of its rows.
    """
    usual = background.before(features.take(np.arange(0)))
    with single_threaded_blas():
        outputs = predict(usual)
        missed = (outputs - rough(usual)).var(axis=0).sum() / (outputs.var(axis=0).sum() or 1.0)
    size = len(background)
    few = next((n for n in FEW_ROWS if n >= ROWS_PER_MISS * missed and not size % n), size)
    if 2 * few > size or len(players) <= NARROW:
        return shapley_values(predict, features, players, background, threads)

    def gap(rows: Features) -> Array:
        return np.asarray(predict(rows) - rough(rows))

    def against(rows: Array, explained: Features, threads: int | None) -> Array:
        kept = Background.holding(usual.take(rows))
        return shapley_values(gap, explained, players, kept, threads)[1]

    # The few rows' own reasons, against the rest, are what comparing with them leaves out.
    own = [against(np.arange(at, size, few), usual.take(np.array([at])), 1) for at in range(few)]
    values = shapley_values(rough, features, players, background, threads)[1]
    values += against(np.arange(few), features, threads) + np.mean(own, axis=0)
    return outputs.mean(axis=0), values
