"""Rules and recommenders for a terminal: the answer first, and the next command last."""

from pathlib import Path

from outsample.associations.result import BasketResult
from outsample.numerals import with_interval
from outsample.report.associations import wording
from outsample.report.screen import Screen
from outsample.report.terminal import parts

MOST_RULES = 8


def baskets_screen(result: BasketResult, folder: Path | None) -> Screen:
    screen = Screen()
    parts.warnings(screen, result.findings)
    screen.say(wording.headline(result), "bold")
    screen.say(wording.conclusion(result))
    screen.gap()
    for rule in result.rules[:MOST_RULES]:
        screen.say(wording.rule_name(rule))
        figures = f"confidence {with_interval(rule.confidence)}, lift {with_interval(rule.lift)}"
        screen.say(f"{figures}, {rule.count:,} baskets", "dim", lead="  ")
    if hidden := len(result.rules[MOST_RULES:]):
        screen.say(f"{hidden:,} more in rules.csv, or add --json.", "dim")
    screen.gap()
    screen.say(wording.recommending(result))
    screen.gap()
    if found := result.recommender:
        styles = ["bold" if each.method == found.chosen else "" for each in found.standings]
        screen.table(wording.standings(found), ["dim", *styles])
        screen.gap()
    screen.item("Baskets", [wording.baskets(result)])
    screen.item("Method", wording.method(result))
    screen.item("Notes", [finding.message for finding in result.findings if not finding.serious])
    if folder is not None:
        for label, name in (("Rules", "rules.csv"), ("Report", "report.html")):
            if (folder / name).exists():
                screen.verbatim(label, str(folder / name))
        parts.next_command(screen, "predict", folder, "NEW_BASKETS.csv")
    return screen
