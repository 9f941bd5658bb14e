"""`outsample cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions

_METHODS = "Any of kmeans, mixture, ward, average, complete, single, spectral. [default: all]"


@with_reading_options()
def cluster(
    table: shared.TableArgument,
    k: shared.K = None,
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
        shared.numbers_in(k),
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
