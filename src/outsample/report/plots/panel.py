"""One plot as plain data, which svg.py draws for a page and figures.py for Matplotlib."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from outsample.arrays import Array

# Okabe and Ito's colours, which stay apart under every common colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, RED = COLOURS[:2]
INK, GREY, FAINT = "#1f2933", "#66727f", "#c5ccd3"
WIDE = 400  # pixels, which a phone shrinks only a little

Numbers: TypeAlias = Array | Sequence[float]


@dataclass(frozen=True)
class Line:
    """Points, joined unless the `width` is 0. A NaN breaks the line."""

    x: Numbers
    y: Numbers
    colour: str = BLUE
    label: str = ""  # for the legend
    width: float = 2.2
    dashes: tuple[float, ...] = ()  # on and off, in widths
    marker: str = ""  # by Matplotlib's letter
    size: float = 5.5  # of a marker
    hollow: bool = False
    alpha: float = 1
    steps: bool = False  # each point's height holds back to the point before


@dataclass(frozen=True)
class Area:
    """Filled outlines, with a NaN between them. One that runs the other way round is a hole."""

    x: Numbers
    y: Numbers
    colour: str = BLUE
    label: str = ""
    alpha: float = 1


@dataclass(frozen=True)
class Text:
    """Lines of words, centred on `y`."""

    x: float
    y: float
    lines: Sequence[str]
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = INK
    box: str = ""  # the colour of a frame
    rotation: float = 0  # degrees anticlockwise


Mark: TypeAlias = Line | Area | Text


@dataclass(frozen=True)
class Axis:
    """Without `ticks` or `names` it has round numbers. Whole names are cut to the room there is."""

    title: str = ""
    limits: tuple[float | None, float | None] = (None, None)  # None follows the data
    ticks: Mapping[float, str] | None = None  # of which some may be left out for room
    names: Sequence[str] = ()  # at 0, 1, 2 and so on, from the left or the top
    whole: bool = False  # only whole numbers are ticked

    @property
    def hidden(self) -> bool:
        return self.ticks is not None and not self.ticks


@dataclass(frozen=True)
class Panel:
    title: str
    description: str  # also for those who cannot see it
    marks: Sequence[Mark]
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    size: tuple[float, float] = (306, 260)  # pixels, without the legend

    @property
    def legend(self) -> list[Line | Area]:
        return [mark for mark in self.marks if not isinstance(mark, Text) and mark.label]

    def limits(self, side: Literal["x", "y"]) -> tuple[float, float]:
        """The values at the left and the right, or at the bottom and the top."""
        axis: Axis = getattr(self, side)
        if axis.names:
            ends = -0.5, len(axis.names) - 0.5
            return ends if side == "x" else (ends[1], ends[0])
        values = np.concatenate([[], *(np.ravel(getattr(mark, side)) for mark in self.marks)])
        low, high = padded(values.astype(float))
        start, end = axis.limits
        start, end = low if start is None else start, high if end is None else end
        return padded(np.array([start])) if start == end else (float(start), float(end))


def padded(values: Array, share: float = 0.05) -> tuple[float, float]:
    """The range of the finite values with a margin. It is never empty, and never overflows."""
    known = values[np.isfinite(values)].clip(-4e307, 4e307)
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    if high - low <= 1e-12 * abs(high):
        margin = share * abs(high) or 0.5
        return low - margin, high + margin
    return low - share * (high - low), high + share * (high - low)
