"""The summary of a finished study."""

from itertools import groupby
from pathlib import Path

from outsample.data.words import counted
from outsample.learners.catalogue import BASELINE
from outsample.numerals import decimals_for, duration, figure, interval
from outsample.report import wording
from outsample.report.risks import risks
from outsample.report.screen import WARNING, Screen
from outsample.report.terminal import parts
from outsample.report.text import short
from outsample.report.tradeoff import columns_used, tradeoff
from outsample.storage.folder import UNLABELLED
from outsample.study.result import READABLE, LeaderboardRow, Result

HEIGHT, MOST_HEIGHT = 40, 44
FEWEST_ROWS, MOST_ROWS = 3, 8
MOST_ASKED_LINES = 80  # of a model that is printed


def study_screen(result: Result, folder: Path | None) -> Screen:
    """The leaderboard takes what room the rest leaves. The tables of `--by` come on top."""
    top, middle, bottom = Screen(), Screen(), Screen()
    _answer(top, result)
    parts.confusion(middle, result.assessment, result.tested or result.held_out)
    _account(bottom, result, folder)
    shortest = Screen()
    _leaderboard(shortest, result, FEWEST_ROWS)
    spare = MOST_HEIGHT - sum(len(part.lines) for part in (top, shortest, middle, bottom)) - 1
    middle.lines += _printout(result, max(spare, 0)).lines
    room = HEIGHT - len(top.lines) - len(middle.lines) - len(bottom.lines) - 8
    _leaderboard(top, result, min(max(room, FEWEST_ROWS), MOST_ROWS))
    top.lines += middle.lines
    whose = "From resampling, not from the test table:" * bool(result.resampled)
    parts.by_level(top, result.breakdowns, result.assessment, whose)
    top.lines += bottom.lines
    return top


def _answer(screen: Screen, result: Result) -> None:
    parts.warnings(screen, result.findings)
    sure = result.beats_baseline and not wording.in_doubt(result.findings)
    screen.say(wording.headline(result), "bold" if sure else WARNING)
    screen.say(" ".join(wording.outlook(result)))
    screen.say(wording.against_baseline(result))
    screen.say(wording.idle_threshold(result))
    screen.gap()


def _account(screen: Screen, result: Result, folder: Path | None) -> None:
    screen.item("Model", [" ".join(wording.recipe(result)), columns_used(result), tradeoff(result)])
    screen.item("Decision", [" ".join(wording.decision(result))])
    screen.item("Risks", [risks(result.assessment, result.tested or result.held_out)])
    screen.item("Task", [wording.task(result.target)])
    screen.item("Rows", [wording.rows_used(result)])
    screen.item("Left out", parts.first(wording.absences(result.left_out), 3))
    parts.notes(screen, result.findings, wording.caveats(result.assessment))
    if folder is None:
        return
    if result.unlabelled is not None and (folder / UNLABELLED).exists():
        order = " (least sure first)" * result.unlabelled.least_sure_first
        screen.verbatim("To label", f"{folder / UNLABELLED}{order}")
    if (folder / "report.html").exists():
        screen.verbatim("Report", str(folder / "report.html"))
    if result.method.sealed_rows:
        parts.next_command(screen, "test", folder)
    else:
        parts.next_command(screen, "predict", folder, "NEW_ROWS.csv")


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


def _printout(result: Result, room: int) -> Screen:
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
        screen.say(f"To print {printed.title.lower()} ({size}): outsample show STUDY --rules")
    screen.gap()
    return screen
