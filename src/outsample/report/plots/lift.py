"""How much richer in a class the highest-scored rows are than the table."""

from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.report.plots.judged import Curve, Judged, across, draw_curves
from outsample.report.plots.panel import Axes, Panel, reference

SHARES = np.linspace(0.02, 1, 50)


def lift(judged: Judged) -> list[Panel]:
    """Lift against the share of rows taken; for many classes, each against the rest."""
    return [
        Panel(
            judged.titled("Lift", name),
            f"The top tenth of rows holds {across(curves, _top_tenth, '{:.1f}'.format)} times "
            "its share of the class.",
            partial(_draw, curves),
            "Share of rows, highest scores first",
            "Times better than chance",
        )
        for name, curves in judged.curves.items()
    ]


def _points(curve: Curve) -> tuple[Array, Array]:
    taken = curve.found + curve.alarms
    return SHARES, np.interp(SHARES, np.r_[0, taken / taken[-1]], np.r_[0, curve.recall]) / SHARES


def _top_tenth(curve: Curve) -> float:
    return float(np.interp(0.1, *_points(curve)))


def _draw(curves: list[Curve], ax: Axes) -> None:
    reference(ax, [0, 1], [1, 1])
    draw_curves(ax, curves, _points)
    ax.set_ylim(bottom=0)
