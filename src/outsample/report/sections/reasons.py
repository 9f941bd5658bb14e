"""The reasons behind the saved model's predictions: by column, and for a few rows."""

from collections.abc import Iterator

from outsample.data.table import Kind
from outsample.data.target import Target
from outsample.explain.explanation import Effect, ExplainedRow, ReasonSummary
from outsample.inference.estimates import Estimate
from outsample.model.reason_cells import reason
from outsample.numerals import decimals_for, figure
from outsample.report.blocks import Block, Bullets, Heading, Paragraph, Table, bars
from outsample.report.text import named, short
from outsample.study.result import Result


def reasons(result: Result, show_rows: bool) -> Iterator[Block]:
    summary = result.explanation and result.explanation.reasons
    if not summary or not summary.effects:
        return
    yield Heading("Shapley values: which way each column pushes")
    yield Paragraph(
        f"How far each leading column moves {_subject(result.target)} from its usual value, on "
        f"average over {summary.rows:,} rows. A column can move the predictions without "
        "improving them, so the order can differ from that of importance. With --reasons, predict "
        "gives them for every row."
    )
    dates = {column.name for column in result.schema.columns if column.kind is Kind.DATE}
    spans = bars([Estimate(each.size, 0.0, each.size) for each in summary.effects], 0)
    places = decimals_for([max((each.size for each in summary.effects), default=0)])
    rows = [
        [
            short(each.column, 80),
            span,
            figure(each.size, places),
            _direction(each, each.column in dates),
        ]
        for each, span in zip(summary.effects, spans, strict=True)
    ]
    yield Table(["Column", "", "Mean size", "Direction"], rows, words=[3], minor=[1])
    if show_rows:
        yield from _rows(summary, result.target)
    else:
        yield Paragraph("To see the reasons of a few rows here, add --show-rows.", "note")


def _subject(target: Target, label: str | None = None) -> str:
    if target.positive is not None and len(target.labels) == 2:
        label = target.labels[target.positive]
    if label is not None:
        return f"the probability of {named(label)}"
    return "the probabilities" if target.labels else "the prediction"


def _direction(effect: Effect, date: bool) -> str:
    it = "it" if effect.label is None else named(effect.label)
    if effect.levels:
        highest, lowest = map(named, effect.levels)
        return f"Highest for {highest}, lowest for {lowest}" + f" ({it})" * bool(effect.label)
    more = "Later" if date else "Higher"
    words = {"up": f"{more} raises {it}", "down": f"{more} lowers {it}", "mixed": "Both ways"}
    return words.get(effect.direction, "")


def _rows(summary: ReasonSummary, target: Target) -> Iterator[Block]:
    yield Heading("The reasons of a few rows")
    for row in summary.examples:
        places = decimals_for([max(abs(row.predicted), abs(row.base))])
        yield Paragraph(
            f"Row {row.row}: {_subject(target, row.label)} is {figure(row.predicted, places)}, "
            f"where {figure(row.base, places)} is usual."
        )
        yield Bullets([*_said(row)])


def _said(row: ExplainedRow) -> Iterator[str]:
    for name, cell, amount in row.reasons:
        yield reason(short(name, 60), cell and short(cell, 60), amount)
