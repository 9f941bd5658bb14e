"""How much richer in a class the highest-scored rows are than the table."""

from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.numerals import figure
from outsample.report.plots.judged import Curve, Judged, across, curve_lines
from outsample.report.plots.marks import (
    UNIT,
    reference,
)
from outsample.report.plots.panel import (
    Axis,
    Panel,
)

SHARES = np.linspace(0.02, 1, 50)


def lift(judged: Judged) -> list[Panel]:
    """Lift against the share of rows taken; for many classes, each against the rest."""
    return [
        Panel(
            judged.titled("Lift curve", name),
            f"The top tenth of rows holds {across(curves, _top_tenth, partial(figure, decimals=1))}"
            " times its share of the class.",
            [reference([0, 1], [1, 1]), *curve_lines(curves, _points)],
            Axis("Share of rows, highest scores first", UNIT),
            Axis("Times better than chance", (0, None)),
        )
        for name, curves in judged.curves.items()
    ]


def _points(curve: Curve) -> tuple[Array, Array]:
    taken = curve.found + curve.alarms
    return SHARES, np.interp(SHARES, np.r_[0, taken / taken[-1]], np.r_[0, curve.recall]) / SHARES


def _top_tenth(curve: Curve) -> float:
    return float(np.interp(0.1, *_points(curve)))
