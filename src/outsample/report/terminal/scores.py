"""The summaries of `test` and `score`."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len

from outsample.inference.assessment import Assessment
from outsample.numerals import p_value, with_interval
from outsample.report import conclusions, wording
from outsample.report.performance import flags_few
from outsample.report.risks import risks
from outsample.report.screen import WIDTH, Screen
from outsample.report.terminal import parts
from outsample.report.text import named, short
from outsample.report.units import scoreboard_in_units, tested_in_units

if TYPE_CHECKING:
    from outsample.scoring.scoreboard import Scoreboard
    from outsample.study.testing import Tested

MOST_COMPARISONS = 6
# Measures that `test` leaves to its page, unless the study was chosen on one.
MINOR = {"error", "kappa", "mcc", "flagged", "lift", "ks", "brier", "mse", "rmsle"}


def tested_screen(tested: "Tested", folder: Path | None, page: Path | None) -> Screen:
    tested = tested_in_units(tested)
    screen, target = (
        parts.opening(conclusions.tested_opening(tested, folder)),
        tested.test_set.target,
    )
    both = {"these rows": tested.assessment, "the study expected": tested.expected}
    _measures(screen, both, MINOR - {tested.measure, *["flagged", "lift"] * bool(tested.goal)})
    parts.confusion(screen, tested.assessment, tested.test_set.predictions)
    parts.by_level(screen, tested.test_set.breakdowns, tested.assessment)
    goal = conclusions.tested_performance(tested) if tested.goal else ""
    screen.item("Decision", [goal, conclusions.idle_threshold(tested)])
    screen.item("Risks", [risks(tested.assessment, tested.test_set.predictions, figures=False)])
    screen.item("Task", [wording.task(target, fixed=True)])
    parts.notes(screen, tested.findings, wording.caveats(tested.assessment))
    if page:
        screen.verbatim("Report", str(page))
    return screen


def scoreboard_screen(board: "Scoreboard", page: Path | None, next_command: str = "") -> Screen:
    board = scoreboard_in_units(board)
    screen = parts.opening(conclusions.scoreboard_opening(board, next_command))
    assessments = {name: model.assessment for name, model in board.models.items()}
    if len(assessments) > 1:
        screen.say(" ".join(conclusions.scored(board)))
        screen.gap()
    _measures(screen, assessments)
    for name, model in board.models.items():
        whose = named(name) * (len(assessments) > 1)
        parts.by_level(screen, model.breakdowns, model.assessment, whose)
    if len(assessments) == 1:
        [model] = board.models.values()
        parts.confusion(screen, model.assessment, model.predictions)
        screen.item("Decision", [flags_few(board.target, model.assessment, model.predictions)])
        screen.item("Risks", [risks(model.assessment, model.predictions, figures=False)])
    _comparisons(screen, board)
    screen.item("Task", [wording.task(board.target)])
    parts.notes(screen, board.findings, conclusions.scored_caveats(board))
    if page:
        screen.verbatim("Report", str(page))
    return screen


def _measures(
    screen: Screen, assessments: Mapping[str, Assessment], omitted: Container[str] = ()
) -> None:
    """A column for each assessment, in as many tables as that takes."""
    titles = {name: title for each in assessments.values() for name, title in each.titles.items()}
    titles = {name: title for name, title in titles.items() if name not in omitted}
    columns = [
        [short(name, 24), *(with_interval(known[m]) if m in known else "" for m in titles)]
        for name, known in ((name, each.estimates) for name, each in assessments.items())
    ]
    first = ["With 95% intervals", *(short(title, 21) for title in titles.values())]
    across = max(1, (WIDTH - 21) // (2 + max(cell_len(cell) for each in columns for cell in each)))
    for start in range(0, len(columns), across):
        screen.table(list(zip(first, *columns[start : start + across], strict=True)))
        screen.gap()


def _comparisons(screen: Screen, board: "Scoreboard") -> None:
    lines = [
        f"{conclusions.compared_on(board, each)}, {named(each.a)} less {named(each.b)}: "
        f"{with_interval(each.difference)}, p {p_value(each.p_adjusted)} ({each.test})."
        for each in board.comparisons
    ]
    screen.item("Tests", parts.first(lines, MOST_COMPARISONS))
