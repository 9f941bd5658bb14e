"""The share of a class that is found, against the share of false alarms."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from outsample.arrays import Array
from outsample.numerals import percent
from outsample.report.plots.judged import Curve, Judged, across, draw_curves
from outsample.report.plots.panel import Panel, reference

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def roc(judged: Judged) -> list[Panel]:
    """The ROC curve; for many classes, each against the rest."""
    return [
        Panel(
            judged.titled("ROC", name),
            f"At 10% false alarms, {across(curves, _found, percent)} of the class is found.",
            partial(_draw, curves),
            "False alarms (1 − specificity)",
            "Found (recall)",
        )
        for name, curves in judged.curves.items()
    ]


def _points(curve: Curve) -> tuple[Array, Array]:
    return np.r_[0, curve.alarms / curve.alarms[-1]], np.r_[0, curve.recall]


def _found(curve: Curve) -> float:
    return float(np.interp(0.1, *_points(curve)))


def _draw(curves: list[Curve], ax: "Axes") -> None:
    reference(ax, [0, 1], [0, 1])
    draw_curves(ax, curves, _points)
    ax.set_ylim(-0.02, 1.02)
