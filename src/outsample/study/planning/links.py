"""Joining a study's rows into a graph. It is read once, and no label has a say in it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data import limits
from outsample.data.cells import RawTable
from outsample.data.dataset import Dataset
from outsample.data.indexes import check_indexes
from outsample.data.links.graph import Graph, Nodes
from outsample.data.links.ids import Ids, Texts, own_ids
from outsample.data.links.reading import graph_of, read_edges
from outsample.data.links.rows import KeptCells, LinkedRows, id_cells
from outsample.data.reading import read_raw
from outsample.data.table import Table
from outsample.data.words import counted
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.numerals import percents
from outsample.study.options import Options
from outsample.study.requirements import InSql, Readable
from outsample.views.links.smoothing import prepared

UNDATED = (
    "Links have no dates, so each period sees links that may have been made after it. "
    "If so, the estimate is too kind for rows that are predicted as they arrive."
)


def check_link_options(options: Options) -> None:
    """Refuse what does not go with links, before anything is read."""
    if (options.links is None) != (options.id is None):
        hint = "--id names the table's column whose values the links hold."
        raise InputError("--links TABLE and --id COL go together.", hint)
    if options.links is None:
        return
    if options.max_columns or options.choose in (Readable.name, InSql.name):
        option = "--max-columns" if options.max_columns else f"--choose {options.choose}"
        hint = "A model with links needs its whole graph. Leave out one of them."
        raise InputError(f"{option} does not go with --links.", hint)
    tables = options.table, options.links, options.test
    if sum(isinstance(each, str) and each == "-" for each in tables) > 1:
        raise InputError("standard input can hold only one table.", "Give --links a file.")


def _reworded(dataset: Dataset) -> Iterator[Finding]:
    """Rows with no target are not left out."""
    rows = counted(len(dataset.unlabelled or ()), "row")
    message = f'The graph includes {rows} with no target ("{dataset.target.name}").'
    for each in dataset.findings:
        yield replace(each, message=message) if each.code == "missing_target" else each


def _unlinked(graph: Graph, labelled: Array) -> tuple[Finding, ...]:
    """If the rows to predict lack links more often, the estimate flatters them."""
    if not (alone := graph.unlinked()).any():
        return ()
    message = f"There is no link for {counted(alone.sum(), 'row')}"
    if len(others := np.delete(alone, labelled)):
        ours, theirs = percents(alone[labelled].mean(), others.mean())
        message += f", which is {ours} of those with a target and {theirs} of the others"
    return (Finding("unlinked_rows", f"{message}."),)


class Linking:
    """The graph's rows are all those of the table, and then the new ones of any test table."""

    def __init__(self, whole: Dataset, options: Options) -> None:
        assert whole.raw is not None
        self._raw, self._options, self._column = whole.raw, options, whole.role_names["id"]
        self._ids = self._ids_of(whole, whole.raw)
        self.test: RawTable | None = None
        self._new: RawTable | None = None
        if options.test is not None:
            self._add_test_rows(whole)
        cells = len(self._ids) * len(whole.target.labels)
        hint = "Merge rare classes, or use a part of the graph."
        limits.refuse_above(limits.LINKED_CELLS, cells, "rows × classes", whole.raw.source, hint)
        edges = read_edges(options.links, Ids(self._ids), options.reading)
        self._graph, findings = graph_of(edges, self._ids)
        findings += _unlinked(self._graph, self._places(whole.table))
        if whole.time is not None:
            findings += (Finding("undated_links", UNDATED),)
        whole = replace(whole, raw=None, findings=(*_reworded(whole), *findings))
        self.dataset = self._placed(whole, Nodes(self._graph, np.empty(0, np.int64)))

    def finished(self, dataset: Dataset) -> tuple[Dataset, LinkedRows]:
        """Once the columns and the training rows are settled: the dataset, and what is saved."""
        schema, reading = dataset.schema, self._options.reading
        everyone = schema.read(self._raw, reading)
        if self._new is not None:
            everyone = everyone.followed_by(schema.read(self._new, reading))
        trained = np.zeros(len(everyone), bool)
        trained[self._places(dataset.table)] = True
        ids, cells = Texts.of(self._ids), KeptCells.of(everyone)
        # A row that is only somebody's neighbour need have no exposure.
        columns = tuple(replace(column, exposure=False) for column in everyone.columns)
        shared = prepared(replace(everyone, columns=columns).features(), self._graph, len(dataset))
        dataset = self._placed(dataset, Nodes(self._graph, np.empty(0, np.int64), shared))
        return dataset, LinkedRows(self._column, ids, self._graph, cells, trained)

    def _ids_of(self, whole: Dataset, raw: RawTable) -> Array:
        return own_ids(id_cells(self._column, whole.schema, raw), raw.row_numbers, raw.source)

    def _add_test_rows(self, whole: Dataset) -> None:
        source, schema = self._options.test, whole.schema
        if isinstance(source, tuple):  # X and y
            check_indexes(table=source[0], target=source[1])
            source = source[0]
        self.test = schema.named(read_raw(source, schema.reading(self._options.reading)))
        ids = self._ids_of(whole, self.test)
        if len(new := np.flatnonzero(Ids(self._ids).places(list(ids))[:-1] < 0)):
            self._new, self._ids = self.test.take(new), np.concatenate([self._ids, ids[new]])

    def _places(self, table: Table) -> Array:
        return np.asarray(self._raw.row_numbers.searchsorted(table.row_numbers))

    def _placed(self, dataset: Dataset, nodes: Nodes) -> Dataset:
        def placed(table: Table) -> Table:
            return replace(table, nodes=nodes.at(self._places(table)))

        others = dataset.unlabelled
        others = others and replace(others, table=placed(others.table))
        return replace(dataset, table=placed(dataset.table), unlabelled=others)
