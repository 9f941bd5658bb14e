"""A table of links: two columns of ids, and perhaps one of weights."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.cells import RawTable
from outsample.data.dates import looks_like_date
from outsample.data.kinds import type_alone
from outsample.data.links.graph import Graph, LinkMatrix
from outsample.data.links.ids import Ids, plainly, spelled
from outsample.data.memory import raw_table_of
from outsample.data.notations import looks_like_quantity
from outsample.data.numbers import looks_numeric
from outsample.data.options import ReadOptions
from outsample.data.reading import Source
from outsample.data.table import Kind
from outsample.data.words import counted, quoted
from outsample.errors import InputError
from outsample.finding import Finding

WEIGHT_RANGE = 1e12  # on each side of the median, which float32 can add up and divide by
_INDEX_NAMES = ("column_1", "Unnamed: 0", "index", "rownames")  # as pandas and R write row numbers
_END_NAMES = (("from", "to"), ("source", "target"), ("src", "dst"), ("origin", "dest"))
_WEIGHT_NAMES = ("weight", "weights")
_PLAIN_THIRD = (*_WEIGHT_NAMES, "column_3")
_NOT_WORTH_SAYING = ("no_header", "numeric_header", "title_rows", "repeated_name")


class End(NamedTuple):
    """One end of every link."""

    names: list[str]
    codes: Array  # a position among the names
    places: Array  # in the graph, or -1


@dataclass(frozen=True, eq=False)
class Edges:
    """The usable rows of a table of links."""

    source: str
    ends: tuple[End, End]
    weights: Array | None
    weight_name: str | None
    findings: tuple[Finding, ...]


def read_edges(source: Source, ids: Ids, options: ReadOptions) -> Edges:
    """Of the options, only those that are a person's habit apply to this second file too."""
    habits = {name: getattr(options, name) for name in ("decimal", "encoding", "keep_totals")}
    options = ReadOptions(**habits)
    raw = _in_order(_without_index(_raw(source, ids, options)))
    if len(raw.columns) < 2:
        raise InputError(
            f"{raw.source} has {counted(len(raw.columns), 'column')}, so it is no table of links.",
            "Give a row for each link: the ids of its two ends, and perhaps a weight.",
        )
    notes = [each.message for each in raw.findings if each.code not in _NOT_WORTH_SAYING]
    (first, starts), (second, stops) = map(spelled, raw.columns[:2])
    usable = (starts >= 0) & (stops >= 0)
    if not usable.all():
        notes.append(f"Left out {counted((~usable).sum(), 'link')} with an empty id.")
    weights = _weights(raw, usable, options) if len(raw.columns) > 2 else None
    if weights is not None and (zeros := (weights[usable] == 0).sum()):
        notes.append(f"Left out {counted(zeros, 'link')} with a weight of 0.")
        usable &= weights > 0
    if weights is not None and raw.named and raw.names[2].lower() not in _PLAIN_THIRD:
        notes.append(f"{quoted([raw.names[2]])} is taken for the links' weights.")
    if unused := raw.names[2 + (weights is not None) :]:
        notes.append(f"Only two ids and a weight are read, and not {quoted(unused)}.")
    ends = [
        End(names, codes[usable], ids.places(names)[codes[usable]])
        for names, codes in ((first, starts), (second, stops))
    ]
    return Edges(
        raw.source,
        (ends[0], ends[1]),
        None if weights is None else weights[usable],
        None if weights is None else raw.names[2],
        _noted(raw.source, notes),
    )


def graph_of(edges: Edges, ids: Sequence[str] | Array) -> tuple[Graph, tuple[Finding, ...]]:
    """The graph of the rows that have these ids."""
    starts, stops = (end.places for end in edges.ends)
    known = (starts >= 0) & (stops >= 0)
    kept = known & (starts != stops)
    unknown = _unknown_ids(edges, ~known)
    if not kept.any():
        hint = "Its first two columns must hold the ids of two different rows."
        if unknown:
            hint = f"It has ids like {quoted(unknown[:3])}, and --id has {quoted([*ids[:3]])}."
        raise InputError(f"no link in {edges.source} joins two rows of the table.", hint)
    weighted = edges.weights is not None
    unit = 1.0 if edges.weights is None else float(np.median(edges.weights[kept]))
    matrix = _matrix(edges, kept, starts, stops, (len(ids), len(ids)), unit)
    findings = []
    if unknown:
        message = (
            f"Left out {counted((~known).sum(), 'link')} of {len(known):,}, to "
            f"{counted(len(unknown), 'id')} that no row has: {quoted(unknown)}."
        )
        findings.append(Finding("unknown_ids", message, serious=bool(known.mean() < 0.5)))
    notes = []
    if loops := (known & ~kept).sum():
        notes.append(f"Left out {counted(loops, 'link')} from a row to itself.")
    if repeats := np.count_nonzero(kept) - matrix.nnz:
        done = "added to its first listing" if weighted else "counted once"
        notes.append(f"A link that is listed again is {done} ({counted(repeats, 'row')}).")
    graph = Graph(LinkMatrix.of(matrix), bool((matrix != matrix.T).nnz), weighted, unit)
    return graph, (*findings, *edges.findings, *_noted(edges.source, notes, "repeated_links"))


