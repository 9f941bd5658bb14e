"""`outsample baskets`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions

_SUPPORT = "The fewest baskets that a rule may be in, or their share. [default: by their number]"
_LAYOUT = "pairs, lines or table. [default: judged from the file]"


@with_reading_options()
def baskets(
    table: shared.TableArgument,
    basket: Annotated[
        str | None, Option(metavar="COL", help="Names each row's basket, order or visitor.")
    ] = None,
    item: Annotated[
        str | None, Option(metavar="COL", help="Each row's item, or without --basket its items.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="Learn from the past to predict each next click.")
    ] = None,
    support: Annotated[float | None, Option(metavar="N", help=_SUPPORT)] = None,
    max_length: Annotated[int, Option(metavar="N", help="The most items in a rule.")] = 4,
    layout: Annotated[str | None, Option(metavar="NAME", help=_LAYOUT)] = None,
    drop: shared.Drop = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The study's folder. [default: TABLE.baskets]")
    ] = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    no_report: shared.NoReport = False,
    json: shared.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Find the association rules that hold on new baskets, and recommend items."""
    from outsample.api.baskets import baskets as study_baskets
    from outsample.report.associations.terminal import baskets_screen
    from outsample.report.progress import announce_compiling
    from outsample.storage.destinations import DefaultFolder

    announce_compiling()
    found = study_baskets(
        table,
        basket,
        item,
        time=time,
        support=support,
        max_length=max_length,
        layout=layout,
        drop=drop or (),
        seed=seed,
        threads=threads,
        report=not no_report,
        out=out or DefaultFolder(shared.default_folder(table, "baskets")),
        **as_keywords(options),
    )
    if json:
        return print_json(found.to_json())
    return baskets_screen(found.result, found.folder).print()
