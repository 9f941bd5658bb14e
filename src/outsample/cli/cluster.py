"""`outsample cluster`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from outsample.cli import options as shared
from outsample.cli.unsupervised import saving_to

if TYPE_CHECKING:
    from outsample.api.saved import Saved

_METHODS = "Any of kmeans, mixture, ward, average, complete, single, spectral. [default: all]"


@saving_to("clusters")
def cluster(
    table: shared.TableArgument,
    k: shared.K = None,
    methods: Annotated[list[str] | None, Option(metavar="NAMES", help=_METHODS)] = None,
    truth: shared.KnownLabels = None,
    drop: shared.Drop = None,
    keep: shared.Keep = None,
    embed: shared.Embed = None,
    encoder: shared.Encoder = None,
    no_scale: Annotated[
        bool, Option("--no-scale", help="Leave numbers in their own units.")
    ] = False,
    show_rows: shared.ShowRows = False,
    **keywords: Any,
) -> "Saved":
    """Find clusters, or say that there are none, by evidence on held-out rows."""
    from outsample.api.cluster import cluster

    return cluster(
        table,
        shared.numbers_in(k),
        methods=methods,
        truth=truth,
        drop=drop or (),
        keep=keep or (),
        embed=embed or (),
        encoder=encoder or (),
        scale=not no_scale,
        show_rows=show_rows,
        **keywords,
    )
