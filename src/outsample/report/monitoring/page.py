"""The page of `monitor`: what has changed, and then the evidence."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from outsample.data.words import counted
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.monitoring.result import Check, ColumnCheck, Monitored
from outsample.numerals import figure
from outsample.report import html
from outsample.report.blocks import (
    Bar,
    Block,
    Bullets,
    Cell,
    Figures,
    Folded,
    Heading,
    Paragraph,
    Section,
    Table,
    long_table,
)
from outsample.report.discretion import without_cells
from outsample.report.monitoring import plots, wording
from outsample.report.sections import answer
from outsample.report.sections.predictions import estimate_cell, measures
from outsample.report.text import short
from outsample.report.units import monitored_in_units

MOST_DETAILS = 5  # columns, for each period


def monitoring_page(result: Monitored, show_rows: bool = False) -> str:
    findings = result.findings if show_rows else without_cells(result.findings)
    result = replace(monitored_in_units(result), findings=findings)
    sections = [
        Section("Drift", [*_columns(result)]),
        Section("Performance", [*_periods(result), *_measures(result)]),
    ]
    subject = f"{PurePath(result.source).name} · {counted(result.rows, 'row')}"
    return html.page(subject, wording.opening(result), _details(result), sections)


def monitoring_notebook(result: Monitored) -> str:
    result = monitored_in_units(result)
    details = [*_details(result), *_periods(result), *_measures(result), *_columns(result)]
    return html.fragment(wording.opening(result), details)


def _details(result: Monitored) -> list[Block]:
    return [
        Paragraph(result.whole.withheld or ""),
        Paragraph(wording.mean_prediction(result)),
        Paragraph(wording.assumption(result), "note"),
        *answer.notes(result.findings),
    ]


def _measures(result: Monitored) -> Iterator[Block]:
    scores = wording.scores(result).items()
    return measures({k.capitalize(): Assessment(v, result.study.titles) for k, v in scores})


def _columns(result: Monitored) -> Iterator[Block]:
    def row(column: ColumnCheck) -> list[str | Cell | Bar]:
        tag = "broken" if column.is_broken else "changed" if column.changed else ""
        return [
            Cell(short(column.name, 80), tag=tag),
            figure(column.shift, 2),
            "" if column.lean is None else figure(column.lean, 2),
            Cell("", column.message if column.change or column.moving else "As in training."),
        ]

    rows, head = [*map(row, result.whole.columns)], ["Column", "Shift", "Lean", "What differs"]
    if not (leaning := any(each.lean is not None for each in result.whole.columns)):
        rows, head = [cells[:2] + cells[3:] for cells in rows], head[:2] + head[3:]
    yield Paragraph(wording.columns_checked(result))
    yield from long_table(head, rows, words=[len(head) - 1])
    lean = (
        " Where that is beyond chance, the lean says how much of the spread of the predictions "
        "comes through this column. A change matters by the two together."
    )
    yield Paragraph(
        "The shift is the Kolmogorov-Smirnov distance from the training rows, or for a category "
        "the total variation distance: 0 is the same, and 1 is nothing in common."
        + (lean if leaning else ""),
        "note",
    )


def _periods(result: Monitored) -> Iterator[Block]:
    if not result.periods:
        return
    name, labelled = result.measure, any(each.real for each in result.periods)

    def row(check: Check) -> list[str | Cell | Bar]:
        expected: Estimate | None = (check.expected or {}).get(name)
        real = check.real.estimates.get(name) if check.real else None
        return [
            check.period or "",
            f"{check.rows:,}",
            estimate_cell(expected),
            *[estimate_cell(real)] * labelled,
            short(wording.what_changed(check), 60),
        ]

    yield Heading("By period")
    if panels := plots.by_period(result):
        yield Figures(panels)
    title = result.study.titles[name]
    head = ["Period", "Rows", f"{title}, expected", *["Real"] * labelled, "Changed"]
    yield Table(head, [*map(row, result.periods)], words=[len(head) - 1])
    details = [
        f"{check.period}: {column.message}"
        for check in result.periods
        for column in check.columns[:MOST_DETAILS]
        if column.changed
    ]
    if details:
        yield Folded("What changed in each", [Bullets(details)])
