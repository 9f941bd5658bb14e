"""The rows of a graph as a model keeps them, and how later tables find their place among them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.cells import Cells, RawTable
from outsample.data.links.graph import Graph, Nodes
from outsample.data.links.ids import Ids, Texts, own_ids, spelled
from outsample.data.links.reading import read_edges, with_new_rows
from outsample.data.options import ReadOptions
from outsample.data.reading import Source, read_raw
from outsample.data.schema import Schema, with_embeddings
from outsample.data.sparse import from_parts, parts_of
from outsample.data.table import Kind, Table
from outsample.data.words import counted, quoted
from outsample.errors import InputError, listing
from outsample.finding import Finding, Tally
from outsample.storage.layouts import parts_must_agree, require
from outsample.storage.values import storable


@storable("kept_cells")
@dataclass(frozen=True)
class KeptCells:
    """Every row's features, so that an id alone is enough to predict from."""

    plain: Annotated[tuple[Array, ...], "label rows"]  # each column of numbers or codes
    texts: tuple[Texts, ...]
    sparse: Annotated[tuple[Array, ...], "finite _"] = ()  # values, columns and row starts

    @classmethod
    def of(cls, table: Table) -> "KeptCells":
        used = [v for c, v in zip(table.columns, table.values, strict=True) if c.is_feature]
        return cls(
            tuple(np.ascontiguousarray(values) for values in used if not values.dtype.hasobject),
            tuple(Texts.of(values) for values in used if values.dtype.hasobject),
            parts_of(table.sparse),
        )

    @parts_must_agree()
    def table(self, schema: Schema, places: Array, raw: RawTable) -> Table:
        """These rows, as if the raw table had held their cells."""
        plain, texts = list(self.plain), [each.values for each in self.texts]
        values = tuple(
            (texts if column.kind in (Kind.TEXT, Kind.IMAGE) else plain).pop(0)[places]
            if column.is_feature
            else np.full(len(places), -1, np.int32)
            for column in schema.columns
        )
        block = self._block(schema.sparse_width)[places] if self.sparse else None
        return Table(raw.source, schema.columns, values, raw.row_numbers, raw.findings, block)

    def _block(self, width: int) -> Sparse:
        return from_parts(self.sparse, len(self.sparse[2]) - 1, width)


@storable("linked_rows")
@dataclass(frozen=True)
class LinkedRows:
    """A study's graph, with the id and the features of each of its rows."""

    column: str  # that holds the ids
    ids: Texts
    graph: Graph
    cells: KeptCells
    trained: Annotated[Array, "bool _"]  # whose labels the model has seen
    new_ids: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()  # about the links of those

    def check(self) -> None:
        require(len(self.ids) == len(self.graph) == len(self.trained), "the graph is cut short")

    def with_links(self, links: Source, options: ReadOptions) -> "LinkedRows":
        """Ready for the new rows that these links join to the graph."""
        edges = read_edges(links, self._known, options)
        graph, new_ids, findings = with_new_rows(self.graph, edges)
        return replace(self, graph=graph, new_ids=tuple(new_ids), findings=findings)

    def read(self, schema: Schema, source: Source, options: ReadOptions) -> Table:
        """Rows with their places in the graph. A table with no features gets the kept ones."""
        if isinstance(source, Table):
            if source.nodes is None:
                raise InputError("a typed table has no ids to find links by.", "Give its source.")
            return source
        raw = read_raw(source, schema.reading(options), every_row=True)
        if not raw.named and len(raw.columns) == 1 and raw.sparse is None:
            raw = replace(raw, columns=(replace(raw.columns[0], name=self.column),), named=True)
        raw = raw if raw.named else schema.named(raw)
        names, codes = spelled(id_cells(self.column, schema, raw))
        places = self._places(names)[codes]
        used = [column.name for column in schema.columns if column.is_feature]
        given = raw.sparse is not None or any(schema.find(name, raw) for name in used)
        if given or not (used or schema.sparse_width):
            table = schema.read(raw, options)
        else:
            strangers = (places < 0) | (places >= len(self.graph))
            _refuse_strangers(_named(names, codes[strangers]), raw.source, used)
            table = with_embeddings(self.cells.table(schema, places, raw), options)
        findings = (*table.findings, *self.findings, *_unlinked(_named(names, codes[places < 0])))
        return replace(table, nodes=Nodes(self.graph, places), findings=findings)

    def unseen(self, schema: Schema, raw: RawTable, rows: Array) -> tuple[Array, list[Finding]]:
        """Of these rows, those that can test the model: a training row's label would come back."""
        cells = id_cells(self.column, schema, raw)
        ids = own_ids(cells.take(rows), raw.row_numbers[rows], raw.source)
        places = self._known.places(list(ids))[:-1]
        seen = (places >= 0) & self.trained[places]
        if seen.all():
            raise InputError(
                f"every labelled row of {raw.source} has the id of a training row.",
                "Test on rows whose targets were blank in the study's table, or on new rows.",
            )
        message = (
            f"Left out {counted(seen.sum(), 'test row')} whose labels the model was trained on: "
            f"{quoted(list(ids[seen]))}."
        )
        return rows[~seen], [Finding("trained_ids", message, (self.column,))] * bool(seen.any())

    def _places(self, names: list[str]) -> Array:
        known, new = self._known.places(names), self._new.places(names)
        return np.where((known < 0) & (new >= 0), new + len(self.graph), known)

    @cached_property
    def _known(self) -> Ids:
        return Ids(self.ids.values)

    @cached_property
    def _new(self) -> Ids:
        return Ids(self.new_ids)


def id_cells(column: str, schema: Schema, raw: RawTable) -> Cells:
    """The table's column of ids."""
    if (cells := schema.find(column, raw)) is None:
        raise InputError(
            f'{raw.source} has no column "{column}", which gives each row its links.',
            f"Its columns are: {listing(raw.names)}",
        )
    return cells


def _named(names: list[str], codes: Array) -> Counter[str]:
    return Counter("" if code < 0 else names[code] for code in codes.tolist())


def _refuse_strangers(ids: Counter[str], source: str, columns: list[str]) -> None:
    if ids:
        raise InputError(
            f"{source} has only ids, and the study's graph has no row {quoted([*ids])}.",
            f"A new row needs its own cells: {listing(columns) or 'the sparse columns'}.",
        )


def _unlinked(ids: Counter[str]) -> list[Finding]:
    wording = (
        "There is no link to the study's graph for {count} with an unknown id: {examples}. "
        "Those predictions are less sure than the estimate says. --links joins new rows to it."
    )
    return [replace(Tally.of_cells(wording, ids), noun="row").finding("no_links")] if ids else []
