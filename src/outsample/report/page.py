"""The pages of `compare`, `test` and `score`: the answer first, and then its evidence."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from outsample.data.words import counted
from outsample.explain.explanation import Miss
from outsample.explain.misses import worst_rows
from outsample.report import conclusions, html, wording
from outsample.report.blocks import Block, Bullets, Heading, Paragraph, Section
from outsample.report.opening import ANY_STUDY
from outsample.report.plots.judged import Judged
from outsample.report.sections import answer, leaderboard, models, predictions, workings
from outsample.report.sections.coverage import coverage
from outsample.report.sections.levels import by_level
from outsample.report.sections.method import method
from outsample.report.sections.threshold import threshold
from outsample.report.units import scoreboard_in_units, study_in_units, tested_in_units
from outsample.study.result import Result
from outsample.study.testing import Tested

if TYPE_CHECKING:
    from outsample.scoring.scoreboard import Scoreboard


def study_page(result: Result, show_rows: bool = False) -> str:
    result = study_in_units(result)
    judged = Judged.of_study(result)
    [rows] = judged.models.values()
    columns = {"With 95% interval": result.headline}
    if result.resampled:
        columns = {"Test table": result.assessment, "Resampling": result.resampled}
    checked = Judged.one(result.target, rows, result.assessment)  # as on the first screen
    performance = [
        *predictions.mistakes(judged),
        *predictions.curves(checked, 1 if result.tested else result.method.repeats),
        *coverage(result.coverage, result.target, tested=result.tested is not None),
        *predictions.measures(columns, wording.caveats(result.assessment)),
        workings.unlisted(show_rows),
    ]
    slider = threshold(result.target, rows, result.chosen.threshold, result.assessment.confusion)
    sections = [
        Section("Leaderboard", [*leaderboard.section(result)]),
        Section("Performance", performance),
        Section("Threshold", [*slider]),
        Section("Explanation", [*workings.uses(result, show_rows)]),
        Section("Error analysis", [*workings.failures(result, show_rows)]),
        Section("Diagnostics", [*leaderboard.fit(result)]),
        Section("Method", [*method(result)]),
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
    columns = {"These rows": tested.assessment, "Expected": tested.expected}
    levels = by_level(test_set.breakdowns, tested.assessment)
    misses = [
        Miss(int(test_set.row_numbers[at]), *said, {}, test_set.thumbnails.get(at, b""))
        for at, said in worst_rows(rows, target.labels).items()
    ]
    performance = [
        *predictions.mistakes(judged),
        *predictions.curves(judged),
        *coverage(test_set.coverage, target, tested=True),
        *predictions.measures(columns, wording.caveats(tested.assessment)),
        workings.unlisted(show_rows),
    ]
    slider = threshold(target, rows, tested.threshold, tested.assessment.confusion)
    sections = [
        Section("Performance", performance),
        Section("Threshold", [*slider]),
        Section("Error analysis", [*levels, *workings.worst(target, misses, show_rows)]),
    ]
    subject = f"{PurePath(test_set.source).name} · look {tested.looks}"
    return html.page(subject, conclusions.tested_opening(tested, ANY_STUDY), details, sections)


def tested_notebook(tested: Tested) -> str:
    tested = tested_in_units(tested)
    rows = tested.test_set
    columns = {"These rows": tested.assessment, "Expected": tested.expected}
    details = [
        Paragraph(conclusions.idle_threshold(tested)),
        *predictions.measures(columns, wording.caveats(tested.assessment)),
        *predictions.mistakes(Judged.one(rows.target, rows.predictions, tested.assessment)),
        *by_level(rows.breakdowns, tested.assessment),
        Paragraph(wording.task(rows.target, fixed=True)),
        *answer.notes(tested.findings),
    ]
    return html.fragment(conclusions.tested_opening(tested, None), details)


def scoreboard_page(board: "Scoreboard", source: str) -> str:
    board = scoreboard_in_units(board)
    judged = Judged.of_scoreboard(board)
    drawn = judged.models
    details = [
        *(
            answer.cards(m.predictions, m.assessment)
            for m in board.models.values()
            if len(drawn) == 1
        ),
        Paragraph(" ".join(conclusions.scored(board))),
        Paragraph(wording.task(board.target)),
        *answer.notes(board.findings),
    ]
    sections = [*_scoreboard_sections(board, judged)]
    subject = f"{PurePath(source).name} · {conclusions.scored_title(board)}"
    return html.page(subject, conclusions.scoreboard_opening(board), details, sections)


def scoreboard_notebook(board: "Scoreboard") -> str:
    board = scoreboard_in_units(board)
    columns = {name: board.models[name].assessment for name in board.ranked}

    def levels(name: str) -> Iterator[Block]:
        return by_level(board.models[name].breakdowns, columns[name])

    matrix = partial(predictions.confusion_of, judged := Judged.of_scoreboard(board))
    details = [
        *models.leaderboard(board),
        *predictions.measures(columns, conclusions.scored_caveats(board)),
        *models.for_each(board, judged.models, matrix),
        *models.for_each(board, board.models, levels),
        Paragraph(wording.task(board.target)),
        *answer.notes(board.findings),
    ]
    return html.fragment(conclusions.scoreboard_opening(board), details)


def _scoreboard_sections(board: "Scoreboard", judged: Judged) -> Iterator[Section]:
    drawn, scored = judged.models, board.models

    def slider(name: str) -> Iterator[Block]:
        model = scored[name]
        return threshold(
            board.target, model.predictions, model.threshold, model.assessment.confusion
        )

    def levels(name: str) -> Iterator[Block]:
        return by_level(scored[name].breakdowns, scored[name].assessment)

    some = f"Matrices, plots and sliders are for the best {len(drawn)} of {len(scored)} models."
    matrices = [*models.for_each(board, drawn, partial(predictions.confusion_of, judged))]
    columns = {name: scored[name].assessment for name in board.ranked}
    performance = [
        Paragraph(some * (len(drawn) < len(scored)), "note"),
        *[Heading(predictions.CONFUSION)] * bool(matrices),
        *matrices,
        *predictions.curves(judged),
        *predictions.measures(columns, conclusions.scored_caveats(board)),
    ]
    yield Section("Leaderboard", [*models.leaderboard(board)])
    yield Section("Performance", performance)
    yield Section("Threshold", [*models.for_each(board, drawn, slider)])
    yield Section("Error analysis", [*models.for_each(board, scored, levels)])
