"""`outsample baskets`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from outsample.cli import options as shared
from outsample.cli.unsupervised import saving_to

if TYPE_CHECKING:
    from outsample.api.saved import Saved

_SUPPORT = "The fewest baskets that a rule may be in, or their share. [default: by their number]"
_LAYOUT = "pairs, lines or table. [default: judged from the file]"


@saving_to("baskets")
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
    **keywords: Any,
) -> "Saved":
    """Find the association rules that hold on new baskets, and recommend items."""
    from outsample.api.baskets import baskets

    return baskets(
        table,
        basket,
        item,
        time=time,
        support=support,
        max_length=max_length,
        layout=layout,
        drop=drop or (),
        **keywords,
    )
