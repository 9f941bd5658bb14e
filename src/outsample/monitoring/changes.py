"""What has happened to a column that differs, in words."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.model.columns import spelled
from outsample.monitoring.distributions import OTHER_EVENTS, Comparison, Distribution
from outsample.monitoring.units import Conversion, conversion
from outsample.numerals import number, percent

SHIFT, NEW_GAPS = "column_shift", "new_gaps"  # the changes that are not faults
EMPTIED = 0.25  # of the cells that used to be filled
OUTSIDE = 0.5  # of the filled cells, beyond the ends of the training range
FAR, FAR_OUTSIDE, FEWEST_FAR = 1.0, 0.1, 3  # lengths of that range; a share; cells
STUCK, MANY_VALUES = 0.95, 15
USUAL = 0.25  # a value that so many rows had may well be that of all the new ones


@dataclass(frozen=True, eq=False)
class Change:
    code: str
    message: str
    repaired: Array | None = None  # the column as it should be, where that can be told
    partner: str | None = None  # the other column of a swap

    @property
    def is_fault(self) -> bool:
        """Whether the column seems broken, and not merely about other rows."""
        return self.code not in (SHIFT, NEW_GAPS)


def swap(name: str, other: str, values: Array) -> Change:
    message = f'"{name}" seems to be swapped with "{other}": each has values like the other\'s.'
    return Change("swapped_columns", message, values, other)


def change_in(
    trained: Distribution,
    values: Array,
    found: Comparison,
    rows: float,
    unseen: float,
    followed: bool | None,
) -> Change:
    """`unseen` is the share of the column's gaps that are really new levels.

    It is `followed` if the columns that go with it have moved along.
    """
    name, blank = f'"{trained.column.name}"', trained.gaps_in(values)
    gained = blank.mean() - trained.gaps
    emptied = gained >= EMPTIED * (1 - trained.gaps) > 0
    if emptied or gained >= 0.75 * found.shift:
        what = "has levels that training never saw" if unseen > 0.5 else "is blank"
        what = f"is blank or {what}" if 0.5 < unseen < 1 else what
        before = f"{'at most ' * trained.coarse}{percent(trained.gaps)}"
        # A level that one training row had is counted with the gaps.
        before += " blank or rare" * (trained.is_category and trained.gaps > 0)
        message = f"{name} {what} in {percent(blank.mean())} of rows, against {before} in training."
        code = "new_levels" if unseen > 0.5 else "blank_column"
        return Change(code if emptied else NEW_GAPS, message)
    if trained.column.kind is Kind.NUMBER and not blank.all() and len(trained.edges) > 1:
        if unit := conversion(trained, np.sort(values[~blank]), rows, followed):
            medians = f"Its median is {number(np.median(values[~blank]))}, and was "
            medians += f"{number(float(trained.quantiles(0.5)))}."
            message = f"{name} seems to be in another unit: {_conversion(unit)}. {medians}"
            return Change("unit_change", message, unit.undo(values))
        known = values[~blank]
        if fault := _stuck(trained, known) or _coded(trained, known) or _outside(trained, known):
            return fault
    if trained.column.kind is Kind.IMAGE:
        how = "less like those of" if found.move > 0 else "less varied than in"
        return Change(SHIFT, f"{name} has pictures that are {how} training.")
    return Change(SHIFT, f"{name} {_event(trained, found, blank.any())}")


def _stuck(trained: Distribution, known: Array) -> Change | None:
    """A gap that was filled in upstream, as with 0, is a blank column in disguise."""
    value = np.median(known)
    share = np.mean(known == value)
    usual = np.diff(trained.shares, prepend=0)[trained.edges == value].sum() / trained.filled
    if share < STUCK or len(trained.edges) < MANY_VALUES or usual > USUAL:
        return None
    message = (
        f'"{trained.column.name}" is {number(value)} in {percent(share)} of its cells, and took '
        "many values in training."
    )
    return Change("stuck_column", message)


def _coded(trained: Distribution, known: Array) -> Change | None:
    """Some gaps filled in with 0 or -1, in a column that was always above 0."""
    codes, counts = np.unique(known[known <= 0], return_counts=True)
    common = counts.max(initial=0) >= max(EMPTIED * len(known), FEWEST_FAR)
    if not common or trained.coarse or trained.edges[0] <= 0 or len(trained.edges) < MANY_VALUES:
        return None
    message = (
        f'"{trained.column.name}" is {number(codes[counts.argmax()])} in '
        f"{percent(counts.max() / len(known))} of its cells, and was never below "
        f"{number(trained.edges[0])} in training. Check whether that stands for a gap."
    )
    return Change("stuck_column", message)


def _outside(trained: Distribution, known: Array) -> Change | None:
    """Most cells a little beyond the range, or some far beyond, as when two units are mixed."""
    share, far = trained.share_outside(known), trained.share_outside(known, FAR)
    if share < OUTSIDE and far < max(FAR_OUTSIDE, FEWEST_FAR / len(known)):
        return None
    message = (
        f'"{trained.column.name}" lies outside its training range in {percent(share)} of its '
        "cells. Check for another unit, or a code that stands for a gap."
    )
    return Change("outside_range", message)


def _event(trained: Distribution, found: Comparison, has_gaps: bool | np.bool_) -> str:
    """The way in which the column differs most."""
    column, edges, at = trained.column, trained.edges, found.event
    before, now = found.before, found.now
    if trained.is_category:
        first = int(edges[at - 1]) + 1 if at else -1
        last = int(edges[at]) if at < len(edges) else len(column.levels) - 1
        levels = column.levels[max(first, 0) : last + 1]
        what = f"{'one of ' * (len(levels) > 1)}{quoted(levels, 3)}" if levels else "blank"
    elif at < len(edges):
        what = f"{_edge(trained, at)} or less"
        if now < before and trained.filled == 1 and not has_gaps:
            what, before, now = f"above {_edge(trained, at)}", 1 - before, 1 - now
    else:
        what = OTHER_EVENTS[at - len(edges)]
        if what in ("above", "below"):
            what += f" {_edge(trained, -(what == 'above'))}"
    return f"is {what} in {percent(now)} of rows, against {percent(before)} in training."


def _edge(trained: Distribution, at: int) -> str:
    column, edge = trained.column, trained.edges[at]
    value = spelled(column, edge) if column.kind is Kind.DATE else number(edge)
    return value + " characters" * (column.kind is Kind.TEXT)


def _conversion(unit: Conversion) -> str:
    like = f", as between {unit.between}" if unit.between else ""
    if unit.offset:
        return f"its values have moved{like.removeprefix(',')}"
    if unit.factor > 1:
        return f"its values are about {number(unit.factor, 3)} times those of training{like}"
    return f"its values are about 1/{number(1 / unit.factor, 3)} of those of training{like}"
