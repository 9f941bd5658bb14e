"""The first screen of every command: the answer, how good it is, what to watch for, what is next.

The terminal, the page and a notebook all show these same lines. Detail goes below them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from outsample.data.words import counted
from outsample.finding import Finding
from outsample.report.gists import GISTS, gists
from outsample.report.text import command, sentence

MOST_WORDS = 79
NEW_ROWS, NEW_PICTURES = "NEW_ROWS.csv", "NEW_PICTURES"
ANY_STUDY = Path("STUDY")  # on a page, which does not know where it will be kept


class Line(NamedTuple):
    label: str
    text: str
    tone: str = ""  # "warning" or "command"


@dataclass(frozen=True)
class Opening:
    """Each sequence is of sentences, of which the first matters most and the last goes first."""

    headline: str
    evidence: Sequence[str]  # how good it is, against doing nothing
    findings: Sequence[Finding] = ()
    cautions: Sequence[str] = ()
    advice: str = ""  # what to do next, if not `command`
    command: str = ""  # that puts the result to use
    sound: bool = True  # whether the answer is good news

    @property
    def warnings(self) -> list[Finding]:
        return [each for each in self.findings if each.serious]

    @property
    def lines(self) -> list[Line]:
        """The fullest wording that fits. Every serious finding is named in each."""
        for lines in self._wordings():
            words = " ".join([self.headline, *(f"{line.label} {line.text}" for line in lines)])
            if len(words.split()) <= MOST_WORDS:
                break
        return lines

    def _wordings(self) -> Iterator[list[Line]]:
        warnings, evidence = self.warnings, [*filter(None, self.evidence)]
        notes = [each for each in self.findings if not each.serious]
        cautions = [*filter(None, self.cautions)]
        if noted := [each for each in notes if each.code in GISTS]:
            cautions.append(sentence(next(gists(noted[:2]))))
        if not warnings and not cautions:
            pointer = f"; see {_the(notes, 'note')} below" * bool(notes)
            cautions = [f"Nothing serious was found{pointer}."]
        step = Line("Next", self.advice) if self.advice else Line("Next", self.command, "command")
        for serious in map(sentence, gists(warnings)) if warnings else [""]:
            for told, warned in ((3, 2), (2, 2), (2, 1), (1, 1), (1, int(not warnings))):
                watch = " ".join([serious, *cautions[:warned]]).strip()
                lines = [
                    Line("How good", " ".join(evidence[:told])),
                    Line("Watch for", watch, "warning" * bool(warnings)),
                    step,
                ]
                yield [line for line in lines if line.text]


def settle(findings: Sequence[Finding], again: str) -> str:
    """The next step after serious findings, if there are any."""
    warnings = [each for each in findings if each.serious]
    return f"Settle {_the(warnings, 'warning')} below, then {again}." * bool(warnings)


def using(folder: Path | None, name: str = "predict", rows: str = NEW_ROWS) -> str:
    """A command on a study's folder or, where there is none, the same in Python."""
    if folder is None:
        return f"study.model.{name}({Path(rows).stem.lower()})" if rows else f"study.{name}()"
    return command(name, as_argument(folder), *filter(None, [rows]))


def as_argument(folder: Path) -> str:
    """So that it is not taken for an option."""
    return f"./{folder}" if str(folder).startswith("-") else str(folder)


def _the(things: Sequence[object], noun: str) -> str:
    return f"the {counted(len(things), noun) if len(things) > 1 else noun}"
