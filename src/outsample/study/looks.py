"""Counting how often rows have been scored: each look makes them a little less unseen.

A key names some rows, in words. The first is a digest of their positions and labels, which is all
that format 1 kept. Each other word, `column:cells`, is a digest of one column's cells with their
labels, in any order. Models use different columns, so keys are compared on those that they share.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.nonzeros import row_prints
from outsample.data.table import Table, contents_of
from outsample.data.writing import atomic_file
from outsample.engine.jobs import digest
from outsample.errors import InputError
from outsample.storage.folder import LOOKS

MOST_COLUMNS = 100  # alike in so many is alike enough

_ODD = np.uint64(0x9E3779B97F4A7C15)


def column_digests(dataset: Dataset) -> tuple[str, ...]:
    """The words of these rows' key, after the first."""
    target = dataset.target
    labels = _bits(_numbered(target.labels)[dataset.y] if target.labels else dataset.y)
    labels = (labels ^ labels >> np.uint64(32)) * _ODD
    return tuple(
        f"{digest(name)[:8]}:{digest(target.name, np.sort(_bits(cells) ^ labels))[:12]}"
        for name, cells in _columns(dataset.table)
    )


def looks_at(key: str, looks: Mapping[str, int]) -> int:
    """How many of the looks were at the rows that have this key."""
    position, columns = _parts(key)
    positions, total = {position}, 0
    others = [(*_parts(other), count) for other, count in looks.items()]
    for other_position, other_columns, count in others:
        shared = columns.keys() & other_columns.keys()
        if shared and all(columns[name] == other_columns[name] for name in shared):
            positions.add(other_position)
            total += count
    # Where contents cannot be compared, any order that these rows have been seen in will do.
    return total + sum(
        count for at, theirs, count in others if at in positions and not columns.keys() & theirs
    )


def read_looks(folder: Path) -> dict[str, int]:
    path = folder / LOOKS
    try:
        return {key: int(count) for key, count in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged.", "Restore it, or delete it to count from zero."
        ) from None


def write_looks(folder: Path, looks: dict[str, int]) -> None:
    with atomic_file(folder / LOOKS) as file:
        file.write(json.dumps(looks).encode())


def _parts(key: str) -> tuple[str, dict[str, str]]:
    position, *columns = key.split(" ")
    return position, dict(word.partition(":")[::2] for word in columns)


def _columns(table: Table) -> Iterator[tuple[object, Array]]:
    """Cells as numbers, under a name that says all that those numbers depend on."""
    used = [pair for pair in zip(table.columns, table.values, strict=True) if pair[0].is_feature]
    for column, values in sorted(used, key=lambda pair: digest(pair[0].name))[:MOST_COLUMNS]:
        name = (column.name, column.kind.value)
        if values.dtype.hasobject:
            yield name, _numbered(contents_of(values))
        elif values.dtype.kind == "f":
            yield name, values
        elif values.min() >= 0 and values.max() < len(column.levels):
            yield name, _numbered(column.levels)[values]
        else:  # which cells are unknown depends on the levels that the model has
            yield (name, column.levels), values
    if table.sparse is not None:
        yield "sparse", row_prints(table.sparse)


def _numbered(texts: Iterable[str]) -> Array:
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], float)


def _bits(values: Array) -> Array:
    return np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
