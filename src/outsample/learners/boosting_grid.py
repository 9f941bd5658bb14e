"""The default grid for boosting: a few unlike kinds of tree, each read at many round counts.

Unlike kinds gain more than a fine search around one, and blend better. Random thresholds
(`extra_trees`) are smoother and usually win on small tables; searched ones win on large tables.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from outsample.learners.base import Shape
from outsample.learners.settings import Axes

SMALL, LARGE, HUGE = 1_500, 10_000, 100_000  # rows
ROUNDS = {30: 100, 300: 250, 3_000: 300, 20_000: 600, 1_000_000: 400}  # by rows
# A number says more than a class does, and keeps rewarding a longer fit.
AMOUNT_ROUNDS = {30: 100, 300: 300, 2_000: 700, 15_000: 1_500, 100_000: 1_000, 1_000_000: 400}
FASTEST_RATE = 0.3


class TreeKind(NamedTuple):
    num_leaves: int
    min_child_samples: int
    extra_trees: bool
    colsample_bytree: float
    subsample: float
    reg_lambda: float
    learning_rate: float


def portfolio(shape: Shape, amounts: bool, leading: bool = False) -> list[Axes]:
    """One product of axes for each kind of tree, smallest trees first.

    It gets more time where it is `leading`: asked for, or with no symmetric trees to do the work.
    """
    count = shape.by_effort(1, 3 if leading else 1, 3) if shape.rows < HUGE else 1
    kinds = _kinds(shape.rows)[:count]
    # More rounds at a lower rate cost more and gain a little.
    usual_length = np.interp(shape.rows, [LARGE, HUGE], [0.18 if amounts else 0.3, 1.0])
    length = shape.by_effort(0.5, 1.0, 3.0) * (1.0 if leading else usual_length)
    length = min(length, 1.0)
    rate = length**-0.45
    if shape.classes > 2:  # each class has its own trees, which learn more slowly
        fewer = (shape.by_effort(1.5, 1.5, 3) / shape.classes) ** 0.5
        length, rate = length * fewer, rate / fewer**0.75
    usual = AMOUNT_ROUNDS if amounts else ROUNDS
    most = length * np.interp(np.log(shape.rows), np.log(list(usual)), list(usual.values()))
    products: dict[TreeKind, dict[str, Sequence[Any]]] = {
        kind: {"n_estimators": rounds_up_to(most), **_fitted_to(kind, shape, rate)}
        for kind in sorted(kinds)
    }
    if amounts and shape.target != "any":
        # A log link, since a logged target biases the mean. Other kinds and learners have none.
        products[kinds[0]]["objective"] = ["tweedie"]
    return list(products.values())


def rounds_up_to(most: float) -> list[int]:
    """The numbers of rounds at which one fit is read."""
    return sorted({max(round(rounds), 1) for rounds in np.geomspace(most / 16, most, 7)})


def _kinds(rows: int) -> list[TreeKind]:
    """The most useful first."""
    if rows < SMALL:
        return [
            TreeKind(8, 8, False, 0.5, 0.7, 1.0, 0.06),
            TreeKind(6, 5, True, 1.0, 1.0, 0.0, 0.1),
            TreeKind(12, 2, True, 0.5, 1.0, 0.0, 0.1),
        ]
    leaves = int(np.clip(0.4 * rows**0.5, 16, 127))
    return [
        TreeKind(leaves, 12, False, 0.5, 0.8, 0.1, 0.06 if rows < HUGE else 0.1),
        TreeKind(leaves + 8, 4, True, 0.8, 1.0, 0.1, 0.1),
        TreeKind(leaves // 3, 5, rows < LARGE, 0.8, 1.0, 0.1, 0.1),
    ]


def _fitted_to(kind: TreeKind, shape: Shape, rate: float) -> Axes:
    # A tree needs a few columns to combine, and gains little from more than forty.
    columns = max(shape.columns, 1)
    share = np.clip(kind.colsample_bytree, min(1.0, 4 / columns), max(0.05, 40 / columns))
    fitted = kind._replace(
        min_child_samples=min(kind.min_child_samples, max(1, shape.fewest_rows // 15)),
        colsample_bytree=round(float(share), 2),
        subsample=kind.subsample if shape.fewest_rows >= 30 else 1.0,
        learning_rate=round(float(min(kind.learning_rate * rate, FASTEST_RATE)), 3),
    )
    # Searching the bins takes most of the time where there are few rows for each.
    coarse = columns > (30 if shape.rows < LARGE else 100)
    coarse |= shape.rows < SMALL and not kind.extra_trees
    values = {**fitted._asdict(), "max_bin": 63 if coarse else 255}
    return {name: [value] for name, value in values.items()}
