"""`outsample sentences`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions


@with_reading_options("kind")
def sentences(
    table: shared.TableArgument,
    text: shared.Text = None,
    n: Annotated[int, Option("--n", metavar="N", help="Sentences for each document.")] = 3,
    truth: Annotated[
        str | None, Option(metavar="COL", help="Summaries, on which the methods compete.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The study's folder. [default: TABLE.sentences]")
    ] = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    no_report: shared.NoReport = False,
    show_rows: shared.ShowRows = False,
    json: shared.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Pick each document's most salient sentences."""
    from outsample.api.sentences import sentences as find_sentences
    from outsample.report.progress import announce_compiling
    from outsample.report.texts.sentences import sentences_screen
    from outsample.storage.destinations import DefaultFolder

    announce_compiling()
    found = find_sentences(
        table,
        text,
        n,
        truth=truth,
        seed=seed,
        threads=threads,
        report=not no_report,
        show_rows=show_rows,
        out=out or DefaultFolder(shared.default_folder(table, "sentences")),
        **as_keywords(options),
    )
    if json:
        return print_json(found.to_json())
    return sentences_screen(found.result, found.folder).print()
