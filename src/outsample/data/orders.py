"""Putting the classes of an ordinal target in their order."""

from collections.abc import Sequence
from typing import Any

from outsample.data.cells import spell
from outsample.data.levels import Lookup
from outsample.data.words import quoted
from outsample.errors import InputError

FEWEST_CLASSES = 3


def given_order(order: str | Sequence[object] | None) -> tuple[str, ...]:
    """The labels of "low,mid,high", or of a list."""
    labels = order.split(",") if isinstance(order, str) else () if order is None else order
    return tuple(spell(label).strip() for label in labels)


def declared_order(table: Any, target: Any) -> tuple[str, ...]:
    """The levels of a target that is an ordered pandas category, if there are enough."""
    if isinstance(target, str | int) and hasattr(table, "iloc") and target in table:
        target = table[target]
    dtype: Any = getattr(target, "dtype", None)
    levels = given_order(dtype.categories) if getattr(dtype, "ordered", False) else ()
    return levels if len(levels) >= FEWEST_CLASSES else ()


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
        raise InputError(
            f'--order leaves out {quoted(unplaced)}, which "{name}" has.',
            "Add each in its place or, if it means no answer, give it to --missing.",
        )
    return steps
