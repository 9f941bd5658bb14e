"""A linear model's coefficients and, where it has no penalty, their tests."""

from collections.abc import Iterator

import numpy as np

from outsample.explain.coefficients import LinearSummary
from outsample.inference.estimates import Estimate
from outsample.inference.regression import Regression, Sequential
from outsample.learners.lines.model import CoefficientTable
from outsample.numerals import figure, p_value, precise
from outsample.report.blocks import (
    Bar,
    Block,
    Bullets,
    Cell,
    Heading,
    Paragraph,
    Table,
    bars,
    long_table,
    wide_table,
)
from outsample.report.text import named, short

MOST_TERMS = 100
MOST_OUTPUTS = 8


def linear(summary: LinearSummary) -> Iterator[Block]:
    if summary.regression is None:
        yield from _coefficients(summary.coefficients)
    else:
        yield from _tests(summary.regression)
    yield Paragraph(" ".join(summary.notes), "note")


def _coefficients(table: CoefficientTable) -> Iterator[Block]:
    strongest = table.strongest(min(MOST_TERMS, table.terms_in_use))
    outputs = table.outputs[:MOST_OUTPUTS]
    of = f" of {named(outputs[0])}" if len(outputs) == 1 else ""
    some = f" These are the first {len(outputs)} classes." * (len(outputs) < len(table.outputs))
    if len(strongest) < table.terms_in_use:
        some += f" These are the first {len(strongest)} terms; study.coefficients has more."
    yield Paragraph(
        f"The change in the {table.scale}{of} with each term, the strongest first. The model uses "
        f"{table.terms_in_use:,} of {table.terms_in_all:,} terms. Standard errors are given only "
        f"for a model with no penalty, on the table's own columns.{some}"
    )
    rows: list[list[str | Bar]] = [[short(table.terms[term], 80)] for term in strongest]
    if len(outputs) > 1:
        head = ["Per unit of", *(short(label, 60) for label in outputs)]
        rows.insert(0, ["intercept"])
        estimates = np.vstack([table.intercepts, table.estimates[strongest]])
        for row, slopes in zip(rows, estimates, strict=True):
            row += map(precise, slopes[:MOST_OUTPUTS])
    else:
        head = ["Term", "", "Per standard deviation", "Per unit"]
        effects, slopes = table.per_deviation[strongest, 0], table.estimates[strongest, 0]
        spans = bars([Estimate(effect, min(effect, 0), max(effect, 0)) for effect in effects], 0)
        for row, span, effect, slope in zip(rows, spans, effects, slopes, strict=True):
            row += (span, figure(effect), precise(slope))
    if len(outputs) <= 1:
        yield from long_table(head, rows, minor=[1])
        yield Paragraph(f"The intercept is {precise(table.intercepts[0])}.", "note")
    else:
        for part in wide_table(Table(head, rows), MOST_OUTPUTS // 2):
            yield from long_table(part.head, part.rows)
        yield Paragraph("The probabilities are the softmax of the classes' sums.", "note")


def _tests(fitted: Regression) -> Iterator[Block]:
    wald = fitted.wald
    centres, lows, highs = wald.ratios() if fitted.ratio else (wald.estimates, wald.low, wald.high)
    last = f"{fitted.ratio.capitalize()}, 95% interval" if fitted.ratio else "95% interval"
    for output, label in enumerate(fitted.outputs or [""]):
        if label:
            yield Paragraph(
                f"The log odds of {named(label)} against {named(fitted.against or '')}:"
            )
        rows: list[list[str | Cell]] = []
        for term, name in enumerate(fitted.terms):
            at = term, output
            figures = precise(wald.estimates[at]), precise(wald.errors[at])
            test = figure(wald.statistics[at], 2), p_value(wald.p[at])
            ratio = _limits(centres[at] if fitted.ratio else None, lows[at], highs[at])
            rows.append([short(name, 80), *figures, *test, ratio])
        yield Table(
            ["Term", "Estimate", "Standard error", wald.statistic, "p", last], rows, minor=[3]
        )
    yield Bullets(fitted.notes)
    if fitted.sequential:
        yield from _sequential(fitted, fitted.sequential)


def _limits(ratio: float | None, low: float, high: float) -> Cell:
    if not np.isfinite([low, high]).all():
        return Cell("")
    places = 3 if ratio is not None and 0.1 < low < high < 10 else None
    limits = f"{figure(low, places)} to {figure(high, places)}"
    return Cell(limits) if ratio is None else Cell(figure(ratio, places), limits)


def _sequential(fitted: Regression, table: Sequential) -> Iterator[Block]:
    squares = table.statistic == "F" and not fitted.ratio
    what = "Sum of squares" if squares else "Deviance"
    yield Heading(f"Analysis of {'variance' if squares else 'deviance'}")
    yield Paragraph("What each column explains beyond those above it.")
    figures = table.degrees, table.explained, table.statistics, table.p
    rows = [
        [short(column, 80), str(degrees), precise(explained), precise(statistic), p_value(p)]
        for column, degrees, explained, statistic, p in zip(table.columns, *figures, strict=True)
    ]
    rows.append(["Residual", f"{fitted.residual_degrees:,}", precise(fitted.deviance), "", ""])
    yield Table(["Column", "Degrees of freedom", what, table.statistic, "p"], rows)
