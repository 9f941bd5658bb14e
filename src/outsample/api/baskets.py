"""`outsample.baskets`."""

import math
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outsample.api.keywords import read_options
from outsample.api.unsupervised import Unsupervised
from outsample.associations.model import TOP, BasketModel
from outsample.associations.reading import Layout, read_baskets
from outsample.associations.result import BasketResult, Recommending
from outsample.associations.running import run
from outsample.data.lazy_polars import pl
from outsample.data.reading import Source
from outsample.errors import InputError, whole_number
from outsample.storage.folder import Location

if TYPE_CHECKING:
    from outsample.report.screen import Screen

LONGEST = 10


def baskets(
    table: Source,
    basket: str | None = None,
    item: str | None = None,
    *,
    time: str | None = None,
    support: float | None = None,
    max_length: int = 4,
    layout: str | None = None,
    drop: str | Sequence[str] = (),
    seed: int = 0,
    threads: int | None = None,
    out: Location | None = None,
    report: bool = True,
    **reading: Any,
) -> "Baskets":
    """Find the association rules that hold on held-out baskets, and choose a recommender.

    `table` has a row for each `basket` and `item`, or a list of items for each basket, or flags and
    categories. With `time`, the recommender learns from the past to predict each next click.
    `support` is the fewest baskets that a rule may be in, or below 1 their share. Further keywords
    say how the table is read, as in `compare`. Nothing is written unless `out` names a folder.

    >>> found = baskets("examples/orders.csv", basket="order", item="product")
    >>> found.predict([["pasta"]], n=1)["item"].to_list()
    ['pesto']
    """
    options = read_options(baskets, reading)
    _check_support(support)
    longest = whole_number("--max-length", max_length, 2, LONGEST)
    seed = whole_number("--seed", seed, 0)
    Baskets._check(out, table)
    names = (None if name is None else str(name) for name in (basket, item, time))
    basket, item, time = names
    dropped = (drop,) if isinstance(drop, str) else tuple(map(str, drop))
    contents, judged = read_baskets(table, Layout(layout, basket, item, time, dropped), options)
    found = Baskets(*run(contents, judged, support, longest, seed, threads))
    return found._finish(table, out, report, show_rows=False)


class Baskets(Unsupervised):
    """The `rules` that held, and the `model` that recommends items. `result` has it all."""

    kind = "baskets"
    result: BasketResult
    model: BasketModel

    def _repr_html_(self) -> str:
        from outsample.report.associations.page import baskets_notebook

        return baskets_notebook(self.result)

    @property
    def rules(self) -> "pl.DataFrame":
        """Each rule's `if`, `then`, `count`, `confidence` and `lift` with their limits, and `q`."""
        ends = {"": "value", "_low": "low", "_high": "high"}
        figures = {n + end: (n, key) for n in ("confidence", "lift") for end, key in ends.items()}
        schema: dict[str, Any] = {"if": pl.List(pl.String), "then": pl.String, "count": pl.Int64}
        rows = [
            rule | {column: rule[name][key] for column, (name, key) in figures.items()}
            for rule in (each.to_json() for each in self.result.rules)
        ]
        return pl.DataFrame(rows, {**schema, **dict.fromkeys([*figures, "q"], pl.Float64)})

    @property
    def recommender(self) -> Recommending | None:
        """The `.chosen` method, and the `.estimate`, `.baseline` and `.gain` of its hit rate."""
        return self.result.recommender

    def predict(self, rows: Source, n: int = TOP) -> "pl.DataFrame":
        """The best `n` items for each new basket, from such a table or from lists of items."""
        return self.model.predict(rows, n)

    @staticmethod
    def _screen(result: BasketResult, folder: Path | None) -> "Screen":
        from outsample.report.associations.terminal import baskets_screen

        return baskets_screen(result, folder)

    def _page(self, show_rows: bool) -> str:
        from outsample.report.associations.page import baskets_page

        return baskets_page(self._shown(show_rows))

    def _tables(self) -> dict[str, str | bytes]:
        from outsample.data.echo import inert

        return {
            "rules.csv": inert(self.rules.with_columns(pl.col("if").list.join(" + "))).write_csv()
        }


def _check_support(support: Any) -> None:
    if support is not None and not (
        isinstance(support, Real)
        and 0 < float(support) < math.inf
        and (support < 1 or support % 1 == 0)
    ):
        hint = "Give a number of baskets, such as 20, or a share of them, such as 0.01."
        raise InputError(f"--support cannot be {support!r}.", hint)
