"""The summary of `monitor`."""

from pathlib import Path

from outsample.monitoring.result import Check, Monitored
from outsample.report.monitoring import wording
from outsample.report.numbers import value_of, with_interval
from outsample.report.screen import WARNING, Screen
from outsample.report.terminal import parts
from outsample.report.text import short
from outsample.report.wording import lowered

MOST_PERIODS = 24  # the latest


def monitoring_screen(result: Monitored, page: Path | None) -> Screen:
    screen = Screen()
    screen.say(wording.headline(result), "bold")
    screen.gap()
    parts.warnings(screen, result.findings)
    screen.say(" ".join(wording.outlook(result)))
    screen.gap()
    if len(scores := wording.scores(result)) > 1:
        rows = [
            [
                result.study.titles[name],
                *(with_interval(each[name]) if name in each else "" for each in scores.values()),
            ]
            for name in wording.leading(result)
        ]
        screen.table([["", *scores], *rows])
        screen.gap()
    if result.periods:
        _periods(screen, result)
    screen.item("Columns", [wording.columns_checked(result)])
    screen.item("Predicts", [wording.mean_prediction(result)])
    screen.item("Assumes", [wording.assumption(result)])
    parts.notes(screen, result.findings, ())
    if page:
        screen.verbatim("Report", str(page))
    return screen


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
            short(wording.what_changed(check), 24),
        ]

    earlier = f", for the last {len(shown)} periods" * (len(shown) < len(result.periods))
    screen.say(f"The {lowered(result.study.titles[name])} by period{earlier}:")
    head = ["period", "rows", "expected", *["real"] * labelled, "changed"]
    screen.table([head, *map(row, shown)], ["dim", *(WARNING * each.changed for each in shown)])
    screen.gap()
