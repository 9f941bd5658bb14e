"""The leaderboard, and how each learner's fit changes with its settings and its rows."""

from collections.abc import Iterator

from outsample.learners.catalogue import BASELINE, CATALOGUE, learner_class
from outsample.learners.cumulative import SUFFIX, Cumulative
from outsample.learners.settings import describe
from outsample.model.ensemble import BLEND
from outsample.numerals import decimals_for, duration, figure, interval
from outsample.report import wording
from outsample.report.blocks import (
    Block,
    Bullets,
    Cell,
    Figures,
    Folded,
    Heading,
    Paragraph,
    Table,
    bars,
)
from outsample.report.plots.boundaries import boundaries
from outsample.report.plots.column_curve import column_curve
from outsample.report.plots.complexity import complexity
from outsample.report.plots.learning_curve import learning_curve
from outsample.study.result import Result

OPEN_PANELS = 3
ALSO_THE_CHOOSING = (
    "The estimate at the top also judges the choosing, so it can differ from the saved row."
)


def section(result: Result) -> Iterator[Block]:
    direction = "Higher" if result.greater_is_better else "Lower"
    yield Paragraph(
        f"Each learner's {wording.lowered(wording.measure_title(result))} on held-out rows, with "
        f"its 95% interval. {direction} is better. Those marked as tied cannot be told from the "
        "best on these rows, so prefer whichever of them suits you. The line is the baseline."
    )
    yield ranking(result)
    yield Paragraph(
        f"A row judges one learner, tuned anew in each split. {wording.unlike_its_row(result)}",
        "note",
    )
    rows = [
        [each.learner, _summary(each.learner), describe(each.settings)]
        for each in result.leaderboard
    ]
    table = Table(["Learner", "What it is", "Best settings"], rows, words=(1, 2), minor=(1,))
    yield Folded("What each learner is, and its best settings", [table])
    if absent := wording.absences(result.left_out):
        yield Heading("Left out")
        yield Bullets(absent)


def ranking(result: Result, drawn: bool = True) -> Table:
    board = result.leaderboard
    known, goal = board[0].estimates, result.chosen.goal
    main, *others = wording.leading_measures(result.held_out, result.measure, known, goal)
    places = {name: decimals_for(s.estimates[name] for s in board) for name in (main, *others)}
    baseline = result.row_of(BASELINE).estimates[main].value
    spans = bars([s.estimates[main] for s in board], baseline, [s.tied_with_best for s in board])
    rows = [
        [
            Cell(
                s.learner,
                ("best" if s is board[0] else "tied") * s.tied_with_best,
                "saved" * (s.learner == result.chosen.learner),
            ),
            span if drawn else "",
            Cell(
                figure(s.estimates[main].value, places[main]),
                interval(s.estimates[main], places[main]),
            ),
            *(figure(s.estimates[name].value, places[name]) for name in others),
            duration(s.seconds),
        ]
        for s, span in zip(board, spans, strict=True)
    ]
    head = ["Learner", "", *(result.assessment.titles[name] for name in places), "Time"]
    return Table(head, rows, minor=range(3, len(head) - 1))


def fit(result: Result) -> Iterator[Block]:
    if panels := learning_curve(result):
        yield Heading("Learning curve: would more rows help?")
        yield Paragraph(
            "It uses one repeat and maybe fewer folds, so its end can differ from the leaderboard.",
            "note",
        )
        yield Figures(panels)
    if panels := column_curve(result):
        yield Heading("Feature selection: would fewer columns do?")
        yield Figures(panels)
    if panels := complexity(result):
        yield Heading("Validation curves: too simple or too flexible?")
        yield Paragraph(
            "Each learner grows more flexible from left to right. Where both lines are poor it "
            "underfits. Where the training line improves and the held-out line worsens, it "
            "overfits. The dot is its best setting. These scores made that choice, so they are "
            "kinder than the leaderboard's."
        )
        yield Figures(panels[:OPEN_PANELS])
    if more := panels[OPEN_PANELS:]:
        yield Folded("The other learners", [Figures(more)])
    if result.explanation and (plane := result.explanation.boundaries) and plane.scores:
        some = len(plane.labels) < len(result.target.labels)
        yield Heading("Decision boundaries")
        yield Paragraph(
            "Each was tuned and fitted anew on two dimensions"
            + f" and the {len(plane.labels)} commonest classes" * some
            + ", to show the kind of boundary that it draws. These are not the saved model."
        )
        yield Figures(boundaries(result))


def _summary(learner: str) -> str:
    if learner == BLEND:
        return "a weighted average of other learners"
    if learner.endswith(SUFFIX):
        return Cumulative.summary
    return learner_class(learner).summary if learner in CATALOGUE else "your own"
