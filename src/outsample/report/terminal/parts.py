"""What several summaries show alike."""

from collections.abc import Sequence
from pathlib import Path

from outsample.explain.explanation import Breakdown
from outsample.finding import Finding
from outsample.inference.assessment import Assessment
from outsample.measures.predictions import Predictions
from outsample.numerals import count
from outsample.report import levels, wording
from outsample.report.gists import GISTS
from outsample.report.opening import Opening
from outsample.report.screen import LABEL_WIDTH, WARNING, WIDTH, Screen
from outsample.report.text import short

MOST_CLASSES = 6  # in a confusion matrix
MOST_NOTES = 3
MOST_WARNINGS = 6
MOST_LEVELS = 8


def opening(opened: Opening) -> Screen:
    """How every summary starts: the first screen, and under it the serious findings in full."""
    screen = Screen()
    screen.say(opened.headline, "bold" if opened.sound and not opened.warnings else WARNING)
    for label, text, tone in opened.lines:
        if tone == "command":
            screen.verbatim(label, text)
        else:
            screen.say(text, WARNING * (tone == "warning"), label.ljust(LABEL_WIDTH))
    screen.gap()
    warnings(screen, opened.findings)
    return screen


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
        every = [*levels.gap_sentences(breakdown, assessment)]
        sure = [each for each in every if not each.endswith(levels.BY_CHANCE)] or every[:1]
        screen.item("Gaps", [*sure, "The other gaps could be chance." * (len(sure) < len(every))])
        screen.gap()


def warnings(screen: Screen, findings: Sequence[Finding]) -> None:
    for message in first([each.message for each in findings if each.serious], MOST_WARNINGS):
        screen.say(message, WARNING, lead="! ")
    screen.gap()


def notes(screen: Screen, findings: Sequence[Finding], caveats: Sequence[str] = ()) -> None:
    """Rows that were left out are always counted, however many other notes there are."""
    notes = [each for each in findings if not each.serious]
    notes.sort(key=lambda note: (not _counts_rows(note), note.code not in GISTS))
    counts = sum(map(_counts_rows, notes))
    screen.item("Notes", first([note.message for note in notes], max(counts, MOST_NOTES)))
    screen.item("Figures", first(caveats))


def _counts_rows(note: Finding) -> bool:
    return note.message.startswith("Left out") or note.code == "missing_target"


def first(lines: Sequence[str], most: int = MOST_NOTES) -> Sequence[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"And {len(lines) - most} more: see the report, or add --json."]


def saved_files(screen: Screen, folder: Path | None, opened: Opening, **tables: str) -> None:
    """The last lines: a study's files by their labels, and its command if that was not Next."""
    for label, name in {**tables, "Report": "report.html"}.items():
        if folder is not None and (folder / name).exists():
            screen.verbatim(label, str(folder / name))
    if opened.advice and opened.command:
        screen.verbatim("Use", opened.command)
