"""One plot, described before it is drawn, and the colours that all plots share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from outsample.arrays import Array
from outsample.report.text import short

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes

    from outsample.inference.estimates import Estimate
else:
    Axes = Any  # Matplotlib is slow to import, so that waits until a plot is drawn

# Okabe and Ito's colours, which stay apart under every common colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, RED = COLOURS[:2]
INK, GREY, FAINT = "#1f2933", "#66727f", "#c5ccd3"
MOST_POINTS = 1_000
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "o^sDvP"


@dataclass(frozen=True)
class Panel:
    """`draw` adds the data to an Axes. Whatever it gives a `label` goes into the legend."""

    title: str
    description: str  # for those who cannot see it
    draw: Callable[[Axes], None]
    x: str = ""
    y: str = ""
    size: tuple[float, float] = (3.2, 2.7)  # inches, without the legend


def text(words: str, width: int = 24) -> str:
    """Users' text for Matplotlib, which reads $ as mathematics and hides a label led by _."""
    words = short(words, width).replace("$", r"\$")
    return f" {words}" if words.startswith("_") else words


def line_style(number: int) -> dict[str, Any]:
    """Series differ in more than colour, so that they survive a grey printer."""
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": _DASHES[number % len(_DASHES)]}


def point_style(number: int) -> dict[str, Any]:
    marker = _MARKERS[number % len(_MARKERS)]
    colour = COLOURS[number % len(COLOURS)]
    return {"color": colour, "marker": marker, "linestyle": "", "markeredgewidth": 0}


def reference(ax: Axes, x: Sequence[float], y: Sequence[float]) -> None:
    """What chance or perfection would give."""
    ax.plot(x, y, color=GREY, linewidth=0.8, linestyle=(0, (2, 3)), zorder=1)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """One row for each name, the first at the top."""
    ax.set_yticks(range(len(names)), [text(name) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)


def rows_size(rows: int) -> tuple[float, float]:
    return 5.6, 0.8 + 0.24 * rows


def scatter(ax: Axes, x: Array, y: Array) -> None:
    """A fixed sample of the points, which keeps the picture small and readable."""
    shown = np.random.default_rng(0).choice(len(x), min(len(x), MOST_POINTS), replace=False)
    ax.plot(x[shown], y[shown], alpha=0.35 if len(shown) > 200 else 0.7, **point_style(0))


def intervals(ax: Axes, estimates: Sequence["Estimate"], colours: Sequence[str]) -> None:
    """A point and its interval on each row."""
    for row, (estimate, colour) in enumerate(zip(estimates, colours, strict=True)):
        if estimate.low is not None and estimate.high is not None:
            ax.plot([estimate.low, estimate.high], [row, row], color=colour, alpha=0.5)
        if estimate.value is not None:
            ax.plot(estimate.value, row, "o", color=colour, markersize=5)


def training_line(ax: Axes, x: Sequence[float], y: Sequence[float]) -> None:
    """A measure on the rows that a model was fitted to."""
    ax.plot(x, y, color=RED, linestyle="--", linewidth=1.3, label="training")
