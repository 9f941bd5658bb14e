"""The summary of `monitor`."""

from pathlib import Path

from outsample.monitoring.result import Check, Monitored
from outsample.numerals import interval, value_of, with_interval
from outsample.report.monitoring import wording
from outsample.report.screen import WARNING, WIDTH, Screen
from outsample.report.terminal import parts
from outsample.report.text import short
from outsample.report.units import monitored_in_units
from outsample.report.wording import lowered

MOST_PERIODS = 24  # the latest


def monitoring_screen(result: Monitored, page: Path | None) -> Screen:
    result = monitored_in_units(result)
    screen = parts.opening(wording.opening(result))
    screen.say(result.whole.withheld or "")
    screen.gap()
    _scores(screen, result)
    if result.periods:
        _periods(screen, result)
    screen.item("Columns", [wording.columns_checked(result)])
    screen.item("Predicts", [wording.mean_prediction(result)])
    screen.item("Assumes", [wording.assumption(result)])
    parts.notes(screen, result.findings)
    if page:
        screen.verbatim("Report", str(page))
    return screen


def _scores(screen: Screen, result: Monitored) -> None:
    """Where the intervals would crowd a column out, they go under the values, or are left out."""
    if len(scores := wording.scores(result)) == 1:
        return
    beside, under = [["", *scores]], [["", *scores]]
    for name in wording.leading(result):
        title, found = result.study.titles[name], [each.get(name) for each in scores.values()]
        beside.append([title, *(with_interval(each) if each else "" for each in found)])
        under.append([title, *(value_of(each) if each else "" for each in found)])
        under.append(["", *(interval(each) if each else "" for each in found)])
    bare = [row for row in under if row[0] or row is under[0]]
    screen.table(next((rows for rows in (beside, under) if _width(rows) <= WIDTH), bare))
    screen.gap()


def _width(rows: list[list[str]]) -> int:
    return sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) - 2


def _periods(screen: Screen, result: Monitored) -> None:
    name, shown = result.measure, result.periods[-MOST_PERIODS:]
    labelled = any(each.real for each in shown)

    def row(check: Check) -> list[str]:
        expected = check.expected and check.expected.get(name)
        real = check.real and check.real.estimates.get(name)
        return [
            check.period or "",
            f"{check.rows:,}",
            value_of(expected) if expected else "",
            *[value_of(real) if real else ""] * labelled,
        ]

    earlier = f", for the last {len(shown)} periods" * (len(shown) < len(result.periods))
    screen.say(f"The {lowered(result.study.titles[name])} by period{earlier}:")
    rows = [["period", "rows", "expected", *["real"] * labelled], *map(row, shown)]
    room = WIDTH - _width(rows) - 2
    changed = ["changed", *(short(wording.what_changed(each), room) for each in shown)]
    screen.table(
        [[*cells, words] for cells, words in zip(rows, changed, strict=True)],
        ["dim", *(WARNING * each.changed for each in shown)],
    )
    screen.gap()
