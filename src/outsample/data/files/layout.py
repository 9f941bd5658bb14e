"""Where the table starts among the first rows of a sheet or a text file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from outsample.data.dates import looks_like_date
from outsample.data.names import distinct_names
from outsample.data.numbers import looks_numeric
from outsample.data.options import ReadOptions
from outsample.data.words import counted, means_missing, quoted
from outsample.errors import InputError
from outsample.finding import Finding

HEAD_ROWS = 80
_JUDGED_COLUMNS = 60
_MOST_NOTES = 3  # rows under the header; survey tools write the question and an import code

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    unnamed: frozenset[int]  # columns with an empty header
    start: int  # the first row of data
    named: bool
    findings: tuple[Finding, ...]


def find_layout(head: Sequence[Row], source: str, options: ReadOptions) -> Layout:
    rows = [[cell.strip() for cell in row] for row in head]
    if options.header and options.header > len(rows):
        raise InputError(
            f"{source} has no row {options.header} to take as its header.",
            "Give --header an earlier row.",
        )
    top = options.header - 1 if options.header else _first_row(rows)
    body = [row for row in rows[top + 1 :] if any(row)]
    findings = []
    if options.header is None and (above := [filled(row) for row in rows[:top] if any(row)]):
        message = (
            f"Skipped {counted(len(above), 'row')} above the table, from {quoted(above[0][:1])}. "
            "If that is wrong, --header gives the row that holds the names."
        )
        findings.append(Finding("title_rows", message))
    if options.header == 0 or (options.header is None and _is_data(rows[top], body)):
        names = [f"column_{n}" for n in range(1, max(map(len, rows[top:])) + 1)]
        if options.header is None:
            message = (
                f"The first row looks like data, so the columns are column_1 to {names[-1]}. "
                f"If it holds their names, use --header {top + 1}."
            )
            findings.append(Finding("no_header", message))
        return Layout(names, frozenset(range(len(names))), top, False, tuple(findings))
    header, start = _padded(rows[top], body), top + 1
    if options.header is None and all(map(_is_value, header[:_JUDGED_COLUMNS])):
        message = "The first row is taken as the columns' names. If it is data, use --header 0."
        findings.append(Finding("numeric_header", message))
    while start < min(len(rows), top + 1 + _MOST_NOTES) and _is_units(rows[start], body[1:]):
        message = (
            f"Skipped a row of units or notes under the header: {quoted(filled(rows[start]))}."
        )
        findings.append(Finding("units_row", message))
        start, body = start + 1, body[1:]
    names, renamed = distinct_names(header)
    unnamed = frozenset(place for place, cell in enumerate(header) if not cell)
    return Layout(names, unnamed, start, True, (*findings, *renamed))


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _first_row(rows: Sequence[Row]) -> int:
    """The first row that is not a title, a comment or a heading over several columns."""
    used = [at for at, row in enumerate(rows) if any(row)]
    lengths = sorted(len(rows[at]) for at in used)
    most = max((len(filled(rows[at])) for at in used), default=0)
    for at, following in pairwise(used):
        row, below = rows[at], rows[following]
        cells = len(filled(row))
        index_header = not row[0] and all(row[1:])  # as pandas and R write it
        if row[0].startswith("#") and len(row) != lengths[len(lengths) // 2]:
            continue
        if row[0].endswith(":") and cells <= 2 and not row[-1].endswith(":"):
            continue  # such as "Exported:, today"
        if cells >= most or (index_header and cells + 1 >= most):
            return at
        names_below = len(filled(below)) > cells and not any(map(_is_value, filled(below)))
        over_names = names_below and (len(below) != len(row) + 1 or following > at + 1)
        if not over_names and 2 * cells > most:
            return at
        if any(map(_is_value, filled(below))) and len(filled(below)) >= most and cells > 1:
            return at
    return used[0] if used else 0


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


def _column(rows: Sequence[Row], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and not means_missing(row[place])]


def _holds_values(column: Sequence[str]) -> bool:
    return sum(map(_is_value, column[:20])) > 0.8 * len(column[:20])


def _is_data(first: Row, body: Sequence[Row]) -> bool:
    """Whether a row is like those below it. Names that are numbers come in order, as years do."""
    numbers, strangers, familiar = [], 0, 0
    places = range(len(first))
    for place in sorted({*places[:_JUDGED_COLUMNS], *places[-2:]}):
        cell, column = first[place], _column(body, place)
        if means_missing(cell):
            continue
        if _is_value(cell):
            numbers.append(cell)
        elif _holds_values(column):
            return False
        elif cell in column:
            familiar += 1
        elif len(set(column)) <= 0.5 * len(column):
            strangers += 1
    if not body:
        return bool(numbers) and 2 * len(numbers) >= len(filled(first))
    if not numbers:
        words = first[:_JUDGED_COLUMNS]
        recurs = [cell in _column(body, place) for place, cell in enumerate(words)]
        prose = [len(cell.split()) > 5 for cell in words]
        like_data = any(recurs) and all(map(max, recurs, prose))
        return like_data and (any(prose) or len(set(words)) < len(words))
    return (familiar > strangers or not _in_sequence(numbers)) and 2 * len(numbers) > strangers


def _in_sequence(cells: Sequence[str]) -> bool:
    if not all(re.fullmatch(r"\d{1,9}(\.\d{1,9})?", cell) for cell in cells):
        return len(cells) > 2 and all(map(looks_like_date, cells))
    steps = [float(b) - float(a) for a, b in pairwise(cells)]
    if len(steps) >= 8:  # wavelengths, say
        return all(step > 0 for step in steps[:-2]) or all(step < 0 for step in steps[:-2])
    usual_start = cells[0] == "0" or (len(cells[0]) == 4 and cells[0][:2] in ("19", "20"))
    return set(steps) == {1} and (usual_start or len(steps) > 1)


def _padded(header: Row, body: Sequence[Row]) -> list[str]:
    """R's write.table gives row names no header cell."""
    one_more = body and all(len(row) == len(header) + 1 for row in body)
    if one_more and any(row[-1] for row in body) and len({row[0] for row in body}) == len(body):
        return ["", *header]
    return list(header)


def _is_units(row: Row, body: Sequence[Row]) -> bool:
    """A rule of dashes, or words over the columns of numbers and nothing that looks like data."""
    cells = filled(row)
    if len(body) < 3 or any(map(_is_value, cells)):
        return False
    if cells and len(row) > 1 and all(re.fullmatch(r":?-+:?", cell) for cell in cells):
        return all(cell not in other for other in body for cell in set(cells))
    columns = [_column(body, place) for place in range(min(len(row), _JUDGED_COLUMNS))]
    said = [(c, column) for c, column in zip(row, columns, strict=False) if not means_missing(c)]
    if any(cell in column for cell, column in said):
        return False
    over_numbers = sum(_holds_values(column) for _, column in said)
    return over_numbers > 1 or over_numbers == len(said) == 1 < len(row)
