"""Weka's ARFF, dense or sparse.

SciPy's reader takes neither sparse rows nor strings, and liac-arff takes no dates.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import polars as pl

from outsample.data import limits, sparse
from outsample.data.cells import Cells, RawTable, counted_from_one
from outsample.data.kinds import kind_of_words
from outsample.data.names import distinct_names
from outsample.data.numbers import looks_numeric
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.errors import InputError

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]++")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_PATTERN_PART = re.compile(r"'[^']*'|%|([A-Za-z])\1*")
_DIRECTIVES = {
    "y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j", "E": "%a",
    "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f", "z": "%Z",
    "Z": "%z", "X": "%z",
}  # fmt: skip
_KINDS = {
    **dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER),
    "{": Kind.CATEGORY,
    "date": Kind.DATE,
    "string": None,
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind | None
    zero: str | None  # what a sparse row means by leaving it out
    pattern: str = ""  # of a date, in Java's letters


def read(text: str, source: str) -> RawTable:
    lines = _tokenised(text)
    attributes = _read_header(lines, source)
    names, findings = distinct_names([attribute.name for attribute in attributes])
    rows = [_read_row(tokens, len(names), f"line {n} of {source}") for n, tokens in lines]
    in_block = _block_columns(attributes, rows)
    limits.check_shape(len(rows), len(names) - len(in_block), source)
    columns = tuple(
        _cells(names[place], attribute, [row.get(place, attribute.zero) for row in rows], source)
        for place, attribute in enumerate(attributes)
        if place not in in_block
    )
    raw = RawTable(source, columns, counted_from_one(len(rows)), tuple(findings))
    if not in_block:
        return raw
    return replace(
        raw, sparse=_block(rows, in_block), sparse_names=tuple(names[p] for p in in_block)
    )


def _cells(name: str, attribute: _Attribute, values: list[str | None], source: str) -> Cells:
    if attribute.pattern:
        return _dates(name, attribute.pattern, values, source)
    cells = Cells(name, pl.Series(values, dtype=pl.String), attribute.kind)
    if attribute.kind is None and any(map(looks_numeric, cells.sample())):  # a string of digits
        spellings, codes = cells.spellings()
        return replace(cells, declared=kind_of_words(tuple(spellings), int((codes >= 0).sum())))
    return cells


def _dates(name: str, pattern: str, values: list[str | None], source: str) -> Cells:
    """The dates written again, year first. A year of two digits keeps its century open."""
    given = _PATTERN_PART.sub(_directive, pattern)
    day = "%y-%m-%d " if "%y" in given else "%Y-%m-%d " if "%Y" in given else ""
    written: dict[str | None, str | None] = {None: None}
    for cell in dict.fromkeys(filter(None, values)):
        try:
            written[cell] = datetime.strptime(cell, given).strftime(f"{day}%H:%M:%S%z")
        except (ValueError, re.error) as error:
            problem = f'"{name}" of {source} has {quoted([cell])}, which is not "{pattern}".'
            raise InputError(problem, "Correct the cell or the attribute's pattern.") from error
    text = pl.Series([written.get(cell) for cell in values], dtype=pl.String)
    if not day:
        return Cells(name, text)
    return Cells(name, text.str.strip_suffix(" 00:00:00"), Kind.DATE, date_order="ymd")


def _directive(part: re.Match[str]) -> str:
    """One part of a Java date pattern, as `strptime` writes it."""
    if not part[1]:
        return part[0].strip("'").replace("%", "%%") or "'"
    return _DIRECTIVES.get(part[0][:4]) or _DIRECTIVES.get(part[1], part[0])


def _tokenised(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if tokens := [token for token in _TOKEN.findall(line) if token[0] != "%"]:
            yield number, tokens


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _read_header(lines: Iterator[tuple[int, list[str]]], source: str) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            return attributes
        if keyword.lower() != "@attribute":
            continue
        if len(rest) < 2 or rest[1].lower() not in _KINDS:
            raise InputError(
                f"line {number} of {source} declares an attribute that cannot be read.",
                "The types are numeric, string, date and a list of values in braces.",
            )
        kind, detail = _KINDS[rest[1].lower()], _unquoted(rest[2]) if rest[2:] else ""
        zero = "0" if kind is Kind.NUMBER else detail if kind is Kind.CATEGORY else None
        pattern = detail if kind is Kind.DATE else ""
        attributes.append(_Attribute(_unquoted(rest[0]), kind, zero, pattern))
    raise InputError(
        f"{source} starts like an ARFF file, but has no @data line.",
        "Put one before the first row.",
    )


def _read_row(tokens: list[str], width: int, where: str) -> dict[int, str | None]:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        hint = "Store the weights as an attribute, and name it with --weight."
        raise InputError(f"{where} ends with an instance weight.", hint)
    if tokens[0] != "{":
        if len(tokens) != width:
            hint = "Quote a value that holds a comma or a space, and write ? for a missing one."
            raise InputError(
                f"{where} has {len(tokens)} values, but there are {width} attributes.", hint
            )
        pairs = list(enumerate(tokens))
    else:
        places, values = tokens[1:-1:2], tokens[2:-1:2]
        sound = all(p.isdecimal() and len(p) < 10 and int(p) < width for p in places)
        if not sound or len(places) != len(values) or tokens[-1] != "}":
            hint = "Write {index value, ...}, with indices from 0."
            raise InputError(f"{where} is not a sparse row of {width} attributes.", hint)
        pairs = list(zip(map(int, places), values, strict=True))
    return {place: None if token == "?" else _unquoted(token) for place, token in pairs}


def _block_columns(
    attributes: list[_Attribute], rows: list[dict[int, str | None]]
) -> dict[int, int]:
    """Where each numeric attribute of a wide sparse file goes in the sparse block.

    The first and the last attribute stay columns, since one of them is the target as a rule.
    """
    inner = [p for p in range(1, len(attributes) - 1) if attributes[p].kind is Kind.NUMBER]
    if len(inner) <= sparse.NARROW or all(len(row) == len(attributes) for row in rows):
        return {}
    return {place: at for at, place in enumerate(inner)}


def _block(rows: list[dict[int, str | None]], in_block: dict[int, int]) -> object:
    from scipy.sparse import csr_array

    entries = [(at, p) for at, row in enumerate(rows) for p in row if p in in_block]
    values = pl.Series([rows[at][p] for at, p in entries], dtype=pl.String)
    where = np.array([(at, in_block[p]) for at, p in entries], np.int32).reshape(-1, 2).T
    numbers = values.cast(pl.Float64, strict=False).to_numpy()
    return csr_array((numbers, tuple(where)), shape=(len(rows), len(in_block)))
