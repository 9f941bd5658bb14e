"""A tree-augmented network: the columns in a ring around the target, with their links."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from outsample.data.words import counted
from outsample.learners.bayes.network import Diagram
from outsample.report.plots.labels import fitted, told_apart, width
from outsample.report.plots.marks import (
    pieces,
    points,
)
from outsample.report.plots.panel import (
    FAINT,
    Area,
    Axis,
    Line,
    Mark,
    Panel,
    Text,
)

NAME = 170  # pixels, as are all lengths here
HEAD = 8  # of an arrow


def graph(network: Diagram) -> list[Panel]:
    """Each column stands just after its parent where it can, so that no links cross."""
    if not (count := len(network.columns)):
        return []
    angles = np.empty(count)
    angles[[*_depth_first(network, None)]] = np.linspace(180, -180, count, endpoint=False)
    radius = max(100, 2.4 * count)
    places = radius * np.exp(1j * np.radians(angles))
    links = [(parent, child) for child, parent in enumerate(network.parents) if parent is not None]
    marks: list[Mark] = [
        Line(pieces(0, places.real), pieces(0, places.imag), FAINT, width=0.8),
        points(0, places.real, places.imag),
    ]
    for parent, child in links:
        turn = (angles[parent] - angles[child] + 180) % 360 - 180
        marks += _arrow(places[parent], places[child], _bend(turn))
    names = told_apart(network.columns, NAME)
    for name, angle, place in zip(names, angles, places * (1 + 8 / radius), strict=True):
        left = abs(angle) > 90
        anchor: Literal["start", "end"] = "end" if left else "start"
        marks.append(Text(place.real, place.imag, name, anchor, rotation=angle + 180 * left))
    marks.append(Text(0, 0, fitted(network.target, radius, 2), box=FAINT))

    reach = radius + 14 + max(width(name) for [name] in names)
    axis = Axis(limits=(-reach, reach), ticks={})
    description = (
        f"Every column depends on the target. An arrow leads to a column from another that it "
        f"also depends on: {counted(len(links), 'arrow')} among {counted(count, 'column')}."
    )
    return [
        Panel(
            "Tree-augmented naive Bayes",
            description,
            marks,
            axis,
            axis,
            (2 * reach + 7, 2 * reach + 26),
        )
    ]


def _arrow(start: complex, end: complex, bend: float) -> list[Mark]:
    """A quadratic Bézier curve, whose control point is `bend` times its length to the right."""
    control, along = (start + end) / 2 - 1j * bend * (end - start), np.linspace(0, 1, 17)
    curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
    back = (control - end) / abs(control - end)
    head = end + back * (3 + HEAD * np.array([0, 1 + 0.4j, 1 - 0.4j]))
    return [Line(curve.real, curve.imag, width=1.3), Area(head.real, head.imag)]


def _bend(turn: float) -> float:
    """Towards the middle, but round it where the link would seem to pass through the target."""
    return float(np.sign(turn) * (-0.35 if abs(turn) > 150 else 0.8 * (1 - abs(turn) / 180) ** 3))


def _depth_first(network: Diagram, parent: int | None) -> Iterator[int]:
    for child in (at for at, above in enumerate(network.parents) if above == parent):
        yield child
        yield from _depth_first(network, child)