def with_new_rows(graph: Graph, edges: Edges) -> tuple[Graph, list[str], tuple[Finding, ...]]:
    """The graph with a row for each new id that is linked to one of its own, and those ids."""
    edges = _as_weighted_as(graph, edges)
    first, second = edges.ends
    leaving, arriving = (
        (a.places < 0) & (b.places >= 0) for a, b in ((first, second), (second, first))
    )
    among = (first.places < 0) & (second.places < 0)
    new: dict[str, int] = {}

    def places(end: End) -> Array:
        by_code = np.zeros(len(end.names), np.int32)
        for code in np.unique(end.codes[end.places < 0]).tolist():
            by_code[code] = new.setdefault(plainly(end.names[code]), len(new))
        return np.asarray(by_code[end.codes])

    sources, targets = places(first), places(second)
    shape = len(new), len(graph)
    from_new = _matrix(edges, leaving, sources, second.places, shape, graph.unit)
    to_new = _matrix(edges, arriving, targets, first.places, shape, graph.unit)
    between = _matrix(edges, among, sources, targets, (len(new), len(new)), graph.unit)
    from_new, to_new, borrowed = _through_others(from_new, to_new, between, graph.weighted)
    kept = np.flatnonzero(np.diff((from_new + to_new).indptr))
    matrices = LinkMatrix.of(from_new[kept]), LinkMatrix.of(to_new[kept])
    ids = np.array([*new], object)
    findings = _unused_links(graph, edges, [*ids[borrowed]])
    joined = replace(graph, from_new=matrices[0], to_new=matrices[1])
    return joined, [*ids[kept]], (*findings, *edges.findings)


def _through_others(
    from_new: Sparse, to_new: Sparse, between: Sparse, weighted: bool
) -> tuple[Sparse, Sparse, Array]:
    """A new row that is linked only to new rows takes their links. Also, which rows did."""
    from scipy.sparse import diags_array

    direct = (np.diff((from_new + to_new).indptr) > 0).astype(np.float32)
    steps = diags_array(1 - direct) @ (between + between.T) @ diags_array(direct)
    totals = steps.sum(axis=1)
    steps = diags_array(1 / np.where(totals > 0, totals, 1)) @ steps
    outgoing, incoming = ((own + steps @ own).tocsr() for own in (from_new, to_new))
    if not weighted:
        outgoing, incoming = outgoing.sign(), incoming.sign()
    return outgoing, incoming, np.flatnonzero(totals)


def _as_weighted_as(graph: Graph, edges: Edges) -> Edges:
    if graph.weighted and edges.weights is None:
        problem = f"the study's links have weights, and those in {edges.source} have none."
        raise InputError(problem, "Give them in its third column.")
    if graph.weighted or edges.weights is None:
        return edges
    note = f'The study\'s links have no weights, so "{edges.weight_name}" is not used.'
    return replace(edges, weights=None, findings=(*edges.findings, *_noted(edges.source, [note])))


def _unused_links(graph: Graph, edges: Edges, borrowing: list[str]) -> list[Finding]:
    starts, stops = (end.places for end in edges.ends)
    findings = []
    if (outside := (starts < 0) & (stops < 0)).any():
        links, ids = counted(outside.sum(), "link"), quoted(_unknown_ids(edges, outside))
        message = f"Left out {links} with neither end in the study's graph: {ids}."
        if borrowing:
            message = (
                f"Of {links} with neither end in the study's graph, only those of "
                f"{counted(len(borrowing), 'row')} with no other way into it are followed: "
                f"{quoted(borrowing)}."
            )
        message += " To use every link among new rows, run the study again with those rows."
        findings.append(Finding("unknown_ids", message))
    inside = (starts >= 0) & (stops >= 0) & (starts != stops)
    stored = graph.links.matrix
    if inside.any() and (added := (stored[starts[inside], stops[inside]] == 0).sum()):
        message = (
            f"Left out {counted(added, 'new link')} between rows of the study's graph, which keep "
            "the links that they had. Run the study again to use them."
        )
        findings.append(Finding("new_links", message))
    return findings


