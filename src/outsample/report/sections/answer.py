"""What follows the first screen of a page: the leading figures, the model and the notes."""

from collections.abc import Iterator, Sequence

from outsample.data.words import counted
from outsample.finding import Finding
from outsample.inference.assessment import Assessment
from outsample.measures.predictions import Predictions
from outsample.numerals import interval, value_of
from outsample.report import wording
from outsample.report.blocks import Block, Bullets, Cards, Folded, Heading, Paragraph
from outsample.report.links import about_links
from outsample.report.tradeoff import columns_used, tradeoff
from outsample.storage.folder import UNLABELLED
from outsample.study.result import Result
from outsample.tasks.goals import Goal

MOST_OPEN = 5  # notes


def answer(result: Result) -> Iterator[Block]:
    yield cards(result.held_out, result.headline, result.measure, result.chosen.goal)
    yield Folded("What these figures mean", [Paragraph(" ".join(wording.outlook(result)))])
    yield Paragraph(wording.idle_threshold(result))
    yield Paragraph(" ".join(wording.recipe(result)))
    yield Paragraph(about_links(result))
    yield Paragraph(columns_used(result))
    yield Paragraph(tradeoff(result))
    yield Paragraph(" ".join(wording.decision(result)))
    rows = "new rows that are like this table's"
    if result.links:
        rows = wording.estimated_rows(result)
        rows += ", if they are like the labelled ones" * bool(result.on_unlabelled)
    yield Paragraph(
        f"The figures hold for {rows}. Each was measured on rows "
        "that had no part in choosing or fitting the model that predicted them.",
        "note",
    )
    yield Paragraph(_unlabelled(result))
    yield from notes(result.findings)


def _unlabelled(result: Result) -> str:
    if (rows := result.unlabelled) is None:
        return ""
    order = ", the least sure first" * rows.least_sure_first
    return (
        f"The predictions for {counted(len(rows), 'row')} with no target are in the study's "
        f"{UNLABELLED}{order}."
    )


def notes(findings: Sequence[Finding]) -> Iterator[Block]:
    messages = [finding.message for finding in findings if not finding.serious]
    if messages:
        yield Heading("Good to know")
        yield Bullets(messages[:MOST_OPEN])
    if more := messages[MOST_OPEN:]:
        yield Folded(f"{len(more):,} more", [Bullets(more)])


def cards(
    rows: Predictions, assessment: Assessment, measure: str | None = None, goal: Goal | None = None
) -> Cards:
    def card(name: str) -> tuple[str, str, str]:
        estimate = assessment.estimates[name]
        limits = interval(estimate)
        note = f"95% interval {limits}" if limits else estimate.reason or ""
        return assessment.titles[name], value_of(estimate), note

    return Cards([*map(card, wording.leading_measures(rows, measure, assessment.estimates, goal))])
