"""`outsample topics`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions


@with_reading_options("kind")
def topics(
    table: shared.TableArgument,
    text: shared.Text = None,
    k: shared.K = None,
    truth: Annotated[
        str | None, Option(metavar="COL", help="Known labels, only to compare with the answer.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The study's folder. [default: TABLE.topics]")
    ] = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    no_report: shared.NoReport = False,
    show_rows: shared.ShowRows = False,
    json: shared.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Find what documents are about, or say that no topics hold on held-out ones."""
    from outsample.api.topics import topics as find_topics
    from outsample.report.progress import announce_compiling
    from outsample.report.texts.topics import topics_screen
    from outsample.storage.destinations import DefaultFolder

    announce_compiling()
    found = find_topics(
        table,
        text,
        shared.numbers_in(k),
        truth=truth,
        seed=seed,
        threads=threads,
        report=not no_report,
        show_rows=show_rows,
        out=out or DefaultFolder(shared.default_folder(table, "topics")),
        **as_keywords(options),
    )
    if json:
        return print_json(found.to_json())
    return topics_screen(found.result, found.folder).print()
