"""How many alarms are right, as more of a class is found."""

import numpy as np

from outsample.arrays import Array
from outsample.numerals import percent
from outsample.report.plots.judged import Curve, Judged, across, curve_lines
from outsample.report.plots.marks import UNIT, reference
from outsample.report.plots.panel import Axis, Line, Panel


def precision_recall(judged: Judged) -> list[Panel]:
    """Precision against recall; for many classes, each against the rest."""
    return [
        Panel(
            judged.titled("Precision-recall curve", name),
            f"At 80% found, {across(curves, _right, percent)} of alarms are right.",
            # A slope between the points would promise too much.
            [*_chance(curves), *curve_lines(curves, _points, steps=True)],
            Axis("Found (recall)", UNIT),
            Axis("Right alarms (precision)", UNIT),
        )
        for name, curves in judged.curves.items()
    ]


def _points(curve: Curve) -> tuple[Array, Array]:
    return np.r_[0, curve.recall], np.r_[curve.precision[0], curve.precision]


def _right(curve: Curve) -> float:
    return float(curve.precision[curve.recall.searchsorted(0.8)])


def _chance(curves: list[Curve]) -> list[Line]:
    shares = [*{round(curve.prevalence, 9) for curve in curves}]
    return [reference([0, 1], shares * 2)] if len(shares) == 1 else []
