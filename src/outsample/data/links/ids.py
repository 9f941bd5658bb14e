"""The ids that name rows, and how another table's cells are matched with them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells
from outsample.data.table import refuse_rows
from outsample.data.words import counted, quoted
from outsample.errors import InputError
from outsample.storage.values import storable

_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:\.0*)?", re.ASCII)
_END = b"\xff"  # no UTF-8 has it


@storable("texts")
@dataclass(frozen=True)
class Texts:
    """Many strings as one array of bytes, which is quick to store and to read."""

    packed: bytes

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        return cls(b"".join(text.encode(errors="replace") + _END for text in texts))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def values(self) -> Array:
        return np.array([text.decode() for text in self.packed.split(_END)[:-1]], object)


class Ids:
    """Finds the row that an id names. 7, 7.0 and 007 are one id, unless rows tell them apart."""

    def __init__(self, ids: Sequence[str] | Array) -> None:
        self._ids = ids
        self._places = {name: place for place, name in enumerate(ids)}

    def find(self, name: str) -> int:
        """The row's position, or -1."""
        place = self._places.get(name)
        return self._by_value.get(plainly(name), -1) if place is None else place

    def places(self, names: Sequence[str]) -> Array:
        """The same for each, and then -1, which is where the code of an empty cell points."""
        return np.array([*map(self.find, names), -1], np.int32)

    @cached_property
    def _by_value(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for place, name in enumerate(self._ids):
            if whole := _WHOLE_NUMBER.fullmatch(name):
                places[whole[1]] = -1 if whole[1] in places else place
        return places


def plainly(name: str) -> str:
    """A whole number without its padding.

    >>> plainly("007"), plainly("7.0"), plainly("7.10"), plainly("p07")
    ('7', '7', '7.10', 'p07')
    """
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(name)) else name


def spelled(cells: Cells) -> tuple[list[str], Array]:
    """The distinct cells without their spaces, and each row's position among them, or -1."""
    spellings, codes = cells.spellings()
    names = [cell.strip() for cell in spellings]
    if "" in names:
        blank = np.array([*(not name for name in names), True])
        codes = np.where(blank[codes], -1, codes)
    return names, codes


def own_ids(cells: Cells, row_numbers: Array, source: str) -> Array:
    """Each row's id, if every row has one of its own."""
    names, codes = spelled(cells)
    refuse_rows(codes < 0, "has no id", cells.name, row_numbers)
    ids = np.array(names, object)[codes]
    if repeats := len(ids) - len(set(ids)):
        first: dict[str, int] = {}
        again = next(at for at, name in enumerate(ids) if first.setdefault(name, at) != at)
        raise InputError(
            f'"{cells.name}" repeats an id in {counted(repeats, "row")} of {source}: '
            f"{quoted([ids[again]])} is in rows {row_numbers[first[ids[again]]]} and "
            f"{row_numbers[again]}.",
            "A link must name just one row. Remove the repeats, or give --id another column.",
        )
    return ids
