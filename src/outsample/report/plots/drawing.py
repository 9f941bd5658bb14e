"""Panels as SVG for the page, and as figures for Python. Nothing here uses pyplot."""

import contextlib
import functools
import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import AutoLocator, Formatter, MaxNLocator, ScalarFormatter
from rich.cells import cell_len

from outsample.report.plots.panel import FAINT, GREY, INK, Panel, text

LETTER, LINE = 0.072, 0.18  # inches
ACROSS = 3  # panels of a figure
_OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei", "Malgun Gothic"),
    *("Noto Sans Devanagari", "Noto Sans Thai", "Nirmala UI", "Arial Unicode MS"),
)
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.7,
    "lines.markersize": 4,
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "outsample",
}
_styling = threading.RLock()  # Matplotlib's settings are global


class ShownFigure(Figure):
    """A figure that a notebook shows, although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


class Compact(Formatter):
    """Ticks such as 0.25 and 40k, with no offset to overlook."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:z.10g}"

    def format_ticks(self, values: list[float]) -> list[str]:
        largest = max(map(abs, values), default=0)
        unit, suffix = (1e6, "M") if 1e6 <= largest < 1e10 else (1e3, "k")
        if not 1e4 <= largest < 1e10:
            unit, suffix = 1, ""
        noise = 1e-12 * largest
        return [f"{self(v / unit)}{suffix}" if abs(v) > noise else "0" for v in values]


def svg(panel: Panel) -> str:
    """Margins are reckoned from the labels' lengths: a layout engine would treble the time."""
    with _styled(["sans-serif"]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        matplotlib.rcParams["font.sans-serif"] = ["Segoe UI", "Helvetica", "Arial", "DejaVu Sans"]
        figure = Figure()
        ax = figure.add_axes((0, 0, 1, 1))
        legend_rows = draw(panel, ax)
        width, height = panel.size[0], panel.size[1] + LINE * legend_rows
        ticks = ax.yaxis.get_major_formatter().format_ticks(list(ax.yaxis.get_majorticklocs()))
        left = 0.14 + LETTER * max(map(cell_len, ticks), default=0) + LINE * bool(panel.y)
        bottom = 0.28 + LINE * bool(panel.x)
        inner = width - left - 0.16, panel.size[1] - bottom - 0.1
        figure.set_size_inches(width, height)
        ax.set_position((left / width, bottom / height, inner[0] / width, inner[1] / height))
        ax.xaxis.set_label_coords(0.5, -0.27 / inner[1])
        ax.yaxis.set_label_coords((LINE - 0.02 - left) / inner[0], 0.5)
        ax.set_title("", y=1)  # spares a pass that would place it
        picture = io.StringIO()
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return picture.getvalue()


def figure_of(panels: Sequence[Panel], ax: Any = None) -> Figure:
    """The panels side by side or, given one or more Axes, as many of them as there are Axes."""
    with _styled(_installed_fonts()):
        axes = _grid(panels) if ax is None else list(np.ravel(ax))
        for panel, each in zip(panels, axes, strict=False):
            rows = draw(panel, each)
            pad = 6 + 72 * LINE * rows
            each.set_title(text(panel.title, 44), loc="left", pad=pad, fontsize=10)
            for label in (*each.get_xticklabels(), *each.get_yticklabels(), *each.texts):
                label.set_fontfamily(_installed_fonts())
    figure: Figure = axes[0].figure.figure
    return figure


def draw(panel: Panel, ax: Axes) -> int:
    """Draw and dress a panel, and say how many rows its legend has."""
    panel.draw(ax)
    for axis, label in ((ax.xaxis, panel.x), (ax.yaxis, panel.y)):
        axis.set_label_text(text(label, 38), fontfamily=matplotlib.rcParams["font.family"])
        if isinstance(axis.get_major_locator(), AutoLocator):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        if isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(Compact())
    ax.tick_params(length=0, pad=5, labelcolor=GREY, labelsize=8.5)
    handles, labels = ax.get_legend_handles_labels()
    if not handles:
        return 0
    longest = 0.5 + LETTER * max(map(cell_len, labels))
    columns = max(1, int((panel.size[0] - 0.5) // longest))
    spacing = {"borderpad": 0, "borderaxespad": 0, "columnspacing": 1, "labelspacing": 0.4}
    ax.legend(
        handles, labels, loc=(0, 1.03), ncols=columns, frameon=False, fontsize=8.5,
        handlelength=1.8, handletextpad=0.4, **spacing,
    )  # fmt: skip
    return math.ceil(len(handles) / columns)


def _grid(panels: Sequence[Panel]) -> list[Axes]:
    across = min(len(panels), ACROSS)
    down = math.ceil(len(panels) / across)
    width, height = (max(sizes) for sizes in zip(*(panel.size for panel in panels), strict=True))
    figure = ShownFigure(((width + 0.6) * across, (height + 0.7) * down), layout="constrained")
    return [figure.add_subplot(down, across, at + 1) for at in range(len(panels))]


@contextlib.contextmanager
def _styled(fonts: Sequence[str]) -> Iterator[None]:
    with _styling, matplotlib.rc_context({**_STYLE, "font.family": list(fonts)}):
        yield


@functools.cache
def _installed_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)]
