"""What a study keeps of its training table, to compare later tables with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table, vectors_of
from outsample.findings.check import some_rows
from outsample.findings.likeness import fingerprints
from outsample.findings.picture_copies import projections
from outsample.storage.values import storable

MOST_FINGERPRINTS, MOST_COLUMNS, SAMPLE = 50_000, 1_000, 5_000
CORRELATED_COLUMNS, CORRELATED_ROWS = 64, 2_000
QUANTILES = np.r_[0, 0.01, 0.025, np.linspace(0.05, 0.95, 19), 0.975, 0.99, 1]
DECILES = np.linspace(0.1, 0.9, 9)
EDGES = len(QUANTILES) + len(DECILES)


@storable("table_sketch")
@dataclass(frozen=True)
class Sketch:
    """Enough of the training table to compare a later one with, and none of its rows."""

    # The smallest ones, which makes a fair sample of any table.
    fingerprints: Annotated[Array, "bits _"]
    ceiling: float  # their limit, as a share of the largest possible
    repeats: float  # the share of training rows that have a twin
    rows: int
    columns: tuple[str, ...]
    edges: Annotated[Array, "float columns quantiles"]
    shares: Annotated[Array, "float columns quantiles"]  # of the rows at or below each edge
    # Of the ranks of the first columns. Without it, the edges are only the 5% to 95% quantiles.
    correlations: Annotated[Array | None, "finite related related"] = None
    # The intraclass correlation of each column within groups or queries, and their typical size.
    likeness: Annotated[Array | None, "amount columns"] = None
    group_size: float = 1.0
    # The mean of the encoder's numbers, for each column of pictures.
    centres: Annotated[Mapping[str, Array], "finite _"] = field(default_factory=dict)
    pictures: Annotated[Array | None, "finite _ _"] = None  # projections, to find their copies

    @property
    def is_coarse(self) -> bool:
        """Whether an earlier release made it."""
        return self.correlations is None


def sketch_of(dataset: Dataset) -> Sketch:
    """Censored rows count too. Nothing is fitted on them, but rows like them are predicted."""
    table, censored, follow_up = dataset.table, dataset.censored, dataset.follow_up
    groups = dataset.queries if dataset.groups is None else dataset.groups
    if censored is None or follow_up is None or table.sparse is not None:
        return sketch(table, groups)
    censored = censored.take(follow_up.places)
    lost = dict(zip(censored.names, censored.values, strict=True))
    values = (np.r_[own, lost[name]] for name, own in zip(table.names, table.values, strict=True))
    numbers = np.r_[table.row_numbers, censored.row_numbers]
    table = replace(table, values=tuple(values), row_numbers=numbers, matrix=None)
    return sketch(table, None if groups is None else np.r_[groups, groups[follow_up.hosts]])


def sketch(table: Table, groups: Array | None = None) -> Sketch:
    prints, counts = np.unique(fingerprints(table), return_counts=True)
    ceiling = 1.0 if len(prints) <= MOST_FINGERPRINTS else prints[MOST_FINGERPRINTS] / 2.0**64
    places = [at for at, column in enumerate(table.columns) if column.is_feature][:MOST_COLUMNS]
    rows = some_rows(len(table), SAMPLE)
    centres = {
        column.name: np.nanmean(vectors_of(cells, column.encoder.width), axis=0)
        for column, cells in zip(table.columns, table.values, strict=True)
        if column.kind is Kind.IMAGE and column.encoder and any(cells)
    }
    values = [_as_if_new(table, at, rows, centres.get(table.names[at])) for at in places]
    summaries = np.array([_summary(each) for each in values]).reshape(len(places), 2, EDGES)
    edges, shares = summaries[:, 0].copy(), summaries[:, 1].copy()
    likeness, size = None, 1.0
    if groups is not None:
        ranks = map(mid_ranks, values, edges, shares)
        likeness = np.array([intraclass_correlation(each, groups[rows]) for each in ranks])
        size = group_size(groups[rows])
    return Sketch(
        prints[:MOST_FINGERPRINTS],
        float(ceiling),
        float(counts[counts > 1].sum() / len(table)),
        len(rows),
        tuple(table.names[at] for at in places),
        edges,
        shares,
        rank_correlations(values, edges, shares).astype(np.float32),
        likeness,
        size,
        centres,
        projections(table),
    )


def comparable(values: Array, centre: Array | None = None) -> Array:
    """A column as floats: a category's codes, a text's lengths, or pictures' distances from their
    centre in training. A gap is infinite, but for a category's."""
    if centre is not None:
        values = np.linalg.norm(vectors_of(values, len(centre)) - centre, axis=1).astype(float)
    if values.dtype.hasobject:
        return np.array([len(text) or np.inf for text in values], float)
    return np.where(np.isnan(values), np.inf, values)


def shares_at(ordered: Array, edges: Array) -> Array:
    """The share of the sorted values at or below each edge."""
    return np.asarray(ordered.searchsorted(edges, "right") / len(ordered))


def mid_ranks(values: Array, edges: Array, shares: Array) -> Array:
    """Where each value would stand among the training rows, from 0 to 1."""
    return np.asarray((np.r_[0, shares] + np.r_[shares, 1])[edges.searchsorted(values)] / 2)


def rank_correlations(columns: Sequence[Array], edges: Array, shares: Array) -> Array:
    """Of the first columns, on their first rows. A constant column correlates with nothing."""
    some = (values[:CORRELATED_ROWS] for values in columns[:CORRELATED_COLUMNS])
    ranks = np.array([*map(mid_ranks, some, edges, shares)])
    if not len(ranks):
        return np.empty((0, 0))
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-6)
    return np.asarray(ranks @ ranks.T)


def group_size(groups: Array) -> float:
    """How many rows there are in the group of a typical row."""
    return float(np.square(np.bincount(groups)).sum() / len(groups))


def intraclass_correlation(values: Array, groups: Array) -> float:
    """How alike two rows of one group are, from 0 to 1."""
    centred = values - values.mean()
    apart, totals = centred @ centred, np.bincount(groups, centred)
    most = apart * (group_size(groups) - 1)
    return float(np.clip((totals @ totals - apart) / most, 0, 1)) if most > 0 else 0.0


def _as_if_new(table: Table, position: int, rows: Array, centre: Array | None) -> Array:
    """A level that only one row has would be unknown in a new row, so it counts as that."""
    values = table.values[position]
    if centre is not None:  # each picture has drawn the centre a little towards itself
        count = max(sum(map(bool, values)), 2)
        return comparable(values[rows], centre) * (count / (count - 1))
    if table.columns[position].kind is not Kind.CATEGORY:
        return comparable(values[rows])
    alone = np.bincount(values + 1)[values[rows] + 1] == 1
    return np.where(alone, -1.0, values[rows])


def _summary(values: Array) -> tuple[Array, Array]:
    """Edges that hold every value of a column with few, and the shares at or below them."""
    ordered = np.sort(values)
    known = ordered[: ordered.searchsorted(np.inf)]
    if not len(known):
        return np.zeros(EDGES), np.zeros(EDGES)
    distinct = known[np.r_[True, known[1:] > known[:-1]]]
    if len(distinct) <= EDGES:
        edges = distinct[np.minimum(np.arange(EDGES), len(distinct) - 1)]
    else:
        others = known[known != known[len(known) // 2]]  # which a spike at zero would hide
        parts = ((known, QUANTILES), (others, DECILES))
        edges = np.sort(np.concatenate([v[(q * (len(v) - 1)).astype(int)] for v, q in parts]))
    return edges, shares_at(ordered, edges)
