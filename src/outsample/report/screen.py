"""Lines for a terminal: 80 columns wide, with no markup or control code taken from their text."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from outsample.report.text import plain, short

WIDTH = 80
LABEL_WIDTH = 10
WARNING = "bold yellow"


class Screen:
    """Collects lines. `str` gives them without styles."""

    def __init__(self) -> None:
        self.lines: list[Text] = []
        self._wrapper = Console(file=io.StringIO(), width=WIDTH)

    def __str__(self) -> str:
        return "\n".join(line.plain for line in self.lines)

    def say(self, words: str, style: str = "", lead: str = "") -> None:
        """A paragraph. It hangs from `lead`."""
        wrapped = Text(plain(words), style).wrap(self._wrapper, WIDTH - len(lead), overflow="fold")
        for number, line in enumerate(wrapped if words else ()):
            line.rstrip()
            self.lines.append(Text.assemble(" " * len(lead) if number else (lead, "bold"), line))

    def hanging(self, line: str) -> None:
        """A line of a model. What does not fit goes below, indented past the line's own start."""
        words = line.lstrip("| ")
        indent = line.removesuffix(words)[: WIDTH // 2]
        if cell_len(plain(line)) <= WIDTH:
            self.unwrapped([line])
            return
        rest = Text(plain(words)).wrap(self._wrapper, WIDTH - len(indent) - 4, overflow="fold")
        for number, part in enumerate(rest):
            self.lines.append(Text(indent + "    " * bool(number) + part.plain.rstrip()))

    def item(self, label: str, paragraphs: Iterable[str]) -> None:
        """Paragraphs beside a label, if there are any."""
        for number, words in enumerate(filter(None, paragraphs)):
            self.say(words, lead=("" if number else label).ljust(LABEL_WIDTH))

    def verbatim(self, label: str, words: str) -> None:
        """A path or a command. It is never broken, so that it can be copied."""
        self.lines.append(Text.assemble((label.ljust(LABEL_WIDTH), "bold"), (plain(words), "cyan")))

    def unwrapped(self, lines: Iterable[str]) -> None:
        """Lines whose layout matters."""
        self.lines += [Text(plain(line)) for line in lines]

    def table(self, rows: Sequence[Sequence[str]], styles: Sequence[str] = ("dim",)) -> None:
        """The first column is text. Any that do not fit are dropped from the right."""
        cells = [[short(row[0], 24), *map(plain, row[1:])] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        while sum(widths) + 2 * (len(widths) - 1) > WIDTH:
            widths.pop()
        for number, row in enumerate(cells):
            gaps = [" " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=False)]
            padded = [row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]
            style = styles[number] if number < len(styles) else ""
            self.lines.append(Text("  ".join(padded).rstrip(), style))

    def gap(self) -> None:
        """One empty line between parts."""
        if self.lines and self.lines[-1].plain:
            self.lines.append(Text())

    def print(self, stream: TextIO | None = None) -> None:
        """Styles are used only on a terminal, and not under NO_COLOR."""
        stream = stream or sys.stdout
        console = console_on(stream)
        for line in self.lines:
            line.plain = line.plain.encode(console.encoding, "replace").decode(console.encoding)
        console.print(Text("\n").join(self.lines), soft_wrap=True)


def console_on(stream: TextIO) -> Console:
    if os.environ.get("NO_COLOR"):
        return Console(file=stream, force_jupyter=False, color_system=None)
    return Console(file=stream, force_jupyter=False)