def _unknown_ids(edges: Edges, links: Array) -> list[str]:
    """Those of these links, the commonest first."""
    counts = Counter[str]()
    for end in edges.ends:
        codes, times = np.unique(end.codes[links & (end.places < 0)], return_counts=True)
        for code, count in zip(codes.tolist(), times.tolist(), strict=True):
            counts[end.names[code]] += count
    return [name for name, _ in counts.most_common()]


def _matrix(
    edges: Edges, kept: Array, rows: Array, columns: Array, shape: tuple[int, int], unit: float
) -> Sparse:
    """Repeats add up if there are weights, and otherwise count once."""
    from scipy.sparse import csr_array

    weights = np.ones(np.count_nonzero(kept), np.float32)
    if edges.weights is not None:
        weights[:] = edges.weights[kept].clip(unit / WEIGHT_RANGE, unit * WEIGHT_RANGE) / unit
    matrix = csr_array((weights, (rows[kept], columns[kept])), shape)
    if edges.weights is None:
        matrix.data[:] = 1
    return matrix


def _raw(source: Source, ids: Ids, options: ReadOptions) -> RawTable:
    """Ids look like names, so only the table's own can tell that a first row is no header."""
    if isinstance(source, getattr(sys.modules.get("networkx"), "Graph", ())):
        source = _edge_list(source)
    if not isinstance(source, str | os.PathLike):
        return raw_table_of(source, "the table of links")
    from outsample.data import files

    content, name = files.content_of(os.fspath(source)), files.name_of(os.fspath(source))
    raw = files.table_in(content, name, options)
    if len(raw.columns) == 1 and " " in raw.names[0]:
        options = replace(options, separator=" ")
        raw = files.table_in(content, name, options)
    is_text = raw.has_margins and raw.named
    if is_text and any(ids.find(header) >= 0 for header in raw.names[:2]):
        raw = files.table_in(content, name, replace(options, header=0))
    return raw


def _edge_list(graph: Any) -> dict[str, list[Any]]:
    """Of a NetworkX graph."""
    edges = [*graph.to_directed(as_view=True).edges(data="weight")]
    columns = {"from": [e[0] for e in edges], "to": [e[1] for e in edges]}
    if any(e[2] is not None for e in edges):
        columns["weight"] = [1 if e[2] is None else e[2] for e in edges]
    return columns


def _without_index(raw: RawTable) -> RawTable:
    indexed = raw.named and len(raw.columns) > 2 and raw.names[0] in _INDEX_NAMES
    indexed = indexed and raw.names[1] != "column_2"
    return raw.select(range(1, len(raw.columns))) if indexed else raw


def _in_order(raw: RawTable) -> RawTable:
    """From, to and weight, wherever a header that calls them so has put them."""
    names = [name.lower() for name in raw.names]
    ends = next(([*map(names.index, pair)] for pair in _END_NAMES if {*pair} <= {*names}), [0, 1])
    rest = [at for at in range(len(names)) if at not in ends]
    weights = [at for at in rest if names[at] in _WEIGHT_NAMES][:1]
    if not weights and rest and rest[0] < max(ends):  # such as the links' own ids, and no weight
        return raw.select([*ends, *(at for at in rest if at > max(ends))])
    order = [*ends, *weights, *(at for at in rest if at not in weights)]
    return raw.select(order) if len(names) > 1 else raw


def _weights(raw: RawTable, usable: Array, options: ReadOptions) -> Array | None:
    """The third column, unless it holds words or dates."""
    cells = raw.columns[2]
    if cells.is_date or (cells.is_text and not any(map(_is_amount, cells.sample()))):
        return None
    weights = type_alone(cells, Kind.NUMBER, raw, options).values
    if (bad := usable & ~(np.isfinite(weights) & (weights >= 0))).any():
        raise InputError(
            f'"{cells.name}" in {raw.source} is not a weight of 0 or more in '
            f"{counted(bad.sum(), 'row')}, first in row {raw.row_numbers[bad.argmax()]}.",
            "Correct those cells. If the third column holds no weights, remove it.",
        )
    return weights


def _is_amount(cell: str) -> bool:
    return looks_numeric(cell) or (looks_like_quantity(cell) and not looks_like_date(cell))


def _noted(source: str, notes: Sequence[str], code: str = "links_read") -> tuple[Finding, ...]:
    return (Finding(code, f"In {source}: {' '.join(notes)}"),) if notes else ()
