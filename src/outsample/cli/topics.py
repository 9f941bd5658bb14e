"""`outsample topics`."""

from typing import TYPE_CHECKING, Any

from outsample.cli import options as shared
from outsample.cli.unsupervised import saving_to

if TYPE_CHECKING:
    from outsample.api.saved import Saved


@saving_to("topics", "kind")
def topics(
    table: shared.TableArgument,
    text: shared.Text = None,
    k: shared.K = None,
    truth: shared.KnownLabels = None,
    show_rows: shared.ShowRows = False,
    **keywords: Any,
) -> "Saved":
    """Find what documents are about, or say that no topics hold on held-out ones."""
    from outsample.api.topics import topics

    return topics(table, text, shared.numbers_in(k), truth=truth, show_rows=show_rows, **keywords)
