"""The marks that several plots share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from outsample.arrays import Array
from outsample.report.plots.panel import BLUE, COLOURS, FAINT, GREY, RED, Area, Line, Numbers

if TYPE_CHECKING:
    from outsample.inference.estimates import Estimate

MOST_POINTS = 1_000
UNIT = (-0.02, 1.02)  # the limits of a share
_DASHES = ((), (3.7, 1.6), (6, 1.6, 1, 1.6), (1, 1.6))
_MARKERS = "o^sDvP"


def series(number: int, x: Numbers, y: Numbers, label: str = "", **style: Any) -> Line:
    """Series differ in more than colour, so that they survive a grey printer."""
    colour, dashes = COLOURS[number % len(COLOURS)], _DASHES[number % len(_DASHES)]
    return replace(Line(x, y, colour, label, dashes=dashes), **style)


def points(number: int, x: Numbers, y: Numbers, label: str = "", **style: Any) -> Line:
    colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
    return replace(Line(x, y, colour, label, width=0, marker=marker), **style)


def reference(x: Numbers, y: Numbers, label: str = "") -> Line:
    """What chance or perfection would give."""
    return Line(x, y, GREY, label, width=1, dashes=(2, 3))


def training_line(x: Numbers, y: Numbers) -> Line:
    """A measure on the rows that a model was fitted to."""
    return series(1, x, y, "training", colour=RED, width=1.7)


def scatter(x: Array, y: Array) -> Line:
    """A fixed sample of the points, which keeps the picture small and readable."""
    shown = np.random.default_rng(0).choice(len(x), min(len(x), MOST_POINTS), replace=False)
    return points(0, x[shown], y[shown], alpha=0.35 if len(shown) > 200 else 0.7)


def band(x: Numbers, low: Array, high: Array) -> Area:
    known = np.isfinite(low) & np.isfinite(high)
    x, low, high = np.asarray(x)[known], low[known], high[known]
    return Area(np.r_[x, x[::-1]], np.r_[low, high[::-1]], BLUE, alpha=0.15)


def pieces(*places: Numbers | float) -> Array:
    """One coordinate of many short lines or outlines, given that of each corner in turn."""
    return np.stack(np.broadcast_arrays(*places, np.nan), axis=-1).ravel()


def boxes(*sides: Numbers | float, **style: Any) -> Area:
    """Rectangles, from their left, right, low and high sides."""
    left, right, low, high = np.broadcast_arrays(*sides)
    return Area(pieces(left, right, right, left), pieces(low, low, high, high), **style)


def cells(chosen: Array, colour: str, label: str = "") -> Area:
    """Of a grid whose rows and columns are at whole numbers, the cells that are `chosen`."""
    down, across = np.nonzero(chosen)
    return boxes(across - 0.5, across + 0.5, down - 0.5, down + 0.5, colour=colour, label=label)


def values_and_limits(estimates: Sequence["Estimate | None"]) -> Array:
    """The values, the lows and the highs, with NaN for what is undefined."""
    rows = [(e.value, e.low, e.high) if e else (None,) * 3 for e in estimates]
    return np.array(rows, float).T


def intervals(estimates: Sequence["Estimate"], colours: Sequence[str]) -> Iterator[Line]:
    """A point and its interval on each row."""
    for row, (value, *limits) in enumerate(values_and_limits(estimates).T):
        yield Line(limits, [row, row], colours[row], alpha=0.5)
        yield points(0, [value], [row], colour=colours[row], size=7)


def guides(rows: int, limits: tuple[float, float]) -> list[Line]:
    """Faint lines that lead from each row's name to its points."""
    x, y = np.tile([*limits, np.nan], rows), np.arange(rows).repeat(3)
    return [Line(x, y, FAINT, width=0.5)] * bool(rows)


def rows_size(rows: int) -> tuple[float, float]:
    return 540, 76 + 24 * rows
