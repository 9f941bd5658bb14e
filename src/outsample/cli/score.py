"""`outsample score`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli import options, reading
from outsample.cli.output import note, print_json

Truth = Annotated[str, Option(metavar="COL", help="The true labels or numbers.")]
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


def score(
    table: options.TableArgument,
    truth: Truth,
    predicted: Predicted = None,
    score: Score = None,
    task: options.Task = None,
    positive: options.Positive = None,
    measure: Measures = None,
    cost: options.Costs = None,
    threshold: options.Threshold = None,
    weight: options.Weight = None,
    group: options.Group = None,
    query: options.Query = None,
    out: Page = None,
    no_report: options.NoReport = False,
    json: options.Json = False,
    kind: reading.Kinds = None,
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    date_order: reading.DateOrder = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    separator: reading.Separator = None,
    header: reading.Header = None,
    keep_totals: reading.KeepTotals = False,
) -> None:
    """Judge predictions made by anything else."""
    from outsample.api.score import score as judge
    from outsample.report.terminal.scores import scorecard_screen

    how_to_read = reading.read_options(
        kind, missing, decimal, date_order, encoding, sheet, separator, header, keep_totals
    )
    scorecard = judge(
        table,
        truth,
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
        **asdict(how_to_read),
    )
    page = None if no_report else _page(table, out, json)
    if page:
        scorecard.save(page)
    if not json:
        return scorecard_screen(scorecard, page).print()
    for finding in scorecard.findings:
        note(finding.message)
    return print_json(scorecard.to_json())


def _page(table: str, out: Path | None, json: bool) -> Path | None:
    """A script that asks for JSON gets a page only if it names a place for one."""
    if out is None:
        return None if json else options.default_folder(table, "score.html")
    return out if out.suffix.lower() in (".html", ".htm") else out / "score.html"
