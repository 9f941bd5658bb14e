"""CSV and its relatives. Polars splits the cells; the `csv` module takes over where it cannot."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from outsample.data import limits
from outsample.data.cells import Cells, RawTable
from outsample.data.files.blocks import with_last
from outsample.data.files.layout import HEAD_ROWS, Layout, find_layout
from outsample.data.files.margins import without_unnamed_blanks
from outsample.data.names import match_column
from outsample.data.numbers import looks_numeric
from outsample.data.options import ReadOptions
from outsample.data.words import counted
from outsample.errors import InputError
from outsample.finding import Finding, Tally

_SEPARATORS = "\t;|,"  # on a tie the earlier wins, since commas are also decimal marks
_LARGE = 2_000_000
_PLAIN_NUMBERS = re.compile(r"(?:-?+(?:0|[1-9]\d{0,13}+)(?:\.\d++)?+(?:[eE][-+]?+\d++)?+\0)++")


def read(
    blocks: Iterator[bytes], source: str, options: ReadOptions, as_text: Collection[str] | None
) -> Iterator[RawTable]:
    """A raw table for each block. A row that runs past the end of a block goes with the next."""
    reader, rest = None, b""
    for block, last in with_last(blocks):
        data = rest + block
        if reader is None and not last and data.count(b"\n") <= HEAD_ROWS:
            limits.check_cell(len(data) // HEAD_ROWS, source)
            rest = data
            continue
        if reader is None:
            reader = _Reader.starting(data, source, options, as_text)
        end = len(data) if last else _end_of_rows(data, reader.separator)
        data, rest = data[:end], data[end:]
        limits.check_cell(len(rest), source)
        raw = reader.raw(data)
        whole = last and not reader.lines_read
        reader.lines_read += 0 if last else data.count(b"\n")
        yield without_unnamed_blanks(raw, reader.layout.unnamed) if whole else raw


@dataclass
class _Reader:
    source: str
    separator: str
    layout: Layout
    numeric: set[int]  # columns to try as plain numbers, which is twice as quick as text
    writes_na: bool  # as R does for a missing number
    lines_to_skip: int
    lines_read: int = 0
    rows_read: int = 0

    @classmethod
    def starting(
        cls, data: bytes, source: str, options: ReadOptions, as_text: Collection[str] | None
    ) -> "_Reader":
        declared = re.match(rb'"?sep=([^\r\n"])"?\r?\n', data, re.IGNORECASE)
        separator = options.separator or (declared[1].decode() if declared else _separator(data))
        head = _head(_rows(_lines(data), separator, source, whole=False), options.header or 0)
        rows = [[] if declared and line == 1 else row for line, row in head]
        limits.check_shape(0, max(map(len, rows)), source)
        if any("\0" in cell for cell in rows[0]):
            raise InputError(f"{source} is not a table in a known format.", "Save it as CSV.")
        layout = find_layout(rows, source, options)
        numeric: set[int] = set()
        if as_text is not None and len(data) > _LARGE and not options.decimal and separator != ";":
            spelled = {match_column(name, layout.names) for name in [*as_text, *options.kinds]}
            numeric = _plain_columns(rows[layout.start :]) - spelled
        skipped = head[layout.start - 1][0] if layout.start else 0
        return cls(source, separator, layout, numeric, any("NA" in row for row in rows), skipped)

    def raw(self, data: bytes) -> RawTable:
        findings = list(self.layout.findings)
        frame = self._split_quickly(data)
        if frame is None:
            frame = self._split_carefully(data, findings)
        numbers = np.arange(self.rows_read + 1, self.rows_read + len(frame) + 1)
        self.rows_read += len(frame)
        self.lines_to_skip = 0
        columns = tuple(
            Cells(name, series if isinstance(series.dtype, pl.String) else series.to_numpy())
            for name, series in zip(self.layout.names, frame.get_columns(), strict=True)
        )
        decimal = "," if self.separator == ";" else "."
        gaps = self.writes_na and any(s.dtype != pl.String and s.has_nulls() for s in frame)
        return RawTable(
            self.source, columns, numbers, tuple(findings), named=self.layout.named,
            likely_decimal=decimal, has_margins=True,
            gap_words=("NA",) if gaps else (),
        )  # fmt: skip

    def _split_quickly(self, data: bytes) -> pl.DataFrame | None:
        """The cells, if every line is a regular row."""
        above = "".join(islice(_lines(data), self.lines_to_skip))
        if self._is_padded(data) or re.search(r"\r(?!\n)", above):
            return None
        if len(self.layout.names) > 1 and data.endswith((b"\n\n", b"\n\r\n")):
            data = data.rstrip(b"\r\n")
        for numeric in [self.numeric, set()] if self.numeric else [set()]:
            places = range(len(self.layout.names))
            schema = {str(p): pl.Float64 if p in numeric else pl.String for p in places}
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_csv(
                    data, has_header=False, separator=self.separator, schema=schema,
                    skip_lines=self.lines_to_skip,
                    null_values={str(p): "NA" for p in numeric if self.writes_na} or None,
                )  # fmt: skip
                self._check_lengths(frame, data)
                return frame if self._is_regular(frame, data, above) else None
        return None

    def _is_padded(self, data: bytes) -> bool:
        """Whether spaces have to be skipped to find the quotation marks around cells."""
        mark = re.escape(self.separator).encode()
        opening = rb'%b +"[^"%b\r\n]' % (mark, mark)
        return self.separator == " " or (b'"' in data and re.search(opening, data) is not None)

    def _check_lengths(self, frame: pl.DataFrame, data: bytes) -> None:
        for series in frame.get_columns() if len(data) > limits.CELL_BYTES else ():
            if series.estimated_size() > limits.CELL_BYTES and series.dtype == pl.String:
                limits.check_cell(series.str.len_bytes().fill_null(0).to_numpy().max(), self.source)

    def _is_regular(self, frame: pl.DataFrame, data: bytes, above: str) -> bool:
        """Polars pads blank lines and short rows without a word, so count the separators."""
        if not frame.to_series(-1).null_count():
            return True
        between = data.count(self.separator.encode()) - above.count(self.separator)
        if b'"' in data:
            inside = frame.select(pl.col(pl.String).str.count_matches(self.separator, literal=True))
            between -= int(inside.sum().to_numpy().sum())
        return between == len(frame) * (frame.width - 1)

    def _split_carefully(self, data: bytes, findings: list[Finding]) -> pl.DataFrame:
        width, before = len(self.layout.names), self.lines_read + self.lines_to_skip
        lines = islice(_lines(data), self.lines_to_skip, None)
        short: list[int] = []

        def regular() -> Iterator[list[str]]:
            for line, row in _rows(
                lines, self.separator, self.source, before, self._is_padded(data)
            ):
                if len(row) > width and any(cell.strip() for cell in row[width:]):
                    raise InputError(
                        f"line {line} of {self.source} has {len(row)} cells, but there are "
                        f"{counted(width, 'column')}.",
                        f'Put quotation marks around a cell that holds "{self.separator}", or '
                        "correct the reading with --separator or --header.",
                    )
                if len(row) < width and not any(cell.strip() for cell in row) and width > 1:
                    continue
                if 0 < len(row) < width:
                    short.append(line)
                yield row if len(row) == width else (row + [""] * width)[:width]

        schema = {str(place): pl.String for place in range(width)}
        rows, parts = regular(), [pl.DataFrame(schema=schema)]
        while part := list(islice(rows, 1 + 500_000 // width)):
            parts.append(pl.DataFrame(list(zip(*part, strict=True)), schema, orient="col"))
            limits.check_shape(sum(map(len, parts)), width, self.source)
        if short:
            wording = (
                f"Some rows have fewer than {width} cells ({{count}}, first on line {short[0]}). "
                "Their last cells are taken as empty."
            )
            findings.append(Tally(wording, len(short)).finding("short_rows"))
        return pl.concat(parts).select(pl.all().replace("", None))


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")


def _rows(
    lines: Iterable[str],
    separator: str,
    source: str,
    before: int = 0,
    padded: bool = True,
    whole: bool = True,
) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its last line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    ended = False

    def feed() -> Iterator[str]:
        nonlocal ended
        yield from (line.strip() + "\n" for line in lines) if separator == " " else lines
        ended = True

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=padded)
    start = before + 1
    try:
        for row in reader:
            if ended and whole:  # only an open quotation reads past the last line
                raise InputError(
                    f"line {start} of {source} opens a quotation mark that is never closed.",
                    'Close it. Inside a quoted cell, write a quotation mark twice: "5"" pipe".',
                )
            yield before + reader.line_num, row
            start = before + reader.line_num + 1
    except csv.Error as error:
        limits.check_cell(limits.CELL_BYTES + ("field limit" in str(error)), source)
        raise InputError(
            f"line {start} of {source} cannot be read: {error}.", "Correct that line."
        ) from error


def _head(rows: Iterator[tuple[int, list[str]]], header: int) -> list[tuple[int, list[str]]]:
    """Enough rows to judge the layout by. Few will do if they are very wide."""
    head = list(islice(rows, header + 12))
    if sum(len(row) for _, row in head) < 10_000:
        head += islice(rows, HEAD_ROWS - 12)
    return head


def _separator(data: bytes) -> str:
    """The mark that splits the most lines into the same number of cells."""
    lines = [line[:100_000] for line in islice(_lines(data), HEAD_ROWS)]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if any(len(line) == 100_000 for line in lines):
        return max(_SEPARATORS, key=lines[0].count)

    def agreement(separator: str) -> float:
        rows = [row for _, row in _rows(lines, separator, "", whole=False) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        width, count = widths.most_common(1)[0]
        if separator == " ":  # otherwise a column of phrases would be split into words
            numbers = sum(map(looks_numeric, rows[-1]))
            return count / len(rows) * (numbers > 0 and len(rows[0]) > 1 and count + 1 >= len(rows))
        first = next(row for row in rows if len(row) > 1)
        if len(rows[0]) == 1 and width == 2 and looks_numeric(separator.join(first)):
            return 0  # one column with decimal commas
        return sum(widths.values()) / len(rows) / 2 + count / len(rows) / 2

    scores = {mark: agreement(mark) for mark in _SEPARATORS if any(mark in line for line in lines)}
    best = max(scores, key=scores.__getitem__, default=",")
    if scores.get(best, 0) >= 0.5 or best in lines[0]:
        return best
    return " " if agreement(" ") else "\x1f"  # one column: a mark that no text has


def _end_of_rows(data: bytes, separator: str) -> int:
    if b'"' not in data:
        return data.rfind(b"\n") + 1
    mark = re.escape(separator).encode()
    piece = rb'[^"\n]++|(?<=[^%b\n])(?<!%b )"|"(?:[^"]++|"")*+"' % (mark, mark)
    found = re.match(rb"(?:(?:%b)*+\n)*+" % piece, data)
    return found.end() if found else 0


def _plain_columns(rows: list[list[str]]) -> set[int]:
    """Columns that start with ordinary numbers, and not with what might be fixed-width codes."""
    plain = set()
    for place, column in enumerate(zip(*filter(None, rows), strict=False)):
        cells = [cell for cell in column if cell not in ("", "NA")]
        if _PLAIN_NUMBERS.fullmatch("\0".join(cells) + "\0"):
            first = cells[0]
            if not (first.isdecimal() and len(first) > 2 and len(set(map(len, cells))) == 1):
                plain.add(place)
    return plain
