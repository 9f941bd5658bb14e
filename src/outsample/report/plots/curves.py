"""An additive model: a curve for each column, all on one scale, and a heat map for each pair."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.data.spelling import date_text
from outsample.learners.curves.model import Curves, DrawnTerm
from outsample.numerals import decimals_for, figure, number
from outsample.report.plots.marks import (
    cells,
    guides,
    points,
    series,
)
from outsample.report.plots.panel import (
    COLOURS,
    Axis,
    Panel,
    padded,
)
from outsample.report.text import short

MOST_CURVES, MOST_PAIRS = 15, 6
MOST_LEVELS = 12
SIZE = 306, 220
SHADES = ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b")


def curves(model: Curves) -> list[Panel]:
    """The strongest terms. The printed tables have them all."""
    alone = [term for term in model.terms if len(term.columns) == 1][:MOST_CURVES]
    pairs = [term for term in model.terms if len(term.columns) == 2][:MOST_PAIRS]
    limits = padded(np.concatenate([[0.0], *(term.values.ravel() for term in alone)]), 0.08)
    panels = [_curve(term, model.sums, limits) for term in alone]
    panels += [_pair(term, model.sums) for term in pairs]
    if len(panels) < len(model.terms):
        some = f" These are the {len(panels)} strongest of {len(model.terms):,} terms."
        panels[-1] = replace(panels[-1], description=panels[-1].description + some)
    return panels


def _curve(term: DrawnTerm, sums: Sequence[str], limits: tuple[float, float]) -> Panel:
    [column], [knots], values = term.columns, term.points, term.values[:-1, : len(COLOURS)]
    adds = Axis(f"Adds to {sums[0] if len(sums) == 1 else 'the score'}", limits)
    labels = [each.removeprefix("score of ") for each in sums] if sums[1:] else [""]
    title, places = short(column, 120), decimals_for([np.abs(values).max()])
    description = f"It adds from {figure(values.min(), places)} to {figure(values.max(), places)}."
    if len(sums) > len(COLOURS):
        description += f" These are the first {len(COLOURS)} of {len(sums)} classes."
    if not isinstance(knots[0], str):
        if term.values[-1].any() and len(sums) == 1:
            description += f" A gap adds {figure(term.values[-1, 0], places)}."
        x = np.array(knots)
        lines = [series(at, x, y, labels[at], marker="o", size=4) for at, y in enumerate(values.T)]
        days = np.linspace(x[0], x[-1], 3) // 1 if x[-1] - x[0] >= 2 else x[[0, -1]]
        ticks = {day: date_text(day) for day in days} if column in term.dates else None
        return Panel(title, description, lines, Axis(column, ticks=ticks), adds, SIZE)
    shown = np.argsort(-np.abs(values).max(axis=1), kind="stable")[:MOST_LEVELS]
    shown = shown[np.argsort(-values[shown, 0], kind="stable")]
    if len(shown) < len(knots):
        description += f" These are the {len(shown)} strongest of {len(knots):,} levels."
    rows = np.arange(len(shown))
    lines = guides(len(shown), limits)
    lines += [points(at, x, rows, labels[at], size=8) for at, x in enumerate(values[shown].T)]
    size = SIZE[0], max(SIZE[1], 60 + 29 * len(shown))
    return Panel(title, description, lines, adds, Axis(names=[str(knots[k]) for k in shown]), size)


def _tick(point: float | str, dated: bool) -> str:
    if isinstance(point, str):
        return point
    return date_text(point) if dated else number(point, 4)


def _pair(term: DrawnTerm, sums: Sequence[str]) -> Panel:
    output = int(np.abs(term.values).max(axis=(0, 1)).argmax())
    values = term.values[:-1, :-1, output]
    reach = np.abs(values).max() or 1.0
    levels = np.digitize(values, np.linspace(-reach, reach, len(SHADES) + 1)[1:-1])
    down, across = (
        Axis(column, names=[_tick(knot, column in term.dates) for knot in knots])
        for column, knots in zip(term.columns, term.points, strict=True)
    )
    low, high = (figure(end, decimals_for([reach])) for end in (values.min(), values.max()))
    description = (
        f"Beyond their curves, together they add from {low} (blue) "
        f"to {high} (red) to the {short(sums[output], 80)}."
    )
    title = " by ".join(short(column, 60) for column in term.columns)
    marks = [cells(levels == level, colour) for level, colour in enumerate(SHADES)]
    return Panel(title, description, marks, across, down, SIZE)
