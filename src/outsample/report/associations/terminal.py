"""Rules and recommenders for a terminal."""

from pathlib import Path

from outsample.associations.result import BasketResult
from outsample.numerals import with_interval
from outsample.report.associations import wording
from outsample.report.screen import Screen
from outsample.report.terminal import parts

MOST_RULES = 5


def baskets_screen(result: BasketResult, folder: Path | None) -> Screen:
    opened = wording.opening(result, folder)
    screen = parts.opening(opened)
    screen.say(wording.conclusion(result))
    screen.gap()
    for rule in result.rules[:MOST_RULES]:
        screen.say(wording.rule_name(rule))
        figures = f"confidence {with_interval(rule.confidence)}, lift {with_interval(rule.lift)}"
        screen.say(f"{figures}, {rule.count:,} baskets", "dim", lead="  ")
    if hidden := len(result.rules[MOST_RULES:]):
        screen.say(f"{hidden:,} more in rules.csv, or add --json.", "dim")
    screen.gap()
    if found := result.recommender:
        styles = ["bold" if each.method == found.chosen else "" for each in found.standings]
        screen.table(wording.standings(found), ["dim", *styles])
        screen.gap()
    screen.item("Baskets", [wording.baskets(result)])
    screen.item("Method", wording.method(result))
    parts.notes(screen, result.findings)
    parts.saved_files(screen, folder, opened, Rules="rules.csv")
    return screen
