"""The page of a study of baskets: the answer first, and then its evidence."""

from collections.abc import Iterator
from pathlib import PurePath

from outsample.associations.result import BasketResult
from outsample.data.words import counted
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
from outsample.report.sections.leaderboard import ALSO_THE_CHOOSING
from outsample.report.sections.predictions import estimate_cell

MOST_RULES = 500

MEANINGS = (
    "Baskets counts every basket that has all the items. Confidence and lift are from the held-out "
    "half alone, so they do not follow from that count.",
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
        Section("Association rules", [*_rules(result, MOST_RULES), *meanings]),
        Section("Leaderboard", [*_recommenders(result)]),
        Section("Method", [Bullets([*procedure, f"Seed: {result.seed}."])]),
    ]
    subject = f"{PurePath(result.source).name} · {counted(result.baskets, 'basket')}"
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
            wording.rule_name(rule).replace(" -> ", " → "),
            f"{rule.count:,}",
            *map(estimate_cell, (rule.confidence, rule.lift)),
            bar,
        ]
        for rule, bar in zip(shown, bars([rule.lift for rule in shown], mark=1), strict=True)
    ]
    yield from long_table(["Rule", "Baskets", "Confidence", "Lift", ""], rows, minor=[4])
    if hidden := len(result.rules[most:]):
        yield Paragraph(f"{hidden:,} more are in rules.csv, and in .rules in Python.", "note")


def _recommenders(result: BasketResult) -> Iterator[Block]:
    if (found := result.recommender) is None:
        return
    board = sorted(found.standings, key=lambda each: -(each.estimate.value or 0))
    saved = [each.method == found.chosen for each in board]
    spans = bars([each.estimate for each in board], found.baseline.value, saved)
    rows: list[list[str | Cell | Bar]] = [
        [Cell(each.method, tag="saved" * won), span, estimate_cell(each.estimate), each.setting]
        for each, won, span in zip(board, saved, spans, strict=True)
    ]
    yield Paragraph("Each recommender's hit rate, with its 95% interval. The line is popularity.")
    yield Table(["Recommender", "", "Hit rate at 10", "Best setting"], rows, words=[3], minor=[3])
    yield Paragraph(ALSO_THE_CHOOSING, "note")
