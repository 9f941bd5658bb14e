"""The summaries of `test` and `score`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len

from outsample.inference.assessment import Assessment
from outsample.numerals import p_value, with_interval
from outsample.report import conclusions, wording
from outsample.report.risks import risks
from outsample.report.screen import WIDTH, Screen
from outsample.report.terminal import parts
from outsample.report.text import named, short

if TYPE_CHECKING:
    from outsample.scoring.scorecard import Scorecard
    from outsample.study.testing import Tested

MOST_COMPARISONS = 12


def tested_screen(tested: "Tested", folder: Path | None, page: Path | None) -> Screen:
    screen, target = Screen(), tested.test_set.target
    parts.warnings(screen, tested.findings)
    screen.say(f"The saved model on {conclusions.tested_rows(tested)}", "bold")
    screen.say(conclusions.tested_performance(tested))
    screen.say(conclusions.as_expected(tested))
    screen.say(conclusions.idle_threshold(tested))
    screen.gap()
    _measures(screen, {"these rows": tested.assessment, "the study expected": tested.expected})
    parts.confusion(screen, tested.assessment, tested.test_set.predictions)
    parts.by_level(screen, tested.test_set.breakdowns, tested.assessment)
    screen.item("Risks", [risks(tested.assessment, tested.test_set.predictions, figures=False)])
    screen.item("Task", [wording.task(target, fixed=True)])
    parts.notes(screen, tested.findings, wording.caveats(tested.assessment))
    if page:
        screen.verbatim("Report", str(page))
    if folder:
        parts.next_command(screen, "predict", folder, "NEW_ROWS.csv")
    return screen


def scorecard_screen(card: "Scorecard", page: Path | None) -> Screen:
    screen = Screen()
    assessments = {name: model.assessment for name, model in card.models.items()}
    parts.warnings(screen, card.findings)
    screen.say(conclusions.scored_title(card), "bold")
    screen.say(" ".join(conclusions.scored(card)))
    screen.gap()
    _measures(screen, assessments)
    for name, model in card.models.items():
        whose = named(name) * (len(assessments) > 1)
        parts.by_level(screen, model.breakdowns, model.assessment, whose)
    if len(assessments) == 1:
        [model] = card.models.values()
        parts.confusion(screen, model.assessment, model.predictions)
        screen.item("Risks", [risks(model.assessment, model.predictions, figures=False)])
    _comparisons(screen, card)
    screen.item("Task", [wording.task(card.target)])
    parts.notes(screen, card.findings, conclusions.scored_caveats(card))
    if page:
        screen.verbatim("Report", str(page))
    return screen


def _measures(screen: Screen, assessments: Mapping[str, Assessment]) -> None:
    """A column for each assessment, in as many tables as that takes."""
    titles = {name: title for each in assessments.values() for name, title in each.titles.items()}
    columns = [
        [short(name, 24), *(with_interval(known[m]) if m in known else "" for m in titles)]
        for name, known in ((name, each.estimates) for name, each in assessments.items())
    ]
    first = ["With 95% intervals", *(short(title, 21) for title in titles.values())]
    across = max(1, (WIDTH - 21) // (2 + max(cell_len(cell) for each in columns for cell in each)))
    for start in range(0, len(columns), across):
        screen.table(list(zip(first, *columns[start : start + across], strict=True)))
        screen.gap()


def _comparisons(screen: Screen, card: "Scorecard") -> None:
    lines = [
        f"{conclusions.compared_on(card, each)}, {named(each.a)} less {named(each.b)}: "
        f"{with_interval(each.difference)}, p {p_value(each.p_adjusted)} ({each.test})."
        for each in card.comparisons
    ]
    screen.item("Tests", parts.first(lines, MOST_COMPARISONS))
