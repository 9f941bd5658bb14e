"""The parts that pages are made of. templates/blocks.html has a macro of the same name for each."""

import base64
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from outsample.inference.estimates import Estimate
from outsample.report.opening import Line
from outsample.report.plots.panel import Panel

OPEN_ROWS = 12


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["", "lead", "note", "warning"] = ""


@dataclass(frozen=True)
class Answer:
    """The lines of the first screen."""

    lines: Sequence[Line]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    """Lines that keep their spaces."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Cards:
    """Large figures: each a title, a value and a line of small print."""

    cards: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""  # small print after it
    tag: str = ""  # a badge after it
    shade: int | None = None  # from 0 to 5
    picture: bytes = b""  # a JPEG, shown in place of the text

    @property
    def picture_address(self) -> str:
        return f"data:image/jpeg;base64,{base64.b64encode(self.picture).decode()}"


@dataclass(frozen=True)
class Bar:
    """A value and its interval, as percentages of the cell's width."""

    value: float
    low: float
    high: float
    mark: float | None  # a line through every row, such as zero
    strong: bool


@dataclass(frozen=True)
class Table:
    """The first column names each row. The others hold figures, unless they are among `words`."""

    head: Sequence[str]
    rows: Sequence[Sequence[str | Cell | Bar]]
    words: Collection[int] = ()
    minor: Collection[int] = ()  # columns that a phone leaves out


@dataclass(frozen=True)
class Figures:
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix: a row of cells for each true label."""

    labels: Sequence[str]
    cells: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Explorer:
    """A threshold slider and cost boxes. templates/page.js reads `data`."""

    labels: Sequence[str]
    positive: int
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Folded:
    """Blocks that stay closed until they are asked for."""

    summary: str
    blocks: Sequence["Block"]


Block: TypeAlias = (
    Answer
    | Paragraph
    | Heading
    | Bullets
    | Code
    | Cards
    | Table
    | Figures
    | Matrix
    | Explorer
    | Folded
)


@dataclass(frozen=True)
class Section:
    """One with no blocks is left off the page."""

    title: str
    blocks: Sequence[Block]


def long_table(head: Sequence[str], rows: Sequence[Sequence[str | Cell | Bar]]) -> Iterator[Block]:
    """The first rows of a table, with the others folded away."""
    if rows:
        yield Table(head, rows[:OPEN_ROWS])
    if more := rows[OPEN_ROWS:]:
        yield Folded(f"{len(more)} more", [Table(head, more)])


def bars(
    estimates: Sequence[Estimate], mark: float | None = None, strong: Iterable[bool] | None = None
) -> list[Bar | str]:
    """The estimates on one scale. An interval far wider than the rest runs off its end."""
    figures = np.array([(e.value, e.low, e.high) for e in estimates], float).reshape(-1, 3)
    figures = np.where(np.isfinite(figures), figures, figures[:, :1])
    known = figures[np.isfinite(figures[:, 0])]
    if not len(known):
        return [""] * len(estimates)
    values = np.r_[known[:, 0], [] if mark is None else [mark]]
    reach = max(np.ptp(values), 2 * np.median(known[:, 2] - known[:, 1]))
    low = min(values.min(), max(known.min(), values.min() - reach))
    high = max(values.max(), min(known.max(), values.max() + reach))

    def place(value: float) -> float:
        return round(float(np.clip(3 + 94 * (value - low) / (high - low or 1), 0, 100)), 1)

    line = None if mark is None else place(mark)
    return [
        Bar(place(value), place(start), place(end), line, flag) if np.isfinite(value) else ""
        for (value, start, end), flag in zip(figures, strong or [True] * len(figures), strict=True)
    ]
