"""The page of a study of baskets: the answer first, and then its evidence."""

from collections.abc import Iterator

from outsample.associations.result import BasketResult
from outsample.data.words import counted
from outsample.numerals import interval, value_of
from outsample.report import html
from outsample.report.associations import wording
from outsample.report.blocks import (
    OPEN_ROWS,
    Bar,
    Block,
    Bullets,
    Cell,
    Paragraph,
    Section,
    Table,
    bars,
    long_table,
)
from outsample.report.opening import ANY_STUDY
from outsample.report.sections.answer import notes

MOST_RULES = 500

MEANINGS = (
    "Confidence: of the baskets that have the items on the left, the share that have the one on "
    "the right.",
    "Lift: the confidence, divided by that item's share of all baskets. Large baskets lift every "
    "pair, so a rule is kept only if it also holds among baskets of the same size.",
    "A rule that only just passed is likely to be somewhat weaker than its figures.",
)


def baskets_page(result: BasketResult) -> str:
    details = [Paragraph(wording.conclusion(result)), *notes(result.findings)]
    meanings = [Bullets(MEANINGS)] if result.rules else []
    procedure = [f"Baskets: {wording.baskets(result)}", *wording.method(result)]
    sections = [
        Section("Rules", [*_rules(result, MOST_RULES), *meanings]),
        Section("Recommenders", [*_recommenders(result)]),
        Section("How it was done", [Bullets([*procedure, f"Seed: {result.seed}."])]),
    ]
    subject = f"{result.source} · {counted(result.baskets, 'basket')}"
    return html.page(subject, wording.opening(result, ANY_STUDY), details, sections)


def baskets_notebook(result: BasketResult) -> str:
    return html.fragment(
        wording.opening(result, None),
        [
            Paragraph(wording.conclusion(result)),
            *_rules(result, OPEN_ROWS),
            *_recommenders(result),
            *notes(result.findings),
        ],
    )


def _rules(result: BasketResult, most: int) -> Iterator[Block]:
    shown = result.rules[:most]
    rows: list[list[str | Cell | Bar]] = [
        [
            wording.rule_name(rule),
            f"{rule.count:,}",
            *(Cell(value_of(each), interval(each)) for each in (rule.confidence, rule.lift)),
            bar,
        ]
        for rule, bar in zip(shown, bars([rule.lift for rule in shown], mark=1), strict=True)
    ]
    yield from long_table(["Rule", "Baskets", "Confidence", "Lift", ""], rows)
    if hidden := len(result.rules[most:]):
        yield Paragraph(f"{hidden:,} more are in rules.csv, and in .rules in Python.", "note")


def _recommenders(result: BasketResult) -> Iterator[Block]:
    if (found := result.recommender) is None:
        return
    chosen = [each.method == found.chosen for each in found.standings]
    drawn = bars([each.estimate for each in found.standings], found.baseline.value, chosen)
    head, *rows = wording.standings(found)
    cells: list[list[str | Cell | Bar]] = [
        [Cell(method, tag="chosen" * won), rate, bar, setting]
        for (method, rate, setting), won, bar in zip(rows, chosen, drawn, strict=True)
    ]
    yield Table([*head[:2], "", head[2]], cells, words=[3], minor=[3])
