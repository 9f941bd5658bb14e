"""A tree-augmented network: the columns in a ring around the target, with their links."""

from collections.abc import Iterator

import numpy as np

from outsample.data.words import counted
from outsample.learners.bayes.network import Graph
from outsample.report.plots.panel import BLUE, FAINT, Axes, Panel, text

LETTERS = 22
MARGIN = 1.5  # inches around the ring, for the names


def graph(network: Graph) -> list[Panel]:
    """Each column stands just after its parent where it can, so that no links cross."""
    if not (count := len(network.columns)):
        return []
    angles = np.empty(count)
    angles[[*_depth_first(network, None)]] = np.linspace(180, -180, count, endpoint=False)
    radius = max(1.1, 0.024 * count)
    x, y = radius * np.cos(np.radians(angles)), radius * np.sin(np.radians(angles))
    links = [(parent, child) for child, parent in enumerate(network.parents) if parent is not None]

    def draw(ax: Axes) -> None:
        spokes = (np.column_stack([0 * end, end, end * np.nan]).ravel() for end in (x, y))
        ax.plot(*spokes, color=FAINT, linewidth=0.6)
        ax.plot(x, y, "o", color=BLUE)
        for parent, child in links:
            turn = (angles[parent] - angles[child] + 180) % 360 - 180
            bend = _bend(turn)
            arrow = {"arrowstyle": "-|>", "color": BLUE, "connectionstyle": f"arc3,rad={bend:.3f}"}
            ax.annotate("", (x[child], y[child]), (x[parent], y[parent]), arrowprops=arrow)
        for name, angle, *place in zip(network.columns, angles, x, y, strict=True):
            left, (across, up) = abs(angle) > 90, np.array(place) * (1 + 0.08 / radius)
            ax.text(
                across, up, text(name, LETTERS), fontsize=8.5, rotation=angle + 180 * left,
                rotation_mode="anchor", ha="right" if left else "left", va="center",
            )  # fmt: skip
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": FAINT}
        ax.text(0, 0, text(network.target, 16), ha="center", va="center", bbox=box)
        ax.set(xlim=(-reach, reach), ylim=(-reach, reach), xticks=[], yticks=[], aspect="equal")
        ax.set_axis_off()

    longest = max(len(text(name, LETTERS)) for name in network.columns)
    reach = radius + 0.2 + MARGIN * longest / LETTERS
    description = (
        f"Every column depends on the target. An arrow leads to a column from another that it "
        f"also depends on: {counted(len(links), 'arrow')} among {counted(count, 'column')}."
    )
    return [Panel("The network", description, draw, size=(2 * reach + 0.3, 2 * reach + 0.4))]


def _bend(turn: float) -> float:
    """Towards the middle, but round it where the link would seem to pass through the target."""
    return float(np.sign(turn) * (-0.35 if abs(turn) > 150 else 0.8 * (1 - abs(turn) / 180) ** 3))


def _depth_first(network: Graph, parent: int | None) -> Iterator[int]:
    for child in (at for at, above in enumerate(network.parents) if above == parent):
        yield child
        yield from _depth_first(network, child)
