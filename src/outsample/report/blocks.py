"""The parts that pages are made of. templates/blocks.html has a macro of the same name for each."""

import base64
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from outsample.inference.estimates import Estimate
from outsample.report.opening import Line
from outsample.report.plots.labels import width
from outsample.report.plots.panel import Panel
from outsample.report.text import joints

OPEN_ROWS, FEWEST_FOLDED = 12, 4
# In pixels: a phone's page, a cell's margins, and the least for a column of words or of bars.
PHONE, PADDING, WORDS, BARS = 354, 12, 76, 52
MOST_LETTERS = 48  # in the labels above a matrix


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

    @property
    def stacked(self) -> bool:
        """Whether it has so much small print that this goes beneath the figures."""
        notes = (sum(isinstance(c, Cell) and bool(c.text and c.note) for c in r) for r in self.rows)
        return max(notes, default=0) > 2

    @property
    def noted(self) -> set[int]:
        """The columns of figures that have small print, such as an interval."""
        cells = (pair for row in self.rows for pair in enumerate(row))
        return {at for at, cell in cells if isinstance(cell, Cell) and cell.note} - {0, *self.words}

    @property
    def crowded(self) -> bool:
        """Whether it is too wide for a phone, which then lists each row's cells under its name."""
        needed = 0.0
        for at, cells in enumerate(zip(*self.rows, strict=True)):
            wraps = not at or at in self.words
            widths = [_least_width(cell, wraps) for cell in cells]
            widths += [_least_width(name, True) for name in self.head[at : at + 1]]
            needed += (PADDING + max(WORDS * wraps, *widths)) * (at not in self.minor)
        return needed > PHONE


@dataclass(frozen=True)
class Figures:
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix: a row of cells for each true label."""

    labels: Sequence[str]
    cells: Sequence[Sequence[Cell]]

    @property
    def numbered(self) -> bool:
        """Whether the labels have no room above their columns."""
        longest = max(map(len, self.labels))
        return len(self.labels) > 2 and len(self.labels) * longest > MOST_LETTERS and longest > 2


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
    open: bool = False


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


def _least_width(cell: str | Cell | Bar, wraps: bool) -> float:
    """On a phone, whose letters are a quarter larger than a plot's, and small print a tenth."""
    if isinstance(cell, Bar):
        return BARS
    text, note = (cell, "") if isinstance(cell, str) else (cell.text, cell.note)
    if wraps:
        parts = (part for word in f"{text} {note}".split(" ") for part in joints(word))
        return min(1.25 * max(map(width, parts)), 2 * WORDS)
    return max(1.25 * width(text), 1.1 * width(note))


def long_table(
    head: Sequence[str],
    rows: Sequence[Sequence[str | Cell | Bar]],
    words: Collection[int] = (),
    minor: Collection[int] = (),
) -> Iterator[Block]:
    """The first rows of a table, with the others folded away."""
    shown = len(rows) if len(rows) < OPEN_ROWS + FEWEST_FOLDED else OPEN_ROWS
    if rows:
        yield Table(head, rows[:shown], words, minor)
    if more := rows[shown:]:
        yield Folded(f"{len(more)} more", [Table(head, more, words, minor)])


def wide_table(table: Table, most: int) -> Iterator[Table]:
    """In even parts of at most so many columns after the first, since paper cannot scroll."""
    columns = np.arange(1, len(table.head))
    for part in np.array_split(columns, -(-len(columns) // most)):
        kept = [0, *part.tolist()]
        head, rows = [table.head[at] for at in kept], [[r[at] for at in kept] for r in table.rows]
        words, minor = (
            [n for n, at in enumerate(kept) if at in s] for s in (table.words, table.minor)
        )
        yield Table(head, rows, words, minor)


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
