"""Panels as Matplotlib figures, for Python. Nothing here uses pyplot."""

import functools
import io
import math
import threading
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.axis import XAxis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import Formatter, MaxNLocator

from outsample.numerals import figure
from outsample.report.plots import labels
from outsample.report.plots.panel import FAINT, GREY, INK, Area, Axis, Line, Panel, Text
from outsample.report.text import plain

PIXELS_PER_INCH, POINTS_PER_PIXEL = 96, 0.75
ACROSS = 3  # panels of a figure
KEY, NAMES = 50, 0.5  # the pixels of a legend's sample, and the share of a panel for names
MOST_NAMES = 40  # along an axis
_OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei", "Malgun Gothic"),
    *("Noto Sans Devanagari", "Noto Sans Thai", "Nirmala UI", "Arial Unicode MS"),
)
_STYLE: dict[Any, Any] = {
    "font.size": POINTS_PER_PIXEL * labels.FONT,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_styling = threading.RLock()  # Matplotlib's settings are global


class ShownFigure(Figure):
    """A figure that a notebook shows, although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


class Ticks(Formatter):
    """As on the page, with no offset to overlook."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return figure(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        return labels.tick_labels(values)


class Spaced(MaxNLocator):
    """Round numbers, but no more of them than fit side by side."""

    def __call__(self) -> Any:
        ticks = super().__call__()
        if not isinstance(self.axis, XAxis) or len(ticks) < 2:
            return ticks
        axes, (low, high) = self.axis.axes, self.axis.get_view_interval()
        room = axes.bbox.width * PIXELS_PER_INCH / axes.figure.dpi
        step = ticks[1] - ticks[0]
        needed = max(map(labels.width, labels.tick_labels(ticks))) + 8
        stride = math.ceil(needed / (room * step / abs(high - low)))
        inside = [tick for tick in ticks if min(low, high) <= tick <= max(low, high)]
        return ticks if stride < 2 else inside[::stride]


def figure_of(panels: Sequence[Panel], ax: Any = None) -> Figure:
    """The panels side by side or, given one or more Axes, as many of them as there are Axes."""
    with _styling, matplotlib.rc_context({**_STYLE, "font.family": _installed_fonts()}):
        axes = _grid(panels) if ax is None else list(np.ravel(ax))
        for panel, each in zip(panels, axes, strict=False):
            _draw(panel, each)
    drawn: Figure = axes[0].figure.figure
    return drawn


def _draw(panel: Panel, ax: Axes) -> None:
    handles = []
    for mark in panel.marks:
        if isinstance(mark, Text):
            _text(mark, ax)
        else:
            drawn = _line(mark, ax) if isinstance(mark, Line) else _area(mark, ax)
            handles += [drawn] * bool(mark.label)
    _dress(ax.xaxis, panel.x, panel.size[0])
    _dress(ax.yaxis, panel.y, panel.size[0], 2 if panel.size[1] > 36 * len(panel.y.names) else 1)
    ax.set(xlim=panel.limits("x"), ylim=panel.limits("y"))
    ax.spines["bottom"].set_visible(not panel.x.hidden)
    ax.spines["left"].set_visible(not panel.y.hidden)
    ax.tick_params(length=0, pad=5, labelcolor=GREY, labelsize=_STYLE["font.size"])
    if sum(labels.width(name) + 8 for name in panel.x.names) > 0.6 * panel.size[0]:
        ax.tick_params("x", labelrotation=90)
    rows = 0
    if handles:
        beside = min(max(map(labels.width, panel.y.names), default=0), NAMES * panel.size[0])
        room = panel.size[0] - beside
        names = labels.told_apart([mark.label for mark in panel.legend], room - KEY)
        columns = max(1, int(room // (KEY + max(labels.width(name) for [name] in names))))
        spacing = {"borderpad": 0, "borderaxespad": 0, "columnspacing": 1, "labelspacing": 0.4}
        said = [*map(_literal, names)]
        ax.legend(handles, said, loc=(0, 1.03), ncols=columns, frameon=False, **spacing)
        rows = math.ceil(len(handles) / columns)
    title = _literal(labels.fitted(panel.title, 0.9 * panel.size[0], 2))
    ax.set_title(title, loc="left", pad=6 + 13 * rows, fontsize=10)
    for label in (ax.xaxis.label, ax.yaxis.label, *ax.get_xticklabels(), *ax.get_yticklabels()):
        label.set_fontfamily(_installed_fonts())


def _dress(drawn: DrawnAxis, axis: Axis, room: float, lines: int = 1) -> None:
    drawn.set_label_text(_literal(labels.fitted(axis.title, room, 2)))
    if (ticks := dict(enumerate(axis.names)) or axis.ticks) is None:
        drawn.set_major_locator(Spaced(5, steps=[1, 2, 5, 10], integer=axis.whole))
        drawn.set_major_formatter(Ticks())
        return
    stride = len(ticks) // (MOST_NAMES + 1) + 1
    names = labels.told_apart([*ticks.values()][::stride], NAMES * room, lines)
    drawn.set_ticks([*ticks][::stride], [*map(_literal, names)])


def _line(mark: Line, ax: Axes) -> Any:
    [line] = ax.plot(
        mark.x,
        mark.y,
        color=mark.colour,
        alpha=mark.alpha,
        label=mark.label,
        linewidth=POINTS_PER_PIXEL * mark.width,
        linestyle=(0, mark.dashes) if mark.dashes else "-" if mark.width else "",
        drawstyle="steps-pre" if mark.steps else "default",
        marker=mark.marker,
        markersize=POINTS_PER_PIXEL * mark.size,
        markerfacecolor="white" if mark.hollow else mark.colour,
        markeredgewidth=float(mark.hollow),
    )
    return line


def _area(mark: Area, ax: Axes) -> Any:
    corners = np.column_stack([mark.x, mark.y]).astype(float)
    known = np.isfinite(corners).all(axis=1)
    codes = np.where(np.r_[False, known[:-1]][: len(known)], Path.LINETO, Path.MOVETO)
    outline = Path(corners[known], codes[known])
    return ax.add_patch(PathPatch(outline, color=mark.colour, alpha=mark.alpha, linewidth=0))


def _text(mark: Text, ax: Axes) -> None:
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": mark.box}
    ax.text(
        mark.x,
        mark.y,
        _literal(mark.lines),
        color=mark.colour,
        ha=_ALIGNMENTS[mark.anchor],
        va="center",
        rotation=mark.rotation,
        rotation_mode="anchor",
        bbox=box if mark.box else None,
    )


def _literal(lines: Sequence[str]) -> str:
    """Matplotlib reads $ as mathematics, and hides a label that starts with _."""
    words = "\n".join(map(plain, lines)).replace("$", r"\$")
    return f" {words}" if words.startswith("_") else words


def _grid(panels: Sequence[Panel]) -> list[Axes]:
    across = min(len(panels), ACROSS)
    down = math.ceil(len(panels) / across)
    width, height = np.max([panel.size for panel in panels], axis=0) / PIXELS_PER_INCH
    drawn = ShownFigure(((width + 0.6) * across, (height + 0.7) * down), layout="constrained")
    return [drawn.add_subplot(down, across, at + 1) for at in range(len(panels))]


@functools.cache
def _installed_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)]
