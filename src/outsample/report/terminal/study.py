"""The summary of a finished study."""

from itertools import groupby
from pathlib import Path

from outsample.data.words import counted
from outsample.learners.catalogue import BASELINE
from outsample.numerals import decimals_for, duration, figure, interval
from outsample.report import wording
from outsample.report.links import about_links
from outsample.report.opening import Opening, as_argument
from outsample.report.risks import miscalibration, risks
from outsample.report.screen import Screen
from outsample.report.terminal import parts
from outsample.report.text import command, short
from outsample.report.tradeoff import columns_used, tradeoff
from outsample.report.units import study_in_units
from outsample.storage.folder import UNLABELLED
from outsample.study.result import READABLE, LeaderboardRow, Result

HEIGHT = 32
TINY_MODEL = 4  # lines, which are printed however little room there is
FEWEST_ROWS, MOST_ROWS = 3, 6
MOST_ASKED_LINES = 80  # of a model that is printed


def study_screen(result: Result, folder: Path | None) -> Screen:
    """Spare lines go to the printed model, the fuller account, and the leaderboard, in that order.

    The tables of `--by` come on top.
    """
    result = study_in_units(result)
    opened = wording.study_opening(result, folder)
    top, middle, shortest = parts.opening(opened), Screen(), Screen()
    parts.confusion(middle, result.assessment, result.tested or result.held_out)
    _leaderboard(shortest, result, FEWEST_ROWS)
    brief, full = (_account(result, folder, opened, brief) for brief in (True, False))

    def spare(account: Screen) -> int:
        return HEIGHT - sum(len(part.lines) for part in (top, shortest, middle, account))

    middle.lines += _printout(result, folder, max(spare(brief) - 1, TINY_MODEL)).lines
    account = full if spare(full) >= 0 else brief
    _leaderboard(top, result, min(FEWEST_ROWS + max(spare(account), 0), MOST_ROWS))
    top.lines += middle.lines
    whose = "From resampling, not from the test table:" * bool(result.resampled)
    parts.by_level(top, result.breakdowns, result.assessment, whose)
    top.lines += account.lines
    return top


def _account(result: Result, folder: Path | None, opened: Opening, brief: bool) -> Screen:
    """A `brief` one leaves to the page what no option asked about."""
    screen, chosen, rows = Screen(), result.chosen, result.tested or result.held_out
    asked = result.tradeoff is not None and chosen.asked == result.tradeoff.requirement
    model = " ".join([*wording.recipe(result), columns_used(result)]).strip()
    screen.item("Model", [model, tradeoff(result) * (asked or not brief)])
    screen.item("Links", [about_links(result)])
    reached = wording.outlook(result) if chosen.goal else [wording.idle_threshold(result)]
    screen.item("Decision", [" ".join([*wording.decision(result), *reached]).strip()])
    if result.target.horizon is not None or chosen.goal or miscalibration(result.assessment):
        screen.item("Risks", [risks(result.assessment, rows)])
    screen.item("Task", [wording.task(result.target)])
    screen.item("Rows", [wording.rows_used(result)])
    screen.item("Left out", parts.first(wording.absences(result.left_out), 2))
    parts.notes(screen, result.findings, wording.caveats(result.assessment))
    if folder and result.unlabelled is not None and (folder / UNLABELLED).exists():
        order = " (least sure first)" * result.unlabelled.least_sure_first
        screen.verbatim("To label", f"{folder / UNLABELLED}{order}")
    parts.saved_files(screen, folder, opened)
    return screen


def _leaderboard(screen: Screen, result: Result, most: int) -> None:
    always = {BASELINE, result.chosen.learner, result.chosen.best_single}
    shown = [s for at, s in enumerate(result.leaderboard) if at < most or s.learner in always]
    known, goal = shown[0].estimates, result.chosen.goal
    main, *others = wording.leading_measures(result.held_out, result.measure, known, goal)
    places = {name: decimals_for(s.estimates[name] for s in shown) for name in (main, *others)}

    def cells(row: LeaderboardRow) -> list[str]:
        saved = "*" if row.learner == result.chosen.learner else " "
        values = [figure(row.estimates[name].value, places[name]) for name in places]
        limits = interval(row.estimates[main], places[main])
        name = f"{saved}{'=' if row.tied_with_best else ' '} {row.learner}"
        return [name, values[0], limits, *values[1:], duration(row.seconds)]

    titles = [short(result.assessment.titles[name], 18) for name in places]
    head = ["   Learner", titles[0], "95% interval", *titles[1:], "Time"]
    styles = ["bold" if s.learner == result.chosen.learner else "" for s in shown]
    screen.table([head, *map(cells, shown)], ["dim", *styles])
    hidden = len(result.leaderboard) - len(shown)
    direction = "higher" if result.greater_is_better else "lower"
    key = f"* saved   = tied with the best   {direction} is better"
    screen.say(key + f"   {hidden} more in the report" * bool(hidden), "dim")
    screen.say(wording.unlike_its_row(result), "dim")
    screen.gap()


def _printout(result: Result, folder: Path | None, room: int) -> Screen:
    """The saved model. Only `--choose readable` may make the summary longer than a screen."""
    screen = Screen()
    if (printed := result.saved_printout) is None:
        return screen
    room = MOST_ASKED_LINES if result.chosen.asked == READABLE else room
    for line in printed.lines[: room + 1]:
        screen.hanging(line)
    for sentences, notes in groupby(printed.notes, lambda note: note.endswith(".")):
        for words in [" ".join(notes)] if sentences else notes:  # a formula keeps its own line
            screen.say(words)
    if not printed.lines or len(screen.lines) > room:
        screen, size = Screen(), counted(printed.size, printed.unit)
        how = (
            "study.model.rules()"
            if folder is None
            else command("show", as_argument(folder), "--rules")
        )
        screen.say(f"To print {printed.title.lower()} ({size}): {how}")
    screen.gap()
    return screen
