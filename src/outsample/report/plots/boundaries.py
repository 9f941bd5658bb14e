"""Where each leading learner changes its mind, on a plane."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from outsample.arrays import Array
from outsample.explain.explanation import Boundaries
from outsample.report.plots.panel import COLOURS, Panel, point_style, text
from outsample.report.text import named
from outsample.study.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def boundaries(result: Result) -> list[Panel]:
    """The leading learners, refitted on two useful columns or two principal components."""
    plane = result.explanation and result.explanation.boundaries
    if not plane:
        return []
    x, y = plane.axes
    description = f"The class that it finds likeliest from {named(x)} and {named(y)} alone."
    return [
        Panel(learner, description, partial(_draw, plane, scores), x, y)
        for learner, scores in plane.scores.items()
    ]


def _draw(plane: Boundaries, scores: Array, ax: "Axes") -> None:
    scores = scores - 1e-6 * np.arange(scores.shape[2])  # a tie goes to the first class
    for code, label in enumerate(plane.labels):
        lead = scores[..., code] - np.delete(scores, code, axis=2).max(axis=2)
        if lead.max() > 0:
            levels = [0, lead.max() + 1]
            ax.contourf(plane.across, plane.up, lead, levels, colors=[COLOURS[code]], alpha=0.16)
        x, y = plane.points[plane.classes == code].T
        ax.plot(x, y, label=text(label, 12), markersize=3.6, alpha=0.85, **point_style(code))
    ax.set(xlim=plane.across[[0, -1]], ylim=plane.up[[0, -1]])
