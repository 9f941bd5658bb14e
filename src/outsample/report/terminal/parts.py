"""What several summaries show alike."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from outsample.explain.explanation import Breakdown
from outsample.finding import Finding
from outsample.inference.assessment import Assessment
from outsample.measures.predictions import Predictions
from outsample.numerals import count
from outsample.report import levels, wording
from outsample.report.screen import WARNING, WIDTH, Screen, command
from outsample.report.text import short

if TYPE_CHECKING:
    pass

MOST_CLASSES = 6  # in a confusion matrix
MOST_NOTES = 6
MOST_LEVELS = 8


def confusion(screen: Screen, assessment: Assessment, judged: Predictions) -> None:
    confusion = assessment.confusion
    if confusion is None or len(confusion.labels) > MOST_CLASSES:
        return
    width = (WIDTH - 24) // len(confusion.labels) - 2
    rows = [
        [short(label, 22), *map(count, counts)]
        for label, counts in zip(confusion.labels, confusion.counts, strict=True)
    ]
    if all(len(cell) <= width for row in rows for cell in row[1:]):
        screen.table([["true \\ predicted", *(short(k, width) for k in confusion.labels)], *rows])
        screen.say(wording.counting(confusion, judged), "dim")
        screen.gap()


def by_level(
    screen: Screen, breakdowns: Sequence[Breakdown], assessment: Assessment, whose: str = ""
) -> None:
    """For two classes the rates that show unfairness, then the first measure; and the gaps."""
    for breakdown in breakdowns:
        titles = levels.titles(breakdown, assessment) | {"observed_expected": "Obs/exp"}
        known = breakdown.levels[0].estimates
        main = next(iter(known))
        rates = [name for name in levels.HEADLINE if name in known and name != main]
        rows = [
            [
                level.name,
                f"{level.rows:,}",
                *(levels.shown(name, level.estimates[name])[0] for name in rates),
                *levels.shown(main, level.estimates[main]),
            ]
            for level in breakdown.levels[:MOST_LEVELS]
        ]
        names = (short(titles[name], 18) for name in (*rates, main))
        screen.say(whose, "bold")
        screen.table([[f"By {breakdown.column}", "Rows", *names, "95% interval"], *rows])
        if hidden := len(breakdown.levels) - len(rows):
            screen.say(f"{hidden} more in the report", "dim")
        screen.item("Gaps", levels.gap_sentences(breakdown, assessment))
        screen.gap()


def warnings(screen: Screen, findings: Sequence[Finding]) -> None:
    for message in first([finding.message for finding in findings if finding.serious]):
        screen.say(message, WARNING, lead="! ")
    screen.gap()


def notes(screen: Screen, findings: Sequence[Finding], caveats: Sequence[str]) -> None:
    """Rows that were left out are always counted, however many other notes there are."""
    notes = [finding.message for finding in findings if not finding.serious]
    screen.item("Notes", first(sorted(notes, key=lambda note: not note.startswith("Left out"))))
    screen.item("Figures", first(caveats))


def first(lines: Sequence[str], most: int = MOST_NOTES) -> Sequence[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"And {len(lines) - most} more: see the report, or add --json."]


def saved_files(screen: Screen, folder: Path, label: str, table: str) -> None:
    """The last lines of a study with no target: its table, its page, and how to use it."""
    for words, name in ((label, table), ("Report", "report.html")):
        if (folder / name).exists():
            screen.verbatim(words, str(folder / name))
    next_command(screen, "predict", folder, "NEW_ROWS.csv")


def next_command(screen: Screen, name: str, folder: Path, *others: str) -> None:
    """The last line: a command on this study, whose folder must not be taken for an option."""
    place = f"./{folder}" if str(folder).startswith("-") else folder
    screen.verbatim("Next", command(name, place, *others))
