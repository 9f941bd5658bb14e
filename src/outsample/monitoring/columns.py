"""Each column of some new rows against training, weighed by how much the model leans on it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Kind, Table
from outsample.findings.sketch import comparable
from outsample.monitoring import leaning
from outsample.monitoring.changes import Change, change_in, swap
from outsample.monitoring.distributions import Comparison, as_cells, effective_rows
from outsample.monitoring.reference import Reference
from outsample.monitoring.result import ColumnCheck
from outsample.monitoring.swaps import correlation_misfits, swapped_pairs
from outsample.monitoring.units import is_followed

# Moving a normal column by one standard deviation is a shift of about this much.
SHIFT_PER_DEVIATION = 0.4
UNSTRUCTURED = (Kind.TEXT, Kind.IMAGE)
MATTERS = 0.02  # shift × lean, which moves predictions by about a twentieth of their spread


def check_columns(
    reference: Reference, table: Table, group_size: float, unseen: Mapping[str, float], alpha: float
) -> list[ColumnCheck]:
    """For rows in a random order. The columns that matter most come first."""
    trained = reference.distributions
    by_name = {name: place for place, name in enumerate(table.names)}
    names = [each.column.name for each in trained]
    places = [by_name[name] for name in names]
    centres = reference.sketch.centres
    values = [comparable(table.values[at], centres.get(table.names[at])) for at in places]
    ordered = [np.sort(each) for each in values]
    tested = [e.gaps_alone() if e.column.name in reference.moving else e for e in trained]
    rows = np.array([effective_rows(len(table), group_size, each.likeness) for each in trained])

    def compare(at: int, new: int) -> Comparison:
        return tested[at].compare(ordered[new], rows[new], alpha / len(trained))

    found = [compare(at, at) for at in range(len(trained))]
    misfits = correlation_misfits(reference.sketch, trained, values, rows)
    changes: dict[int, Change] = {}
    for pair in swapped_pairs(trained, found, misfits, compare):
        for at, other in (pair, pair[::-1]):
            changes[at] = swap(names[at], names[other], table.values[places[other]])
    moves = np.array([each.move for each in found])
    for at, each in enumerate(tested):
        if found[at].differs and at not in changes:
            new_levels = unseen.get(each.column.name, 0.0)
            followed = is_followed(at, reference.sketch.correlations, moves)
            changes[at] = change_in(each, values[at], found[at], rows[at], new_levels, followed)

    leans, harms = _weigh(reference, table, places, changes)
    effects = {
        at: max(found[at].shift * leans[at], SHIFT_PER_DEVIATION * harms.get(at, 0.0))
        for at in changes
    }
    mattering = _those_that_matter(effects)
    mattering |= {names.index(name) for at in mattering if (name := changes[at].partner)}
    order = sorted(range(len(trained)), key=lambda at: (-effects.get(at, -1), -found[at].shift))
    moving = [name in reference.moving for name in names]
    return [
        ColumnCheck(
            names[at], at in mattering, found[at].shift, leans.get(at), changes.get(at), moving[at]
        )
        for at in order
    ]


def _those_that_matter(effects: Mapping[int, float]) -> set[int]:
    """The greatest effects, until all the others together are too small to matter."""
    rising = sorted(effects, key=effects.__getitem__)
    together = np.sqrt(np.cumsum([effects[at] ** 2 for at in rising]))
    return {at for at, total in zip(rising, together, strict=True) if total >= MATTERS}


def _weigh(
    reference: Reference, table: Table, places: Sequence[int], changes: Mapping[int, Change]
) -> tuple[dict[int, float], dict[int, float]]:
    """Each changed column's lean, and how far each broken one moves the predictions as it is.

    Broken columns are mended first: one of them could pin every prediction, and hide the others.
    """
    if not changes:
        return {}, {}
    random, trained = np.random.default_rng(0), reference.distributions
    faults = [at for at, change in changes.items() if change.is_fault]
    size = leaning.rows_for(len(changes) + len(faults), len(table.columns))
    rows = np.arange(size) % len(table)
    given = mended = table.take(rows)

    def drawn(at: int) -> Array:
        cells = given.values[places[at]]
        if trained[at].column.kind in UNSTRUCTURED:  # of which the study keeps none
            return random.permutation(cells)
        return as_cells(trained[at].draw(size, random), cells)

    for at in faults:
        repaired, cells = changes[at].repaired, given.values[places[at]]
        mended = mended.with_values(
            places[at], drawn(at) if repaired is None else as_cells(repaired[rows], cells)
        )
    alterations = [{places[at]: drawn(at)} for at in changes]
    alterations += [{places[at]: given.values[places[at]]} for at in faults]
    moved = leaning.movements(reference.model, mended, alterations) / reference.spread
    # Two draws differ by twice the variance, so this is the root of Sobol's total index.
    leans = dict(zip(changes, (moved / math.sqrt(2)).tolist(), strict=False))
    blank_texts = (at for at in faults if trained[at].column.kind in UNSTRUCTURED)
    leans |= dict.fromkeys(blank_texts, 1.0)
    return leans, dict(zip(faults, moved[len(changes) :].tolist(), strict=True))
