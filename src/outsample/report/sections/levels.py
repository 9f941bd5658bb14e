"""The measures within the levels of each `--by` column, and the gaps between those."""

from collections.abc import Iterator, Sequence

from outsample.explain.explanation import Breakdown
from outsample.inference.assessment import Assessment
from outsample.report import levels
from outsample.report.blocks import (
    Block,
    Bullets,
    Cell,
    Folded,
    Heading,
    Paragraph,
    Table,
    bars,
    wide_table,
)
from outsample.report.text import named, short
from outsample.report.wording import lowered


def by_level(breakdowns: Sequence[Breakdown], assessment: Assessment) -> Iterator[Block]:
    """`assessment` is that of all their rows together."""
    for breakdown in breakdowns:
        titles = levels.titles(breakdown, assessment)
        rates = {name: titles.pop(name) for name in levels.HEADLINE if name in titles}
        yield Heading(f"Subgroups by {named(breakdown.column)}")
        if "missed" in rates:
            yield Paragraph(
                "Flagged is the share of a level's rows that are predicted positive. Missed is the "
                "share of its positive rows that are not, and false alarms the share of its other "
                "rows that are. Each has its 95% interval."
            )
        if rates:
            yield _table(breakdown, rates)
        yield Bullets([*levels.gap_sentences(breakdown, assessment)])
        if titles:
            first = next(iter(titles))
            drawn = lowered(titles[first])
            yield Paragraph(f"The bars are for {drawn}, and the line is all rows together.")
            overall = assessment.estimates[first].value
            yield _table(breakdown, {first: titles.pop(first)}, overall, drawn=True)
        if titles:
            yield Folded("Other measures", [*wide_table(_table(breakdown, titles), 6)])


def _table(
    breakdown: Breakdown, titles: dict[str, str], overall: float | None = None, drawn: bool = False
) -> Table:
    spans = bars([level.estimates[next(iter(titles))] for level in breakdown.levels], overall)
    rows = [
        [
            short(level.name, 60),
            f"{level.rows:,}",
            *[span] * drawn,
            *(Cell(*levels.shown(name, level.estimates[name])) for name in titles),
        ]
        for level, span in zip(breakdown.levels, spans, strict=True)
    ]
    head = ["Level", "Rows", *[""] * drawn, *titles.values()]
    return Table(head, rows, minor=() if drawn else [1])
