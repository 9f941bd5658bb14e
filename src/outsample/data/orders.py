"""Putting the classes of an ordinal target in their order."""

import csv
from collections.abc import Sequence
from itertools import chain
from typing import Any

from outsample.data.cells import Cells, spell
from outsample.data.levels import Lookup
from outsample.data.options import ReadOptions
from outsample.data.words import quoted
from outsample.errors import InputError

FEWEST_CLASSES = 3


def given_order(order: str | Sequence[object] | None) -> tuple[str, ...]:
    """The labels of "low,mid,high", which may be quoted as in a CSV file, or of a list."""
    if isinstance(order, str):
        order = [*chain(*csv.reader(order.splitlines(), skipinitialspace=True))]
    return () if order is None else tuple(spell(label).strip() for label in order)


def declared_order(values: Any) -> tuple[str, ...]:
    """The levels of an ordered pandas category, if there are enough."""
    dtype: Any = getattr(values, "dtype", None)
    levels = given_order(dtype.categories) if getattr(dtype, "ordered", False) else ()
    levels = tuple(filter(None, levels))  # a blank is a gap
    return levels if len(levels) >= FEWEST_CLASSES else ()


def order_of(cells: Cells, options: ReadOptions) -> tuple[str, ...]:
    """The order that was given, or else the column's own."""
    own = tuple(level for level in cells.order if level not in options.missing)
    return given_order(options.order) or own


def steps_of(name: str, found: Sequence[str], order: Sequence[str]) -> list[int]:
    """The place of each class that was found, in the order given or else by their numbers."""
    if "" in order or len(set(order)) < len(order):
        raise InputError("--order has an empty or a repeated class.", "List each class once.")
    try:
        steps = list(map(Lookup(order or sorted(found, key=float)).find, found))
    except ValueError:
        raise InputError(
            f'the classes of "{name}" are not numbers, so their order is not known.',
            f"List them from lowest to highest with --order. They are {quoted(found, 12)}.",
        ) from None
    if unplaced := [label for label, step in zip(found, steps, strict=True) if step < 0]:
        commas = " A class with a comma needs double quotes." * ("," in "".join(unplaced))
        raise InputError(
            f"--order leaves out {quoted(unplaced)}, which some rows have.",
            f"Add each in its place or, if it means no answer, give it to --missing.{commas}",
        )
    return steps
