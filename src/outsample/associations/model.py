"""The recommender that `baskets` saves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse, slices
from outsample.associations.contents import Contents, incidence, ruled_out
from outsample.associations.reading import Layout, read_later
from outsample.associations.recommenders import Scorer
from outsample.data.cells import RawTable, counted_from_one
from outsample.data.lazy_polars import pl
from outsample.data.levels import Lookup
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.data.words import counted, quoted
from outsample.errors import InputError, whole_number
from outsample.finding import Finding, warn_of
from outsample.storage.layouts import parts_must_agree
from outsample.storage.values import storable

TOP = 10
BATCH_CELLS = 4_000_000  # baskets × items


@storable("basket_recommender")
@dataclass(frozen=True, eq=False)
class Recommender:
    """A fitted scorer. A tie goes to the more popular item, which has the lower number."""

    scorer: Scorer
    from_latest: bool = False  # it goes by a basket's last click alone

    def scores(self, known: Sparse, latest: Sparse | None, barred: Sparse) -> Array:
        """Baskets × items, with minus infinity for those that are `barred`."""
        seen = latest if self.from_latest and latest is not None else known
        scores = self.scorer.scores(seen.astype(np.float32))
        scores[barred.nonzero()] = -np.inf
        return scores


@storable("basket_model")
@dataclass(frozen=True, eq=False, repr=False)
class BasketModel:
    """Recommends items for new baskets, which are laid out as those that it learned from."""

    layout: Layout
    items: tuple[str, ...]
    offered: Annotated[Array, "index _ < items"]  # the items that the recommender scores
    recommender: Recommender

    def __repr__(self) -> str:
        return f"BasketModel(items={len(self.items)})"

    def predict(
        self, rows: Source, n: int = TOP, options: ReadOptions = AS_FOUND
    ) -> "pl.DataFrame":
        """The `basket`, `rank`, `item` and `score` of the best `n` items that each basket lacks."""
        n = whole_number("n", n, 1)
        contents = self._in_our_items(read_later(rows, self.layout, options))
        warn_of(contents.findings)
        return pl.concat(
            pl.DataFrame(
                pl.Series(name, values.tolist(), pl.String)
                if values.dtype.hasobject
                else pl.Series(name, values)
                for name, values in part.items()
            )
            for part in self._recommended(contents, n)
        )

    def batches(
        self, path: str, options: ReadOptions
    ) -> Iterator[tuple[RawTable, dict[str, Array]]]:
        """What `outsample predict` writes."""
        contents = self._in_our_items(read_later(path, self.layout, options))
        findings, written = contents.findings, 0
        for part in self._recommended(contents, TOP):
            if rows := len(part["rank"]):
                yield RawTable(path, (), counted_from_one(rows), findings), part
                findings, written = (), written + rows
        if not written:
            problem = f"every basket of {contents.source} has all the known items already."
            raise InputError(problem, "There is nothing to recommend.")

    def _in_our_items(self, contents: Contents) -> Contents:
        """With a column for each offered item."""
        lookup = Lookup(self.items)
        codes = np.array([lookup.find(item) for item in contents.items], np.int64)
        findings = contents.findings
        if unseen := [item for item, code in zip(contents.items, codes, strict=True) if code < 0]:
            message = f"Passed over {counted(len(unseen), 'item')} never seen: {quoted(unseen)}."
            findings += (Finding("unseen_item", message),)
        seen = np.flatnonzero(codes >= 0)
        ours = incidence(seen, codes[seen], (len(codes), len(self.items)))[:, self.offered]
        latest = None if contents.latest is None else contents.latest @ ours
        return replace(contents, matrix=contents.matrix @ ours, latest=latest, findings=findings)

    def _recommended(self, contents: Contents, n: int) -> Iterator[dict[str, Array]]:
        names, step = np.array(self.items, object)[self.offered], BATCH_CELLS // len(self.offered)
        columns = self.layout.category_columns(names)
        for part in slices(len(contents.names), step):
            latest = None if contents.latest is None else contents.latest[part]
            with parts_must_agree():
                known = contents.matrix[part]
                scores = self.recommender.scores(known, latest, ruled_out(known, columns))
                items, scores = _best(scores, n)
                basket, rank = np.nonzero(scores > -np.inf)
                found = {"item": names[items[basket, rank]], "score": scores[basket, rank]}
            yield {"basket": contents.names[part][basket], "rank": rank + 1, **found}


def _best(scores: Array, n: int) -> tuple[Array, Array]:
    """Each row's highest columns and their scores. A few passes take less time than a sort."""
    rows, columns, values = np.arange(len(scores)), [], []
    for _ in range(min(n, scores.shape[1])):
        columns.append(scores.argmax(axis=1))
        values.append(scores[rows, columns[-1]])
        scores[rows, columns[-1]] = -np.inf
    return np.transpose(columns), np.transpose(values)
