"""The share of a class that is found, against the share of false alarms."""

import functools

import numpy as np

from outsample.arrays import Array
from outsample.measures.curves import AUC
from outsample.numerals import percent
from outsample.report.plots.judged import POINTS, Curve, Judged, across, curve_lines
from outsample.report.plots.marks import (
    UNIT,
    reference,
)
from outsample.report.plots.panel import (
    Axis,
    Panel,
)

HAIR = 1e-12  # to either side of a jump


def roc(judged: Judged) -> list[Panel]:
    """The ROC curve; for many classes, each against the rest."""
    points = functools.cache(_points)
    x, y = Axis("False alarms (1 − specificity)", UNIT), Axis("Found (recall)", UNIT)

    def found(curve: Curve) -> float:
        return float(np.interp(0.1, *points(curve)))

    return [
        Panel(
            judged.titled("ROC curve", name),
            f"At 10% false alarms, {across(curves, found, percent)} of the class is found.",
            [reference([0, 1], [0, 1]), *curve_lines(curves, points)],
            x,
            y,
        )
        for name, curves in judged.curves.items()
    ]


def _points(curve: Curve) -> tuple[Array, Array]:
    """The folds' curves are averaged as their AUCs are, so that the area is the AUC."""
    parts = AUC.parts(curve.rows)
    folds = [Curve.of("", curve.rows, curve.code, part) for part in parts] if parts[1:] else []
    if not (folds := [fold for fold in folds if fold.found[-1] and fold.alarms[-1]]):
        return _corners(curve)
    corners = [*map(_corners, folds)]
    alarms = np.unique(np.concatenate([x for x, _ in corners]))
    alarms = alarms[np.unique(np.linspace(0, len(alarms) - 1, POINTS).round().astype(int))]
    sides = np.column_stack([alarms - HAIR, alarms + HAIR]).ravel()
    found = [np.interp(sides, *each) for each in corners]
    return alarms.repeat(2), np.average(found, axis=0, weights=[fold.found[-1] for fold in folds])


def _corners(curve: Curve) -> tuple[Array, Array]:
    return np.r_[0, curve.alarms / curve.alarms[-1]], np.r_[0, curve.recall]
