"""Summaries for a terminal: the answer first, and the next command last."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len

from outsample.data.words import counted
from outsample.finding import Finding
from outsample.inference.assessment import Assessment
from outsample.learners.rules import rules
from outsample.measures.predictions import Predictions
from outsample.report import verdicts, wording
from outsample.report.numbers import (
    count,
    decimals_for,
    duration,
    figure,
    interval,
    p_value,
    roughly,
    value_of,
    with_interval,
)
from outsample.report.performance import performance
from outsample.report.screen import WARNING, WIDTH, Screen, command
from outsample.report.text import named, short
from outsample.study.result import Result, Standing

if TYPE_CHECKING:
    from outsample.study.planning.design import Design
    from outsample.study.scoring.scorecard import Scorecard
    from outsample.study.testing import Tested

HEIGHT = 40
FEWEST_STANDINGS, MOST_STANDINGS = 3, 8
MOST_CLASSES = 6  # in a confusion matrix
MOST_LEAVES = 8  # of a tree whose rules are printed
MOST_NOTES = 6
MOST_COMPARISONS = 12


def study_text(result: Result, folder: Path | None) -> str:
    return str(_study(result, folder))


def print_study(result: Result, folder: Path | None) -> None:
    _study(result, folder).print()


def print_plan(design: "Design") -> None:
    """What `--dry-run` prints."""
    screen = plan_screen(design)
    screen.item("Next", ["Run the same command without --dry-run."])
    screen.print()


def plan_screen(design: "Design", with_table: bool = True) -> Screen:
    """What is about to be done and, `with_table`, what was made of the table."""
    screen, method, dataset = Screen(), design.method, design.dataset
    if with_table:
        _warnings(screen, dataset.findings)
        screen.item("Task", [wording.task(dataset.target)])
        sealed = f"; {method.sealed_rows:,} more sealed" * bool(method.sealed_rows)
        screen.item("Rows", [f"{len(dataset):,} used{sealed}."])
        screen.item("Costs", wording.costs(dataset.target, design.goal.truth.costs))
        screen.item("Notes", [each.message for each in dataset.findings if not each.serious])
    screen.item("Plan", [wording.plan(method), *method.remarks])
    tuned = f"{counted(sum(method.learners.values()), 'setting')} of {', '.join(method.learners)}"
    title = wording.lowered(design.goal.measure.title)
    screen.item("Learners", [f"{tuned}, chosen on {title}."])
    screen.item("Left out", _first(wording.absences(design.left_out)))
    screen.item("Time", [f"About {roughly(method.expected_seconds)} of fitting."])
    return screen


def print_tested(tested: "Tested", page: Path | None) -> None:
    screen, target = Screen(), tested.exam.target
    _warnings(screen, tested.findings)
    screen.say(f"The saved model on {verdicts.tested_rows(tested)}", "bold")
    screen.say(" ".join(performance(target, tested.assessment)))
    screen.say(verdicts.as_expected(tested))
    screen.gap()
    _measures(screen, {"these rows": tested.assessment, "the study expected": tested.expected})
    _confusion(screen, tested.assessment, tested.exam.predictions)
    screen.item("Task", [wording.task(target, fixed=True)])
    _notes(screen, tested.findings, wording.caveats(tested.assessment))
    if page:
        screen.verbatim("Report", str(page))
    screen.print()


def scorecard_screen(card: "Scorecard", page: Path | None) -> Screen:
    screen = Screen()
    assessments = {name: model.assessment for name, model in card.models.items()}
    _warnings(screen, card.findings)
    screen.say(verdicts.scored_title(card), "bold")
    screen.say(" ".join(verdicts.scored(card)))
    screen.gap()
    _measures(screen, assessments)
    if len(assessments) == 1:
        [model] = card.models.values()
        _confusion(screen, model.assessment, model.predictions)
    _comparisons(screen, card)
    screen.item("Task", [wording.task(card.target)])
    _notes(screen, card.findings, verdicts.scored_caveats(card))
    if page:
        screen.verbatim("Report", str(page))
    return screen


def _study(result: Result, folder: Path | None) -> Screen:
    """The leaderboard takes what room the rest leaves."""
    top, bottom = Screen(), Screen()
    _answer(top, result)
    _confusion(bottom, result.assessment, result.tested or result.held_out)
    _explanation(bottom, result)
    _account(bottom, result, folder)
    room = HEIGHT - len(top.lines) - len(bottom.lines) - 8
    _leaderboard(top, result, min(max(room, FEWEST_STANDINGS), MOST_STANDINGS))
    top.lines += bottom.lines
    return top


def _answer(screen: Screen, result: Result) -> None:
    _warnings(screen, result.findings)
    screen.say(wording.headline(result), "bold" if result.beats_baseline else WARNING)
    screen.say(" ".join(wording.outlook(result)))
    screen.say(wording.against_baseline(result))
    screen.gap()


def _account(screen: Screen, result: Result, folder: Path | None) -> None:
    screen.item("Model", [" ".join(wording.recipe(result))])
    screen.item("Decision", [" ".join(wording.decision(result))])
    screen.item("Task", [wording.task(result.target)])
    screen.item("Rows", [wording.rows_used(result)])
    screen.item("Left out", _first(wording.absences(result.left_out), 3))
    _notes(screen, result.findings, wording.caveats(result.assessment))
    if folder is None:
        return
    if (folder / "report.html").exists():
        screen.verbatim("Report", str(folder / "report.html"))
    place = f"./{folder}" if str(folder).startswith("-") else folder
    words = ("test", place) if result.method.sealed_rows else ("predict", place, "NEW_ROWS.csv")
    screen.verbatim("Next", command(*words))


def _leaderboard(screen: Screen, result: Result, most: int) -> None:
    always = {wording.BASELINE, result.chosen.learner, result.chosen.best_single}
    shown = [s for at, s in enumerate(result.leaderboard) if at < most or s.learner in always]
    main, *others = wording.leading_measures(result.target, result.measure, shown[0].estimates)
    places = {name: decimals_for(s.estimates[name] for s in shown) for name in (main, *others)}

    def row(standing: Standing) -> list[str]:
        saved = "*" if standing.learner == result.chosen.learner else " "
        values = [figure(standing.estimates[name].value, places[name]) for name in places]
        limits = interval(standing.estimates[main], places[main])
        name = f"{saved}{'=' if standing.tied_with_best else ' '} {standing.learner}"
        return [name, values[0], limits, *values[1:], duration(standing.seconds)]

    titles = [short(result.assessment.titles[name], 18) for name in places]
    head = ["   Learner", titles[0], "95% interval", *titles[1:], "Time"]
    styles = ["bold" if s.learner == result.chosen.learner else "" for s in shown]
    screen.table([head, *map(row, shown)], ["dim", *styles])
    hidden = len(result.leaderboard) - len(shown)
    direction = "higher" if result.greater_is_better else "lower"
    key = f"* saved   = tied with the best   {direction} is better"
    screen.say(key + f"   {hidden} more in the report" * bool(hidden), "dim")
    screen.say(wording.unlike_its_row(result), "dim")
    screen.gap()


def _measures(screen: Screen, assessments: Mapping[str, Assessment]) -> None:
    """A column for each assessment, in as many tables as that takes."""
    titles = {name: title for each in assessments.values() for name, title in each.titles.items()}
    columns = [
        [short(name, 24), *(with_interval(known[m]) if m in known else "" for m in titles)]
        for name, known in ((name, each.estimates) for name, each in assessments.items())
    ]
    first = ["With 95% intervals", *(short(title, 20) for title in titles.values())]
    across = max(1, (WIDTH - 20) // (2 + max(cell_len(cell) for each in columns for cell in each)))
    for start in range(0, len(columns), across):
        screen.table(list(zip(first, *columns[start : start + across], strict=True)))
        screen.gap()


def _confusion(screen: Screen, assessment: Assessment, judged: Predictions) -> None:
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


def _explanation(screen: Screen, result: Result) -> None:
    if (explanation := result.explanation) is None:
        return
    read = explanation.readable
    if read and read.tree and read.learner == result.chosen.learner and read.leaves <= MOST_LEAVES:
        for line in rules(read.tree).split("\n"):
            screen.say(line)
        screen.gap()
    for breakdown in explanation.breakdowns:
        rows = [
            [level.name, f"{level.rows:,}", value_of(estimate), interval(estimate)]
            for level in breakdown.levels[:MOST_STANDINGS]
            for estimate in [level.estimates[result.measure]]
        ]
        head = [
            f"By {breakdown.column}",
            "Rows",
            short(wording.measure_title(result), 18),
            "95% interval",
        ]
        screen.table([head, *rows])
        if hidden := len(breakdown.levels) - len(rows):
            screen.say(f"{hidden} more in the report", "dim")
        screen.gap()


def _comparisons(screen: Screen, card: "Scorecard") -> None:
    lines = [
        f"{verdicts.compared_on(card, each)}, {named(each.a)} less {named(each.b)}: "
        f"{with_interval(each.difference)}, p {p_value(each.p_adjusted)} ({each.test})."
        for each in card.comparisons
    ]
    screen.item("Tests", _first(lines, MOST_COMPARISONS))


def _warnings(screen: Screen, findings: Sequence[Finding]) -> None:
    for message in _first([finding.message for finding in findings if finding.serious]):
        screen.say(message, WARNING, lead="! ")
    screen.gap()


def _notes(screen: Screen, findings: Sequence[Finding], caveats: Sequence[str]) -> None:
    """Rows that were left out are always counted, however many other notes there are."""
    notes = [finding.message for finding in findings if not finding.serious]
    screen.item("Notes", _first(sorted(notes, key=lambda note: not note.startswith("Left out"))))
    screen.item("Figures", _first(caveats))


def _first(lines: Sequence[str], most: int = MOST_NOTES) -> Sequence[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"And {len(lines) - most} more: see the report, or add --json."]
