"""Columns whose levels may be subjects, judged by how the table is laid out. No label is read.

A subject's rows tend to lie together in the file, to share traits that never change, and to be
told apart by one other column, such as a visit or a year. A measurement has none of these signs.
"""

from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import order_by_code, places_in_runs
from outsample.data.table import Kind, Table
from outsample.findings.check import could_be_codes, some_rows
from outsample.findings.likeness import ranks, some_features
from outsample.findings.vocabulary import (
    QUANTITIES,
    mentions,
    names_context,
    names_subjects,
    plainly_names_subjects,
)

FEWEST_LEVELS, MANY_LEVELS = 8, 20
FEWEST_NAMED = 5  # levels, if the name leaves no doubt that they are subjects
MANY_TRAITS = 4
FEWEST_REPEATS = 15  # rows beyond the first of their level
MOST_SUSPECTS, SAMPLE = 20, 2000
TOGETHER = 0.8  # of the repeats follow a row of their own level
EXCEPTIONS = 0.02  # of what chance would give
ALIKE = 0.1  # a column's variance within levels, against that between neighbouring levels


@dataclass(frozen=True)
class Suspect:
    """A column whose levels each hold several rows, and the signs that they are subjects."""

    name: str
    codes: Array
    rows: Array  # a sample of whole levels, in order of level
    named: bool  # it is called something like patient_id
    context: bool  # it is called something like state or product
    numeric: bool
    coded: bool  # its values are numbers in sequence, or labels with digits in them
    together: bool
    traits: frozenset[str] = frozenset()  # the columns that never change within a level
    distinctive: bool = False  # some columns tell its levels apart, and do not just follow it
    keyed: bool = False  # it and one other column identify each row
    yearly: bool = False  # that other column is the calendar year

    @property
    def levels(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def signs(self) -> int:
        return self.named + self.together + self.distinctive + self.keyed

    @property
    def may_be_a_subject(self) -> bool:
        if self.context or self.levels < FEWEST_LEVELS:
            return False
        if self.named:
            return self.signs >= 2 or self.levels >= MANY_LEVELS
        if self.yearly and not (self.numeric or self.coded):
            return False  # proper names, year after year, are as often those of places
        if self.keyed:
            return self.signs >= 2 and self.levels >= 10
        described = self.numeric and self.distinctive and len(self.traits) >= MANY_TRAITS
        return self.coded and (self.signs >= 2 or described) and self.levels >= MANY_LEVELS


def suspects(table: Table) -> list[Suspect]:
    """The columns that could name subjects, places or products, the likeliest subject first."""
    probed = some_rows(len(table), SAMPLE)
    places = [at for at in range(len(table.columns)) if _may_repeat(table, at, probed)]
    places.sort(key=lambda at: _priority(table, at))
    found = [suspect for at in places[:MOST_SUSPECTS] if (suspect := _suspect(table, at))]
    # A state's code or area has all the signs that the state has.
    contexts = [each for each in found if each.context]
    found = [
        replace(each, context=True) if any(_same(each, other) for other in contexts) else each
        for each in found
        if not _is_a_trait(each, found)
    ]
    return sorted(found, key=_doubts)


def _doubts(suspect: Suspect) -> tuple[int, bool, bool, int]:
    """Among equals the finer comes first: the child, and not the child's school."""
    measured = suspect.numeric and not suspect.coded
    return -suspect.signs, not suspect.named, measured, -suspect.levels


def _same(first: Suspect, second: Suspect) -> bool:
    return first.name in second.traits and second.name in first.traits


def _is_a_trait(suspect: Suspect, found: list[Suspect]) -> bool:
    measured = suspect.numeric and not (suspect.named or suspect.context)
    return measured and any(
        suspect.name in other.traits and (other.named or other.context or not other.numeric)
        for other in found
    )


def _may_repeat(table: Table, position: int, probed: Array) -> bool:
    column, values = table.columns[position], table.values[position]
    if column.kind not in (Kind.CATEGORY, Kind.IDENTIFIER) and not could_be_codes(table, position):
        return False
    sizes = np.unique(values[probed], return_counts=True)[1]
    return len(sizes) >= _fewest_levels(column.name) and not _is_an_occasion(table, position)


def _fewest_levels(name: str) -> int:
    return FEWEST_NAMED if plainly_names_subjects(name) else FEWEST_LEVELS


def _priority(table: Table, position: int) -> tuple[bool, bool, bool]:
    column, head = table.columns[position], table.values[position][:SAMPLE]
    runs = 1 + np.count_nonzero(head[1:] != head[:-1])
    scattered = bool(runs > 1.2 * len(np.unique(head)))
    return not names_subjects(column.name), scattered, column.kind is Kind.NUMBER


def _is_an_occasion(table: Table, position: int) -> bool:
    """Whether it is a time, a dose or the like, which a subject has several of."""
    column = table.columns[position]
    timed = column.kind is Kind.DATE or mentions(column.name, QUANTITIES)
    return timed or _holds_years(table, position)


def _holds_years(table: Table, position: int) -> bool:
    column, head = table.columns[position], table.values[position][:SAMPLE]
    years = column.kind is Kind.NUMBER and bool(np.all((head >= 1800) & (head <= 2100)))
    return years and not names_subjects(column.name)


def _suspect(table: Table, position: int) -> Suspect | None:
    name, values = table.names[position], table.values[position]
    missing, numeric = table.missing(position), table.columns[position].kind is Kind.NUMBER
    levels, codes, sizes = np.unique(values[~missing], return_inverse=True, return_counts=True)
    repeats = len(codes) - len(levels)
    if len(levels) < _fewest_levels(name) or repeats < max(FEWEST_REPEATS, 0.2 * len(table)):
        return None
    context = names_context(name)
    if sizes.max() > len(table) / (2 if context else 4):
        return None
    steps = np.diff(codes)
    together = bool(np.sum(steps == 0) >= TOGETHER * repeats)
    if numeric:  # ids are handed out in sequence, or are what the file is sorted by
        dense = levels[-2] / 1.5 - levels[1] / 1.5 <= len(levels)
        ascending = together and np.sum(steps > 0) >= TOGETHER * np.count_nonzero(steps)
        coded = bool(dense or ascending)
    else:
        labels = table.columns[position].levels[:100]
        coded = sum(any(map(str.isdigit, label)) for label in labels) >= 0.9 * len(labels)
    every = np.empty(len(table), np.int64)
    every[~missing], every[missing] = codes, len(levels) + np.arange(missing.sum())
    rows = np.flatnonzero(~missing)[_whole_levels(codes, sizes)]
    suspect = Suspect(name, every, rows, names_subjects(name), context, numeric, coded, together)
    return _beside_other_columns(suspect, table)


def _whole_levels(codes: Array, sizes: Array) -> Array:
    """A sample of the levels, with all their rows or a fair share of the sample."""
    most = len(codes) if len(codes) <= SAMPLE else SAMPLE // min(len(sizes), 50)
    drawn = some_rows(len(sizes), len(sizes))
    chosen = np.zeros(len(sizes), bool)
    chosen[drawn[np.minimum(sizes[drawn], most).cumsum() <= SAMPLE]] = True
    rows = np.flatnonzero(chosen[codes])
    rows = rows[some_rows(len(rows), 20 * SAMPLE)]
    rows = rows[order_by_code(codes[rows])]
    return np.asarray(rows[places_in_runs(codes[rows]) < most])


def _beside_other_columns(suspect: Suspect, table: Table) -> Suspect:
    places = [at for at in some_features(table) if table.names[at] != suspect.name]
    codes = suspect.codes[suspect.rows]
    within = codes[1:] == codes[:-1]
    if not places or within.all() or not within.any():
        return suspect
    others = ranks(table.select(places).take(suspect.rows), list(range(len(places))))
    steps = np.diff(others)
    inside, between = steps[:, within], steps[:, ~within]
    changes = np.mean(between != 0, axis=1)
    by_chance = changes * within.sum()
    fixed = (np.count_nonzero(inside, axis=1) <= EXCEPTIONS * by_chance) & (changes > 0)
    # A number's square, or its band, never changes within its levels either.
    follows = (between >= 0).all(axis=1) | (between <= 0).all(axis=1)
    own = ~follows & (by_chance >= 10)
    steady = np.mean(inside**2.0, axis=1) < ALIKE * np.mean(between**2.0, axis=1)
    distinctive = (fixed & own).any() or np.sum(steady & own) >= max(3, len(places) / 2)
    levels = np.sum(~within) + 1
    keys = [
        places[at]
        for at in np.flatnonzero(np.mean(inside == 0, axis=1) <= EXCEPTIONS)
        if _identifies(codes, others[at])
        and (_is_an_occasion(table, places[at]) or others[at].max() + 1 < levels)
    ]
    yearly = any(_holds_years(table, key) for key in keys)
    traits = frozenset(table.names[places[at]] for at in np.flatnonzero(fixed))
    return replace(
        suspect, traits=traits, distinctive=bool(distinctive), keyed=bool(keys), yearly=yearly
    )


def _identifies(codes: Array, other: Array) -> bool:
    """Whether a level's rows differ in the other column, where chance would often repeat it."""
    rows = len(codes)
    by_chance = _pairs(codes) * _pairs(other) / (rows * (rows - 1) / 2)
    return by_chance >= 15 and _pairs(codes * rows + other) <= EXCEPTIONS * by_chance


def _pairs(codes: Array) -> float:
    sizes = np.unique(codes, return_counts=True)[1]
    return float(sizes @ (sizes - 1) / 2)
