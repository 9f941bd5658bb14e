"""Cells to the levels of a category, where one level may be spelled in several ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells
from outsample.data.codes import counts_by_code
from outsample.data.lazy_polars import polars_works
from outsample.data.names import folded, tidy
from outsample.data.options import ReadOptions
from outsample.data.table import Kind
from outsample.data.words import NO, YES, means_missing, quoted
from outsample.errors import listing
from outsample.finding import Finding, Tally

_MANY = 20_000
_NUMBER = re.compile(r"([-+]?)0*(\d+?)(?:[.,](\d*?)0*)?")
_TYPED = re.compile(rf"{_NUMBER.pattern}|true|false", re.I)  # each format spells these its own way
_MIDNIGHT = re.compile(r"(?<=\d)[t ]00:00(?::00)?$")


@dataclass(frozen=True, eq=False)
class Levels:
    """A column read as a category."""

    levels: tuple[str, ...]
    codes: Array
    findings: tuple[Finding, ...] = ()

    def keeping(self, levels: Sequence[str]) -> "Levels":
        """With these levels, in this order. Rows of any other level become missing."""
        return Levels(tuple(levels), recode(self.levels, self.codes, levels), self.findings)


def recode(spellings: Sequence[str], codes: Array, levels: Sequence[str]) -> Array:
    places = {level: place for place, level in enumerate(levels)}
    return np.array([*(places.get(cell, -1) for cell in spellings), -1], np.int32)[codes]


def read_levels(cells: Cells, options: ReadOptions) -> Levels:
    """Sorted levels. A stray spelling joins the usual one, unless the source declared them."""
    many = cells.is_text and len(cells) > _MANY and polars_works()
    if many and cells.text().head(_MANY).n_unique() > 0.8 * _MANY:
        return _read_many(cells, options)
    spellings, codes = cells.spellings()
    tidied = [tidy(cell) for cell in spellings]
    counts = Counter[str]()
    for cell, count in zip(tidied, counts_by_code(codes, len(tidied)).tolist(), strict=True):
        if cell and cell not in options.missing:
            counts[cell] += count
    exact = cells.declared is Kind.CATEGORY or not cells.is_text
    joined, apart = ({}, []) if exact else _join_strays(counts)
    levels = sorted(cell for cell in counts if cell not in joined)
    padded = {cell: level for cell, level in zip(spellings, tidied, strict=True) if cell != level}
    usual = set(spellings).intersection(counts)
    strays = {cell: level for cell, level in padded.items() if level in usual} | joined
    return Levels(
        tuple(levels),
        recode([joined.get(cell, cell) for cell in tidied], codes, levels),
        _spelling_findings(cells.name, strays, apart),
    )


def _read_many(cells: Cells, options: ReadOptions) -> Levels:
    """Names or identifiers. None has a usual spelling to join, so they need only be told apart."""
    text = cells.text().str.strip_chars()
    filled = np.flatnonzero((~text.is_in(["", *options.missing])).fill_null(False).to_numpy())
    codes, present = np.full(len(text), -1, np.int32), text.gather(filled)
    if present.n_unique() == len(present):  # no two rows share a level, so order means nothing
        codes[filled] = np.arange(len(filled))
        return Levels(tuple(present.to_list()), codes)
    order = filled[present.arg_sort().to_numpy()]
    ordered = text.gather(order)
    codes[order] = ordered.rle_id().to_numpy()
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return Levels(tuple(ordered.gather(firsts).to_list()), codes)


class Lookup:
    """Finds the known level that a cell of a later table stands for."""

    def __init__(self, levels: Sequence[str], label_codes: Sequence[str] = ()) -> None:
        self._levels = levels
        self._label_codes = label_codes
        self._places = {level: place for place, level in enumerate(levels)}

    def find(self, cell: str) -> int:
        """The level's position, or -1."""
        if (place := self._places.get(cell)) is None:
            place = self._places.get(tidy(cell))
        return self._by_meaning.get(_meaning(cell), -1) if place is None else place

    def read(self, cells: Cells, options: ReadOptions) -> tuple[Array, list[Finding]]:
        """The codes. A value that is no known level is missing."""
        if cells.codes is not None and all(map(_NUMBER.fullmatch, self._levels)):
            cells = Cells(cells.name, cells.codes)  # training had the codes without their labels
        spellings, codes = cells.spellings()
        found = [-1 if cell.strip() in options.missing else self.find(cell) for cell in spellings]
        counts = counts_by_code(codes, len(spellings)).tolist()
        unseen, joined = Counter[str](), {}
        for cell, place, count in zip(spellings, found, counts, strict=True):
            if cell in self._places:
                continue
            if place < 0 and not means_missing(cell, options.missing):
                unseen[tidy(cell)] += count
            elif place >= 0 and tidy(cell) != self._levels[place] and not _TYPED.fullmatch(cell):
                joined[cell] = self._levels[place]
        findings = list(_spelling_findings(cells.name, joined if cells.is_text else {}, []))
        if unseen:
            wording = f'"{cells.name}" has {{count}} not seen in training, taken as missing: '
            tally = Tally.of_cells(wording + "{examples}.", unseen)
            findings.append(tally.finding("unseen_level", (cells.name,)))
        return np.array([*found, -1], np.int32)[codes], findings

    @cached_property
    def _by_meaning(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for level, place in self._places.items():
            key = _meaning(level)
            places[key] = -1 if key in places else place
        if self._label_codes:  # an export may have these for the labels, and 1 may well mean no
            return {_meaning(code): place for place, code in enumerate(self._label_codes)} | places
        if len(places) <= 2:  # a flag may be saved as TRUE, yes or 1
            for words in ({*YES, "1"}, {*NO, "0"}):
                if places.keys() <= YES | NO | {"0", "1"} and len(words & places.keys()) == 1:
                    places |= dict.fromkeys(words, places[min(words & places.keys())])
        return places


def _meaning(cell: str) -> str:
    """The same for Yes and YES, for 1, 1.0 and 01, and for a date with and without midnight."""
    cell = folded(cell).removesuffix(".") or cell
    if len(cell) < 40 and (number := _NUMBER.fullmatch(cell)):
        sign, whole, fraction = number.groups()
        return f"{sign.strip('+')}{whole}.{fraction or ''}".removesuffix(".")
    return _MIDNIGHT.sub("", cell)


def _join_strays(counts: Counter[str]) -> tuple[dict[str, str], list[list[str]]]:
    """Each stray spelling with its usual one, and the look-alikes that are all in real use."""
    alike = defaultdict(list)
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        alike[_meaning(cell)].append(cell)
    joined, apart = {}, []
    for meaning, (usual, *others) in alike.items():
        for cell in others:
            rare = counts[cell] * (3 if counts[cell] <= 2 else 20) <= counts[usual]
            if _surely_same(cell, usual, meaning) or (rare and len(alike) > 1):
                joined[cell] = usual
        if kept := [cell for cell in others if cell not in joined]:
            apart.append([usual, *kept])
    return joined, apart


def _surely_same(cell: str, usual: str, meaning: str) -> bool:
    same_number = cell.removesuffix(".0") == usual.removesuffix(".0")
    return same_number or meaning in ("true", "false", "yes", "no") or cell.split() == usual.split()


def _spelling_findings(
    name: str, joined: dict[str, str], apart: list[list[str]]
) -> tuple[Finding, ...]:
    findings = []
    if joined:
        pairs = listing((f"{quoted([a])} as {quoted([b])}" for a, b in joined.items()), 5)
        message = f'In "{name}", stray spellings are read as the usual ones: {pairs}.'
        findings.append(Finding("spellings_joined", message, (name,)))
    if apart:
        groups = listing((" and ".join(quoted([c]) for c in group) for group in apart), 5)
        message = (
            f'In "{name}", these look alike but are each in real use, and stay apart: {groups}. '
            "If they mean the same, spell them the same."
        )
        findings.append(Finding("spellings_apart", message, (name,)))
    return tuple(findings)
