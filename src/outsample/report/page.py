"""The pages of `compare`, `test` and `score`: the answer first, and then its evidence."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

from outsample.data.words import counted
from outsample.explain.explanation import Miss
from outsample.explain.misses import worst_rows
from outsample.numerals import p_value
from outsample.report import conclusions, html, wording
from outsample.report.blocks import Block, Bullets, Cell, Folded, Heading, Paragraph, Section, Table
from outsample.report.opening import ANY_STUDY
from outsample.report.plots.judged import Judged
from outsample.report.sections import answer, leaderboard, predictions, workings
from outsample.report.sections.coverage import coverage
from outsample.report.sections.levels import by_level
from outsample.report.sections.method import method
from outsample.report.sections.threshold import threshold
from outsample.report.text import short
from outsample.report.units import scorecard_in_units, study_in_units, tested_in_units
from outsample.study.result import Result
from outsample.study.testing import Tested

if TYPE_CHECKING:
    from outsample.scoring.scorecard import Scorecard

MOST_COMPARISONS = 200
THRESHOLD = "Try another threshold"


def study_page(result: Result, show_rows: bool = False) -> str:
    result = study_in_units(result)
    judged = Judged.of_study(result)
    [rows] = judged.models.values()
    columns = {"With 95% interval": result.assessment}
    if result.resampled:
        columns = {"Test table": result.assessment, "Resampling": result.resampled}
    every: list[Block] = [
        predictions.measures(columns),
        Bullets(wording.caveats(result.assessment)),
    ]
    evidence = [*predictions.mistakes(judged), *predictions.curves(judged)]
    covered = coverage(result.coverage, result.target, tested=result.tested is not None)
    sections = [
        Section("Leaderboard", [*leaderboard.section(result)]),
        Section("How well it predicts", [*evidence, *covered, Heading("Every measure"), *every]),
        Section(THRESHOLD, [*threshold(result.target, rows, result.chosen.threshold)]),
        Section("What it uses", [*workings.uses(result, show_rows)]),
        Section("Where it fails", [*workings.failures(result, show_rows)]),
        Section("How the learners fit", [*leaderboard.fit(result)]),
        Section("How it was done", [*method(result)]),
    ]
    learners = counted(len(result.method.learners), "learner")
    subject = (
        f"{PurePath(result.source).name} · {counted(result.rows, 'row')} · {learners} compared"
    )
    opened = wording.study_opening(result, ANY_STUDY)
    return html.page(subject, opened, [*answer.answer(result)], sections)


def study_notebook(result: Result) -> str:
    """The answer and the leaderboard. The plots are a call away."""
    result = study_in_units(result)
    return html.fragment(
        wording.study_opening(result, None),
        [
            Paragraph(wording.idle_threshold(result)),
            Paragraph(" ".join([*wording.recipe(result), *wording.decision(result)])),
            leaderboard.ranking(result, drawn=False),
            Paragraph(f"{wording.task(result.target)} Rows: {wording.rows_used(result)}"),
            Bullets([*wording.absences(result.left_out), *wording.caveats(result.assessment)]),
            *answer.notes(result.findings),
        ],
    )


def tested_page(tested: Tested, show_rows: bool = False) -> str:  # noqa: PT028 (no test)
    tested = tested_in_units(tested)
    test_set = tested.test_set
    target, rows = test_set.target, test_set.predictions
    judged = Judged.one(target, rows, tested.assessment)
    details = [
        answer.cards(rows, tested.assessment, tested.measure, tested.goal),
        Paragraph(conclusions.tested_performance(tested)),
        Paragraph(conclusions.idle_threshold(tested)),
        Paragraph(" ".join([wording.task(target, fixed=True), *wording.costs(target, rows.costs)])),
        *answer.notes(tested.findings),
    ]
    table = predictions.measures({"These rows": tested.assessment, "Expected": tested.expected})
    levels = by_level(test_set.breakdowns, tested.assessment)
    misses = [
        Miss(int(test_set.row_numbers[at]), *said, {}, test_set.thumbnails.get(at, b""))
        for at, said in worst_rows(rows, target.labels).items()
    ]
    sections = [
        Section("Every measure", [table, Bullets(wording.caveats(tested.assessment))]),
        Section(
            "How well it predicts",
            [
                *predictions.mistakes(judged),
                *predictions.curves(judged),
                *coverage(test_set.coverage, target, tested=True),
            ],
        ),
        Section(THRESHOLD, [*threshold(target, rows, None)]),
        Section("Where it fails", [*levels, *workings.worst(target, misses, show_rows)]),
    ]
    subject = f"{PurePath(test_set.source).name} · look {tested.looks}"
    return html.page(subject, conclusions.tested_opening(tested, ANY_STUDY), details, sections)


def scorecard_page(card: "Scorecard", source: str) -> str:
    card = scorecard_in_units(card)
    assessments = {name: model.assessment for name, model in card.models.items()}
    judged = Judged.of_scorecard(card)
    drawn = judged.models
    details = [
        *(
            answer.cards(m.predictions, m.assessment)
            for m in card.models.values()
            if len(drawn) == 1
        ),
        Paragraph(" ".join(conclusions.scored(card))),
        Paragraph(wording.task(card.target)),
        *answer.notes(card.findings),
    ]
    table = predictions.measures({short(name, 80): each for name, each in assessments.items()})
    some = [Paragraph(f"For the first {len(drawn)} models.", "note")] * (
        len(drawn) < len(assessments)
    )
    sections = [
        Section("Every measure", [table, Bullets(conclusions.scored_caveats(card))]),
        Section("Differences", [*_differences(card)]),
        Section(
            "How well it predicts",
            [*some, *predictions.curves(judged), *predictions.mistakes(judged)],
        ),
        Section(THRESHOLD, [*_thresholds(card, drawn)]),
        Section("Where it fails", [*_levels(card)]),
    ]
    subject = f"{PurePath(source).name} · {conclusions.scored_title(card)}"
    return html.page(subject, conclusions.scorecard_opening(card), details, sections)


def _differences(card: "Scorecard") -> Iterator[Block]:
    if not card.comparisons:
        return
    yield Paragraph(
        "The first model's figure less the second's, on the same rows, with its 95% interval. "
        "Each p allows for the number of pairs (Holm's method)."
    )
    rows: list[list[str | Cell]] = [
        [
            conclusions.compared_on(card, each),
            short(each.a, 40),
            short(each.b, 40),
            predictions.estimate_cell(each.difference),
            p_value(each.p_adjusted),
            each.test,
        ]
        for each in card.comparisons[:MOST_COMPARISONS]
    ]
    head = ["Measure", "First", "Second", "Difference", "p", "Test"]
    yield Table(head, rows, words=(1, 2, 5), minor=[5])
    yield Bullets(["The others are in --json."] * (len(rows) < len(card.comparisons)))


def _levels(card: "Scorecard") -> Iterator[Block]:
    for name, model in card.models.items():
        blocks = [*by_level(model.breakdowns, model.assessment)]
        yield from [Folded(name, blocks)] if blocks and len(card.models) > 1 else blocks


def _thresholds(card: "Scorecard", names: Iterable[str]) -> Iterator[Block]:
    for name in names:
        model = card.models[name]
        blocks = [*threshold(card.target, model.predictions, model.threshold)]
        yield from [Folded(name, blocks)] if blocks and len(card.models) > 1 else blocks
