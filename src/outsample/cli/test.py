"""`outsample test`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from outsample.cli.options import (
    By,
    Json,
    MovedEncoder,
    NewLinks,
    NoReport,
    ShowRows,
    StudyArgument,
    Trust,
    check_page_wanted,
)
from outsample.cli.output import note, print_json
from outsample.cli.reading import with_reading_options

if TYPE_CHECKING:
    from outsample.data.options import ReadOptions


@with_reading_options("kind")
def test(
    study: StudyArgument,
    table: Annotated[
        str | None, Argument(metavar="[TABLE]", help="Without it, the sealed rows.")
    ] = None,
    links: NewLinks = None,
    by: By = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The page. [default: STUDY/test.html]")
    ] = None,
    no_report: NoReport = False,
    show_rows: ShowRows = False,
    trust: Trust = False,
    json: Json = False,
    encoder: MovedEncoder = None,
    *,
    options: "ReadOptions",
) -> None:
    """Score the saved model on its sealed rows, or on a labelled table."""
    from outsample.api.study import Study
    from outsample.report.terminal.scores import tested_screen
    from outsample.storage.folder import TEST_PAGE

    check_page_wanted(out, no_report)
    opened = Study.load(study, trust)
    folder = opened.folder or study
    page = None
    if not no_report and (out or os.access(folder, os.W_OK)):
        page = out or folder / TEST_PAGE
    options = replace(options, encoder=encoder or ())
    tested = opened.test(
        table, options=options, links=links, by=by or (), out=page, show_rows=show_rows
    )
    if not json:
        return tested_screen(tested, opened.folder, page).print()
    for finding in tested.findings:
        note(finding.message)
    return print_json(tested.to_json())
