"""An additive model: a curve for each column, all on one scale, and a heat map for each pair."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.data.spelling import date_text
from outsample.learners.curves.model import Curves, DrawnTerm
from outsample.numerals import figure
from outsample.report.plots.panel import (
    COLOURS,
    Axes,
    Panel,
    line_style,
    name_rows,
    point_style,
    text,
)
from outsample.report.text import named, short

MOST_CURVES, MOST_PAIRS = 15, 6
MOST_LEVELS = 12
SIZE = 3.2, 2.3


def curves(model: Curves) -> list[Panel]:
    """The strongest terms. The printed tables have them all."""
    alone = [term for term in model.terms if len(term.columns) == 1][:MOST_CURVES]
    pairs = [term for term in model.terms if len(term.columns) == 2][:MOST_PAIRS]
    cells = np.concatenate([[0.0], *(term.values.ravel() for term in alone)])
    limits = cells.min() - 0.08 * np.ptp(cells), cells.max() + 0.08 * np.ptp(cells)
    return [
        *(_curve(term, model.sums, limits) for term in alone),
        *(_pair(term, model.sums) for term in pairs),
    ]


def _curve(term: DrawnTerm, sums: Sequence[str], limits: tuple[float, float]) -> Panel:
    [column], [points], values = term.columns, term.points, term.values[:-1, : len(COLOURS)]
    adds = f"Adds to {short(sums[0] if len(sums) == 1 else 'the score', 24)}"
    labels = [text(each.removeprefix("score of "), 14) for each in sums] if sums[1:] else [None]
    description = f"{named(column)} adds from {figure(values.min())} to {figure(values.max())}."
    if not isinstance(points[0], str):
        if term.values[-1].any() and len(sums) == 1:
            description += f" A gap adds {figure(term.values[-1, 0])}."
        draw = partial(_draw_line, points, column in term.dates, values, labels, limits)
        return Panel(short(column, 60), description, draw, column, adds, SIZE)
    shown = np.argsort(-np.abs(values).max(axis=1), kind="stable")[:MOST_LEVELS]
    shown = shown[np.argsort(-values[shown, 0], kind="stable")]
    draw = partial(_draw_levels, [str(points[at]) for at in shown], values[shown], labels, limits)
    return Panel(short(column, 60), description, draw, adds, "", SIZE)


def _draw_line(
    knots: Sequence[float | str],
    dated: bool,
    values: Array,
    labels: Sequence[str | None],
    limits: tuple[float, float],
    ax: Axes,
) -> None:
    for number, (heights, label) in enumerate(zip(values.T, labels, strict=False)):
        ax.plot(knots, heights, label=label, marker=".", **line_style(number))
    ax.set_ylim(limits)
    if dated:
        first, last = float(knots[0]), float(knots[-1])
        ticks = np.linspace(first, last, 3) // 1 if last - first >= 2 else np.array([first, last])
        ax.set_xticks(ticks, [date_text(tick) for tick in ticks], fontsize=8)


def _draw_levels(
    levels: Sequence[str],
    values: Array,
    labels: Sequence[str | None],
    limits: tuple[float, float],
    ax: Axes,
) -> None:
    for number, (effects, label) in enumerate(zip(values.T, labels, strict=False)):
        ax.plot(effects, range(len(levels)), label=label, markersize=7, **point_style(number))
    name_rows(ax, [short(level, 16) for level in levels])
    ax.set_xlim(limits)


def _tick(point: float | str, dated: bool) -> str:
    if isinstance(point, str):
        return text(point, 10)
    return date_text(point) if dated else f"{point:.4g}"


def _pair(term: DrawnTerm, sums: Sequence[str]) -> Panel:
    output = int(np.abs(term.values).max(axis=(0, 1)).argmax())
    values = term.values[:-1, :-1, output]
    reach = np.abs(values).max()
    down, across = (
        [_tick(point, column in term.dates) for point in points]
        for column, points in zip(term.columns, term.points, strict=True)
    )

    def draw(ax: Axes) -> None:
        ax.pcolormesh(values, cmap="RdBu_r", vmin=-reach, vmax=reach)
        ax.set_xticks(np.arange(len(across)) + 0.5, across, rotation=30, ha="right")
        ax.set_yticks(np.arange(len(down)) + 0.5, down)

    description = (
        f"Beyond their curves, together they add from {figure(values.min())} (blue) "
        f"to {figure(values.max())} (red) to the {short(sums[output], 40)}."
    )
    title = " by ".join(short(column, 28) for column in term.columns)
    return Panel(title, description, draw, term.columns[1], term.columns[0], SIZE)
