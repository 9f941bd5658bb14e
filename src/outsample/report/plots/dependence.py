"""How the prediction moves with each leading column."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from outsample.explain.explanation import Dependence
from outsample.numerals import figure, percent
from outsample.report.plots.panel import Panel, line_style, name_rows, point_style, text
from outsample.report.text import named, sentence, short
from outsample.study.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def dependence(result: Result) -> list[Panel]:
    """Partial dependence: a panel for each leading column, all on one scale."""
    found = result.explanation.dependences if result.explanation else ()
    if not found:
        return []
    low, high = min(each.means.min() for each in found), max(each.means.max() for each in found)
    limits = (low - 0.08 * (high - low), high + 0.08 * (high - low))
    panels = []
    for each in found:
        output = "Mean probability" if each.outputs else "Mean prediction"
        if len(each.outputs) == 1:
            output = f"Probability of {short(each.outputs[0], 12)}"
        x, y = (output, "") if each.levels else (each.column, output)
        draw = partial(_draw, each, limits)
        panels.append(Panel(short(each.column, 60), _described(each), draw, x, y, (3.2, 2.3)))
    return panels


def _described(each: Dependence) -> str:
    moved = int(np.ptp(each.means, axis=0).argmax())
    means, said = each.means[:, moved], percent if each.outputs else figure

    first, last = sorted([int(means.argmin()), int(means.argmax())])
    whose = named(each.outputs[moved]) if len(each.outputs) > 1 else "the prediction"
    if each.levels:
        ends = (f"{said(means[at])} for {named(each.levels[at])}" for at in (first, last))
        return sentence(f"{whose} is {' and '.join(ends)}")
    way = "rises" if means[last] > means[first] else "falls"
    return (
        f"Between {each.values[first]:.6g} and {each.values[last]:.6g}, {whose} {way} "
        f"from {said(means[first])} to {said(means[last])}."
    )


def _draw(each: Dependence, limits: tuple[float, float], ax: "Axes") -> None:
    for number, means in enumerate(each.means.T):
        label = text(each.outputs[number], 12) if len(each.outputs) > 1 else None
        if each.levels:
            ax.plot(means, each.values, label=label, markersize=7, **point_style(number))
        else:
            ax.plot(each.values, means, label=label, marker=".", **line_style(number))
    if each.levels:
        name_rows(ax, [short(level, 16) for level in each.levels])
        ax.grid(axis="y", alpha=0.3)
    ax.set(**{"xlim" if each.levels else "ylim": limits})
