"""`outsample cluster`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions
from outsample.errors import InputError

_METHODS = "Any of kmeans, mixture, ward, average, complete, single, spectral. [default: all]"


@with_reading_options()
def cluster(
    table: shared.TableArgument,
    k: Annotated[
        str | None, Option("--k", metavar="N", help="Fix the number, or give a range: 2-20.")
    ] = None,
    methods: Annotated[list[str] | None, Option(metavar="NAMES", help=_METHODS)] = None,
    truth: Annotated[
        str | None, Option(metavar="COL", help="Known labels, only to compare with the answer.")
    ] = None,
    drop: shared.Drop = None,
    keep: shared.Keep = None,
    no_scale: Annotated[
        bool, Option("--no-scale", help="Leave numbers in their own units.")
    ] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The study's folder. [default: TABLE.clusters]")
    ] = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    no_report: shared.NoReport = False,
    show_rows: shared.ShowRows = False,
    json: shared.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Find clusters, or say that there are none, by evidence on held-out rows."""
    from outsample.api.cluster import cluster as find_clusters
    from outsample.report.clustering.terminal import clustering_screen
    from outsample.report.progress import announce_compiling
    from outsample.storage.destinations import DefaultFolder

    announce_compiling()
    found = find_clusters(
        table,
        _numbers(k),
        methods=methods,
        truth=truth,
        drop=drop or (),
        keep=keep or (),
        scale=not no_scale,
        seed=seed,
        threads=threads,
        report=not no_report,
        show_rows=show_rows,
        out=out or DefaultFolder(shared.default_folder(table, "clusters")),
        **as_keywords(options),
    )
    if json:
        return print_json(found.to_json())
    return clustering_screen(found.result, found.folder).print()


def _numbers(k: str | None) -> int | range | None:
    if k is None:
        return None
    given = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:-|:|\.\.)\s*(\d{1,9}))?\s*", k)
    if not given or int(given[2] or given[1]) < int(given[1]):
        raise InputError(f'--k cannot be "{k}".', "Give a number such as 3, or a range: 2-20.")
    return range(int(given[1]), int(given[2]) + 1) if given[2] else int(given[1])
