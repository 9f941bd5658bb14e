"""How many alarms are right, as more of a class is found."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from outsample.arrays import Array
from outsample.numerals import percent
from outsample.report.plots.judged import Curve, Judged, across, draw_curves
from outsample.report.plots.panel import Panel, reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def precision_recall(judged: Judged) -> list[Panel]:
    """Precision against recall; for many classes, each against the rest."""
    return [
        Panel(
            judged.titled("Precision and recall", name),
            f"At 80% found, {across(curves, _right, percent)} of alarms are right.",
            partial(_draw, curves),
            "Found (recall)",
            "Alarms that are right (precision)",
        )
        for name, curves in judged.curves.items()
    ]


def _points(curve: Curve) -> tuple[Array, Array]:
    return np.r_[0, curve.recall], np.r_[curve.precision[0], curve.precision]


def _right(curve: Curve) -> float:
    return float(curve.precision[curve.recall.searchsorted(0.8)])


def _draw(curves: list[Curve], ax: "Axes") -> None:
    if len(chance := {round(curve.prevalence, 9) for curve in curves}) == 1:
        reference(ax, [0, 1], [*chance, *chance])
    draw_curves(ax, curves, _points, drawstyle="steps-pre")  # a slope would promise too much
    ax.set_ylim(-0.02, 1.02)
