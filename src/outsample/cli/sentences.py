"""`outsample sentences`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from outsample.cli import options as shared
from outsample.cli.unsupervised import saving_to

if TYPE_CHECKING:
    from outsample.api.saved import Saved


@saving_to("sentences", "kind")
def sentences(
    table: shared.TableArgument,
    text: shared.Text = None,
    n: Annotated[int, Option("--n", metavar="N", help="Sentences for each document.")] = 3,
    truth: Annotated[
        str | None, Option(metavar="COL", help="Summaries, on which the methods compete.")
    ] = None,
    show_rows: shared.ShowRows = False,
    **keywords: Any,
) -> "Saved":
    """Pick each document's most salient sentences."""
    from outsample.api.sentences import sentences

    return sentences(table, text, n, truth=truth, show_rows=show_rows, **keywords)
