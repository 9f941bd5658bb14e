"""`outsample score`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outsample.cli import options as shared
from outsample.cli.output import check_output, note, print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions
from outsample.errors import InputError
from outsample.numerals import typed

Table = Annotated[
    str, Argument(metavar="TABLE", help="A file, - for standard input, or a study's folder.")
]
Other = Annotated[
    Path | None, Argument(metavar="[STUDY]", help="A second study of the same rows, to compare.")
]
Truth = Annotated[str | None, Option(metavar="COL", help="The true labels or numbers.")]
Predicted = Annotated[
    list[str] | None, Option(metavar="COL", help="One model's labels or numbers. Repeatable.")
]
Score = Annotated[
    list[str] | None,
    Option(
        metavar="COL",
        help="One model's probability or score of the positive class. Repeatable. For many "
        'classes, one column for each: "p_*" names them all.',
    ),
]
Measures = Annotated[
    list[str] | None, Option(metavar="NAME", help="Add a measure, such as ndcg@5. Repeatable.")
]
Page = Annotated[
    Path | None,
    Option(metavar="FILE", help="The page, or a folder for it. [default: TABLE.score.html]"),
]


@with_reading_options()
def score(
    table: Table,
    other: Other = None,
    truth: Truth = None,
    predicted: Predicted = None,
    score: Score = None,
    task: shared.Task = None,
    positive: shared.Positive = None,
    order: shared.Order = None,
    measure: Measures = None,
    cost: shared.Costs = None,
    threshold: shared.Threshold = None,
    weight: shared.Weight = None,
    group: shared.Group = None,
    query: shared.Query = None,
    follow_up: shared.FollowUp = None,
    horizon: shared.Horizon = None,
    by: shared.By = None,
    out: Page = None,
    no_report: shared.NoReport = False,
    json: shared.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Judge predictions made by anything else, or test two studies against each other."""
    from outsample.api.score import is_study
    from outsample.api.score import score as judge
    from outsample.report.terminal.scores import scoreboard_screen
    from outsample.report.text import command

    if truth is not None and (other or is_study(table)):
        hint = "Give two studies alone, or one table with --truth COL."
        raise InputError(f"--truth is for a table, but {other or table} is given as a study.", hint)
    subject = f"{Path(table).stem}-{other.stem}.study" if other else table
    page = shared.page_for("score", subject, out, no_report, json)
    check_output(page, table)
    scoreboard = judge(
        table,
        other or truth,
        predicted or (),
        score or (),
        task=task,
        positive=positive,
        measure=measure or (),
        costs={(true, given): amount for true, given, amount in cost or ()},
        threshold=threshold,
        weight=weight,
        group=group,
        query=query,
        follow_up=follow_up,
        horizon=horizon,
        by=by or (),
        **as_keywords(replace(options, order=order)),
    )
    if page:
        scoreboard.save(page)
    if not json:
        roles = {"--target": truth, "--weight": weight, "--group": group, "--query": query}
        roles |= {"--follow-up": follow_up, "--horizon": typed(horizon) if horizon else None}
        named = [word for role in roles.items() if role[1] for word in role]
        rival = "" if other else command("compare", "TRAINING_ROWS.csv", *named)
        return scoreboard_screen(scoreboard, page, rival).print()
    for finding in scoreboard.findings:
        note(finding.message)
    return print_json(scoreboard.to_json())
