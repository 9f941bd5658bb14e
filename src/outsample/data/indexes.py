"""The labels that pandas gives rows and columns, where going by position would contradict them."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError, listing
from outsample.finding import Finding, warn_of


def check_indexes(**given: Any) -> None:
    """Refuse to pair the rows of pandas objects whose indexes disagree.

    Aligning them would be a guess too, since `reset_index` on one side leaves the same labels.
    """
    distinct: dict[str, Any] = {}
    for name, index in zip(given, map(_index, given.values()), strict=True):
        if index is not None and not any(_same(index, other) for other in distinct.values()):
            distinct[name] = index
    for (name, index), (other_name, other) in combinations(distinct.items(), 2):
        if len(index) != len(other):
            continue  # the caller names the lengths
        reordered = set(index) == set(other)
        how = "the same index in different orders" if reordered else "different indexes"
        problem = f'"{name}" and "{other_name}" have {how}'
        if reordered or not (_only_counts(index) or _only_counts(other)):
            raise InputError(
                f"{problem}: {_start(index)} against {_start(other)}.",
                "To pair their rows by label, use .loc[other.index]. By position, .to_numpy().",
            )
        warn_of([Finding("indexes", f"{problem}, so their rows are paired by position.")])


def check_numbered_columns(table: Any, trained: Sequence[str]) -> None:
    """Columns 0, 1, 2, ... may be names or mere positions, so both must give the same match."""
    if not _is_pandas(table) or table.ndim != 2 or table.columns.inferred_type != "integer":
        return
    names = [str(name) for name in table.columns]
    if set(names) != set(map(str, range(len(names)))) or not set(trained) <= set(names):
        return
    needed = set(trained)
    if [name for name in names if name in needed] != list(trained):
        raise InputError(
            f"the table's columns are numbered {listing(names)}, but in training their order was "
            f"{listing(trained)}.",
            "To match them by name, put them in that order. By position, give .to_numpy().",
        )


def row_labels(table: Any) -> dict[str, Array]:
    """Each level of a frame's index, unless that only counts the rows."""
    index = _index(table)
    if index is None or (index.name is None and _only_counts(index)):
        return {}
    labels = {}
    for level, name in enumerate(index.names):
        values = index.get_level_values(level).to_numpy()
        unnamed = f"index_{level}" if index.nlevels > 1 else "index"
        if values.dtype.name.endswith("[s]"):  # Polars has no times in seconds
            values = values.astype(f"{values.dtype.kind}8[ms]")
        elif values.dtype.hasobject:
            values = np.array([str(value) for value in values])
        labels[unnamed if name is None else str(name)] = values
    return labels


def _is_pandas(value: object) -> bool:
    return hasattr(type(value), "iloc")


def _index(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = next(filter(_is_pandas, value.values()), None)
    return value.index if _is_pandas(value) else None


def _same(index: Any, other: Any) -> bool:
    """pandas tells nullable integers from plain ones, though the labels are the same."""
    return bool(index.equals(other) or index.astype(object).equals(other.astype(object)))


def _only_counts(index: Any) -> bool:
    return index.inferred_type == "integer" and np.array_equal(index, np.arange(len(index)))


def _start(index: Any) -> str:
    return ", ".join([*map(str, index[:3].tolist()), "..."])
