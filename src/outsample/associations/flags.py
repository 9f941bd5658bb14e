"""A table with a row for each basket, whose flags and levels are its items."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from outsample.arrays import Array, Sparse
from outsample.associations.contents import incidence
from outsample.data.cells import Cells, RawTable
from outsample.data.kinds import type_alone
from outsample.data.levels import read_levels
from outsample.data.nonzeros import take_columns, used_columns
from outsample.data.numbers import looks_numeric
from outsample.data.options import ReadOptions
from outsample.data.table import Kind
from outsample.data.words import MISSING_LABELS, NO, YES, means_missing, quoted
from outsample.errors import InputError
from outsample.finding import Finding

MOST_NUMBERS = 10  # distinct ones, in a column whose numbers are levels
_ON, _OFF = YES | {"x", "1", "1.0"}, NO | {"0", "0.0"}


def usable_columns(
    raw: RawTable, skipped: Collection[int], options: ReadOptions
) -> tuple[tuple[str, ...], tuple[str, ...], list[Finding]]:
    """The flags, the categories, and a note of any other columns."""
    found: dict[str, list[str]] = {"flag": list(_sparse_names(raw)), "category": [], "other": []}
    asked = {raw.position(name): Kind(kind) for name, kind in options.kinds.items()}
    for place, cells in enumerate(raw.columns):
        if place not in skipped:
            is_category = asked.get(place) is Kind.CATEGORY
            found["category" if is_category else _use(cells, raw, options)].append(cells.name)
    flags, categories, others = map(tuple, found.values())
    if not flags and not categories:
        raise InputError(
            f"{raw.source} has no column of flags or categories.",
            "If it has a row for each basket and item, name them with --basket and --item.",
        )
    message = f"Left out, as neither flags nor categories: {quoted(others)}."
    return flags, categories, [Finding("not_items", message, others)] if others else []


def items_of(
    raw: RawTable, flags: Sequence[str], categories: Sequence[str], options: ReadOptions
) -> tuple[Sparse, tuple[str, ...]]:
    """A flag's item has the column's name, and a level's is such as "colour=red"."""
    names = list(_sparse_names(raw))
    blocks = [] if raw.sparse is None else [take_columns(raw.sparse, used_columns(raw.sparse)) > 0]
    in_block = {*names, *raw.sparse_names}
    columns: list[Array] = []
    for name in (name for name in flags if raw.sparse is None or name not in in_block):
        if raw.sparse is None or not name.isdecimal():
            spellings, codes = raw.columns[raw.position(name)].spellings()
            on = [_is_on(cell, options) for cell in spellings]
            columns.append(np.flatnonzero(np.array([*on, False])[codes]))
            names.append(name)
    if columns:
        places = np.repeat(np.arange(len(columns)), [len(rows) for rows in columns])
        blocks.append(incidence(np.concatenate(columns), places, (len(raw), len(columns))))
    for name in categories:
        found = read_levels(raw.columns[raw.position(name)], options)
        found = found.keeping([level for level in found.levels if level not in MISSING_LABELS])
        rows = np.flatnonzero(found.codes >= 0)
        blocks.append(incidence(rows, found.codes[rows], (len(raw), len(found.levels))))
        names += [f"{name}={level}" for level in found.levels]
    return sparse.csr_array(sparse.hstack(blocks)), tuple(names)


def _sparse_names(raw: RawTable) -> Sequence[str]:
    """Of the columns that hold anything."""
    used = [] if raw.sparse is None else used_columns(raw.sparse).tolist()
    return [raw.sparse_names[place] if raw.sparse_names else str(place) for place in used]


def _use(cells: Cells, raw: RawTable, options: ReadOptions) -> str:
    spellings = {cell.strip().casefold() for cell in cells.spellings()[0]}
    spellings = {cell for cell in spellings if not means_missing(cell, options.missing)}
    if spellings <= _ON | _OFF:
        return "flag"
    typed = type_alone(cells, None, raw, options)
    if typed.column.kind is not Kind.NUMBER:
        return "category" if typed.column.kind is Kind.CATEGORY else "other"
    values = np.nan_to_num(typed.values)
    if (values >= 0).all() and (values == 0).mean() > 0.5:  # quantities
        return "flag"
    return "category" if len(spellings) <= MOST_NUMBERS else "other"


def _is_on(cell: str, options: ReadOptions) -> bool:
    cell = cell.strip().casefold()
    if cell in _OFF or means_missing(cell, options.missing):
        return False
    return not looks_numeric(cell) or any(digit in cell for digit in "123456789")
