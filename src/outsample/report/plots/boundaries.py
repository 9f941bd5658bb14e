"""Where each leading learner changes its mind, on a plane."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import numpy as np
from contourpy import contour_generator

from outsample.arrays import Array
from outsample.explain.explanation import Boundaries
from outsample.report.plots.marks import points
from outsample.report.plots.panel import COLOURS, Area, Axis, Panel
from outsample.report.text import named
from outsample.study.result import Result

if TYPE_CHECKING:
    from contourpy._contourpy import FillReturn_ChunkCombinedOffset


def boundaries(result: Result) -> list[Panel]:
    """The leading learners, refitted on two useful columns or two principal components."""
    plane = result.explanation and result.explanation.boundaries
    if not plane:
        return []
    x, y = plane.axes
    description = f"The class that it finds likeliest from {named(x)} and {named(y)} alone."
    across = Axis(x, (plane.across[0], plane.across[-1]))
    up = Axis(y, (plane.up[0], plane.up[-1]))
    by_class = (plane.points[plane.classes == code] for code in range(len(plane.labels)))
    rows = [
        points(code, own[:, 0], own[:, 1], plane.labels[code], size=4.8, alpha=0.85)
        for code, own in enumerate(by_class)
    ]
    return [
        Panel(learner, description, [*_regions(plane, scores), *rows], across, up)
        for learner, scores in plane.scores.items()
    ]


def _regions(plane: Boundaries, scores: Array) -> Iterator[Area]:
    scores = scores - 1e-6 * np.arange(scores.shape[2])  # a tie goes to the first class
    for code in range(len(plane.labels)):
        lead = scores[..., code] - np.delete(scores, code, axis=2).max(axis=2)
        if lead.max() > 0:
            tracer = contour_generator(
                plane.across, plane.up, lead, fill_type="ChunkCombinedOffset"
            )
            filled = cast("FillReturn_ChunkCombinedOffset", tracer.filled(0, np.inf))
            [corners], [starts] = filled
            if corners is not None and starts is not None:
                x, y = np.insert(corners, starts[1:].astype(int), np.nan, axis=0).T
                yield Area(x, y, COLOURS[code], alpha=0.16)
