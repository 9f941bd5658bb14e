"""Chow and Liu's tree: the links between columns that say most, once the class is known."""

from typing import NamedTuple

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.codes import rows_by_code
from outsample.views.rows import TrainingSet, class_counts
from outsample.views.states import States, states, x_log_x

MOST_STATES = 1_500  # of all the columns together, as their pairs are counted
ROWS_AT_ONCE = 4_096
ROUNDING = 1e-6  # of a log-likelihood


class StateColumn(NamedTuple):
    states: States
    rows: Array  # each training row's state
    counts: Array  # states × classes


def telling_columns(train: TrainingSet, cut_penalty: float = 1.0) -> list[StateColumn]:
    """By their mutual information with the class, highest first."""
    columns, information = [], []
    for each in states(train, cut_penalty):
        rows = each.apply(train.features)
        counts = class_counts(train, rows, len(each) + 1)[:-1]
        margins = x_log_x(counts.sum(axis=0)).sum() + x_log_x(counts.sum(axis=1)).sum()
        information.append(x_log_x(counts).sum() - margins + x_log_x(counts.sum()))
        columns.append(StateColumn(each, rows, counts))
    order = np.argsort(-np.round(np.array(information) / ROUNDING), kind="stable")
    within = np.cumsum([len(columns[at].states) for at in order]) <= MOST_STATES
    return [columns[at] for at in order[within]]


def link_gains(train: TrainingSet, columns: list[StateColumn]) -> tuple[Array, Array]:
    """For each pair, the log-likelihood that a link gains on the rows that have both, which is
    their number times the conditional mutual information, and the parameters that it adds."""
    sizes = np.array([len(each.states) for each in columns])
    starts = sizes.cumsum() - sizes
    cells = np.column_stack([each.rows for each in columns])
    cells = np.where(cells < sizes, cells + starts, sizes.sum())
    gains, freedom = np.zeros((2, len(columns), len(columns)))
    for rows in rows_by_code(train.target):
        train.checkpoint()
        pairs = _pair_counts(cells[rows], train.weights[rows], sizes.sum())
        margins = np.add.reduceat(pairs, starts)  # columns × states
        within = np.add.reduceat(x_log_x(pairs), starts) - x_log_x(margins)
        apart = np.add.reduceat(x_log_x(margins), starts, axis=1)
        totals = np.add.reduceat(margins, starts, axis=1)
        gains += np.add.reduceat(within, starts, axis=1) - apart.T + x_log_x(totals)
        free = np.maximum(np.add.reduceat(pairs.diagonal() > 0, starts, dtype=int) - 1, 0)
        freedom += np.outer(free, free)
    return gains, freedom


def spanning_forest(gains: Array) -> dict[int, int | None]:
    """Each column's parent, by Prim's algorithm, parents first. No link gains nothing or less."""
    steps = np.round(gains / ROUNDING)
    best, nearest = np.zeros(len(gains)), np.zeros(len(gains), int)
    parents: dict[int, int | None] = {}
    while len(parents) < len(gains):
        joined = int(best.argmax())
        parents[joined] = int(nearest[joined]) if best[joined] > 0 else None
        best[joined] = -1
        nearer = (steps[joined] > best) & (best >= 0)
        best[nearer], nearest[nearer] = steps[joined, nearer], joined
    return parents


def _pair_counts(cells: Array, weights: Array, width: int) -> Array:
    """States × states: the weight of the rows that have both, as a product of indicators."""
    pairs = np.zeros((width, width))
    kind = np.float32 if (weights == 1).all() else np.float64  # whole counts are exact either way
    for block in slices(len(cells), ROWS_AT_ONCE):
        marks = np.zeros((len(cells[block]), width + 1), kind)
        np.put_along_axis(marks, cells[block], np.sqrt(weights[block, None]), axis=1)
        pairs += (marks.T @ marks)[:-1, :-1]
    return pairs
