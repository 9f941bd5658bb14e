"""Copies and near-copies of rows. One in training gives away its twin among the held-out rows."""

from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.finding import Finding
from outsample.findings.check import Overrides, named_by, noting, shared_target, some_rows
from outsample.findings.layout import suspects
from outsample.findings.likeness import finely_measured, fingerprints, have_near_misses, points
from outsample.views.neighbours import nearest

NOTABLE = 0.02  # of the rows are a second or later copy
BEYOND_CHANCE = 5  # times as many as when each column is shuffled
NEARLY_ALL = 0.9  # of the distinct rows repeat, as in a table that was pasted twice
FEWEST_GROUPS = 20
LARGEST_GROUP = 0.1  # of the rows; a larger one is a common kind of row, and no copy
NEIGHBOURS = 40
GAP = 2.5  # near-copies are this many times closer than the next row
PROBED_ROWS, SEARCHED_ROWS, BLOCK_ROWS = 300, 100_000, 10_000


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if dataset.groups is not None or dataset.queries is not None or dataset.time is not None:
        return dataset
    if {c.kind for c in dataset.table.columns if c.is_feature} == {Kind.IMAGE}:
        return dataset  # the check of pictures finds these copies and more
    # Interpolated rows are close to each other too, but keeping them together mends nothing.
    groups = find(dataset.table, nearly=not named_by(dataset, "oversampled"))
    if groups is None or groups.max() < 3 * len(dataset.target.labels):
        return dataset
    if shared_target(groups, dataset) < 0.3:
        return dataset
    if overrides.keep and any(overrides.keeps(each.name) for each in suspects(dataset.table)):
        return dataset  # the user wants the estimate for subjects already seen
    copied = len(dataset) - groups.max() - 1
    count = f"{copied:,} of the {len(dataset):,} rows copy another, exactly or nearly."
    if overrides.own_folds:
        message = f"{count} If your folds part them, the estimate is too kind."
        return noting(dataset, Finding("copies", message, serious=True))
    message = f"{count} They stay on one side of each split. --group overrules this."
    return noting(replace(dataset, groups=groups), Finding("copies", message))


def find(table: Table, nearly: bool = True) -> Array | None:
    """A code for each set of copies, if there are too many of them to be chance."""
    if len(table) < FEWEST_GROUPS:
        return None
    prints, empty = fingerprints(table), _empty_rows(table)
    prints[empty] = empty + 1  # rows that say nothing are no copies of each other
    _, first, exact = np.unique(prints, return_index=True, return_inverse=True)
    copied = len(table) - len(first)
    groups = None
    if copied >= max(5, NOTABLE * len(table)):
        by_chance = len(table) - len(np.unique(fingerprints(table, shuffled=True)))
        if copied < BEYOND_CHANCE * by_chance:
            return None  # rows of so few kinds are bound to repeat, in new data too
        if not _are_crowded(table.take(first), np.bincount(exact)):
            groups = exact
    if nearly and (near := _near_copies(table, first)) is not None:
        groups = near[exact]
    if groups is None or groups.max() + 1 < FEWEST_GROUPS:
        return None
    common = np.bincount(groups)[groups] > LARGEST_GROUP * len(table)
    if common.all():
        return None
    groups = np.where(common, len(table) + np.arange(len(table)), groups)
    return np.unique(groups, return_inverse=True)[1]


def _empty_rows(table: Table) -> Array:
    empty = np.full(len(table), table.sparse is None)
    for at, column in enumerate(table.columns):
        if column.is_feature and empty.any():
            empty &= table.missing(at)
    return np.flatnonzero(empty)


def _are_crowded(distinct: Table, counts: Array) -> bool:
    """Whether rows repeat because related columns crowd them into a few combinations.

    Rows that differ in a single cell are then common too. A true copy stands alone.
    """
    if np.mean(counts > 1) >= NEARLY_ALL:
        return False
    return bool(np.average(have_near_misses(distinct), weights=counts - 1) > 0.5)


def _near_copies(table: Table, distinct: Array) -> Array | None:
    if len(distinct) < 2 * FEWEST_GROUPS:
        return None
    sample = points(table.take(distinct[some_rows(len(distinct), SEARCHED_ROWS)]))
    fine = finely_measured(sample)
    # Categories and counts part rows into small sets, so the measurements must agree as well.
    if fine.any() and _has_gaps(sample, fine) and (fine.all() or _has_gaps(sample[:, fine])):
        return _joined(points(table.take(distinct)))
    return None


def _has_gaps(located: Array, fine: Array | slice = slice(None)) -> bool:
    """Whether more rows have a few neighbours far closer than the rest than chance explains."""
    share, dimension = _share_with_a_gap(located)
    # Points on a line or a plane have gaps by chance. So do rows of a few kinds, and those gaps
    # stay when the finely measured columns are shuffled.
    if share < max(0.1, 10 * GAP**-dimension):
        return False
    shuffled = located.copy()
    shuffled[:, fine] = np.random.default_rng(0).permuted(located[:, fine], axis=0)
    return share >= 3 * _share_with_a_gap(shuffled)[0]


def _share_with_a_gap(located: Array) -> tuple[float, float]:
    """The share of rows with near-copies, and the dimension that the other distances imply."""
    count = min(NEIGHBOURS, len(located) // 3)
    distances = nearest(located, located[:PROBED_ROWS], count + 1)[0][:, 1:]
    growth = np.median(distances[:, -1] / np.maximum(distances[:, count // 2 - 1], 1e-300))
    dimension = np.log(2) / np.log(max(growth, 1.001))
    return float(np.mean(_copy_counts(distances) > 0)), float(dimension)


def _copy_counts(distances: Array) -> Array:
    """For each row, how many of its neighbours come before the last wide gap."""
    gaps = distances[:, 1:] > GAP * distances[:, :-1]
    return np.asarray(np.where(gaps, np.arange(1, distances.shape[1]), 0).max(axis=1, initial=0))


def _joined(located: Array) -> Array:
    """Link each row to its near-copies. A large table is searched a neighbourhood at a time."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    centres = located[some_rows(len(located), 1 + len(located) // BLOCK_ROWS)]
    blocks = nearest(centres, located, 1)[1][:, 0]
    links = [np.empty((2, 0), np.int64)]
    for rows in rows_by_code(blocks):
        if len(rows) >= 6:
            distances, indices = nearest(located[rows], None, min(NEIGHBOURS, len(rows) // 3))
            row, rank = np.nonzero(np.arange(distances.shape[1]) < _copy_counts(distances)[:, None])
            links.append(np.array([rows[row], rows[indices[row, rank]]]))
    pairs = np.hstack(links)
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(located),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
