"""`outsample monitor`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from outsample.cli import options as shared
from outsample.cli.output import check_output, note, print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions

CHANGED = 3  # the exit status

Time = Annotated[str | None, Option(metavar="COL", help="Also report on each period of this.")]
Period = Annotated[
    str | None,
    Option(metavar="UNIT", help="day, week, month, quarter or year. [default: by the rows]"),
]
Fail = Annotated[bool, Option("--fail", help=f"Exit with {CHANGED} if the rows have changed.")]
Page = Annotated[
    Path | None,
    Option(metavar="FILE", help="The page, or a folder for it. [default: TABLE.monitor.html]"),
]


@with_reading_options("kind")
def monitor(
    study: shared.StudyArgument,
    table: shared.TableArgument,
    time: Time = None,
    period: Period = None,
    fail: Fail = False,
    out: Page = None,
    no_report: shared.NoReport = False,
    show_rows: shared.ShowRows = False,
    trust: shared.Trust = False,
    json: shared.Json = False,
    encoder: shared.MovedEncoder = None,
    *,
    options: ReadOptions,
) -> None:
    """Check whether new rows have changed in a way that matters to the model."""
    from outsample.api.monitor import monitor as check
    from outsample.data.writing import check_page
    from outsample.kernels.interpreting import sparing_numba
    from outsample.report.monitoring.terminal import monitoring_screen

    page = shared.page_for("monitor", table, out, no_report, json)
    check_output(page, table, study=study)
    if page:
        check_page(page)
    with sparing_numba():
        monitoring = check(
            study,
            table,
            time,
            period=period,
            trust=trust,
            encoder=encoder or (),
            **as_keywords(options),
        )
    if page:
        monitoring.save(page, show_rows)
    if json:
        for finding in monitoring.findings:
            note(finding.message)
        print_json(monitoring.to_json())
    else:
        monitoring_screen(monitoring, page).print()
    if fail and monitoring.changed:
        raise Exit(CHANGED)
