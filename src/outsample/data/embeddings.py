"""Pictures, and texts under `--embed`, with their encoder's numbers attached.

A cell stays a string, the path or the text, and carries its numbers with it. So the column is one
column to everything that takes, shuffles or shows a table's rows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.names import match_column
from outsample.data.numbers import looks_numeric
from outsample.data.options import ReadOptions
from outsample.data.picture_columns import UNREADABLE, unreadable
from outsample.data.table import Column, Embedded, Kind, Table
from outsample.encoders import weights
from outsample.encoders.cache import Cache
from outsample.encoders.encoder import DEFAULTS, PICTURES, TEXT, Encoder
from outsample.encoders.running import encode_pictures, encode_texts
from outsample.errors import InputError, listing, suggestion
from outsample.finding import Finding, Tally


def newly_encoded(table: Table, options: ReadOptions) -> Table:
    """A training table, whose columns get their encoders and are encoded."""
    wanted = {at: PICTURES for at, column in enumerate(table.columns) if column.kind is Kind.IMAGE}
    wanted = dict.fromkeys(_texts(table, options.embed), TEXT) | wanted
    cache, columns = Cache(), list(table.columns)
    names = _names(options.encoder, set(wanted.values()), cache)
    encoders = {reads: weights.named(name, cache) for reads, name in names.items()}
    for at, reads in wanted.items():
        columns[at] = replace(columns[at], encoder=encoders[reads])
    table = _encoded(replace(table, columns=tuple(columns)), cache, options.threads)
    for at in wanted:
        _check_not_empty(table, at)
    return table


def as_in_training(table: Table, options: ReadOptions) -> Table:
    """New rows, by the weights that their columns record. `--encoder` may say where those are."""
    table = replace(table, columns=relocated(table.columns, options.encoder))
    table = _encoded(table, Cache(), options.threads)
    used = [at for at, column in enumerate(table.columns) if column.is_feature]
    if len(used) == 1 and any(each.code == UNREADABLE for each in table.findings):
        _check_not_empty(table, used[0])  # or every prediction would be a guess
    return table


def relocated(columns: Sequence[Column], names: Sequence[str]) -> tuple[Column, ...]:
    """The columns, finding their encoders under these names. Other weights are refused."""
    cache, needed = Cache(), {column.encoder.reads for column in columns if column.encoder}
    given = _given(names, cache)
    _check_needed(given if needed.isdisjoint(given) else {}, needed)
    found = {reads: weights.named(name, cache) for reads, name in given.items() if reads in needed}

    def moved(column: Column) -> Column:
        if not column.encoder or not (new := found.get(column.encoder.reads)):
            return column
        weights.check_same(new, column.encoder)
        return replace(column, encoder=replace(new, width=column.encoder.width))

    return tuple(map(moved, columns))


def _check_not_empty(table: Table, position: int) -> None:
    if table.missing(position).all():
        name = table.names[position]
        notes = (each.message for each in table.findings if each.columns == (name,))
        raise InputError(f'nothing in "{name}" could be encoded.', " ".join(notes))


def _texts(table: Table, names: Sequence[str]) -> Iterator[int]:
    for name in names:
        if (at := match_column(name, table.names)) is None:
            raise InputError(
                f'--embed names "{name}", which is not among the columns that are used.',
                f"{suggestion(name, table.names)}They are: {listing(table.names)}",
            )
        kind = table.columns[at].kind
        if kind not in (Kind.TEXT, Kind.IMAGE):
            problem = f'"{name}" cannot be embedded, as its kind is {kind}.'
            raise InputError(problem, "--embed is for text that differs between rows.")
        if all(looks_numeric(cell) for cell in table.values[at] if cell):
            raise InputError(f'"{name}" holds numbers, not text.', "Leave it out of --embed.")
        yield at


def _given(names: Sequence[str], cache: Cache) -> dict[str, str]:
    """Each name, by what it reads."""
    given: dict[str, str] = {}
    for name in names:
        reads = weights.what_it_reads(name, cache)
        if given.setdefault(reads, name) != name:
            problem = f"{given[reads]} and {name} are both encoders of {reads}."
            raise InputError(problem, "Give at most one for pictures, and one for text.")
    return given


def _names(asked: Sequence[str], needed: set[str], cache: Cache) -> dict[str, str]:
    if asked and not needed:
        raise InputError(
            "--encoder has nothing to encode: no column holds pictures, and --embed names none.",
            "For text, add --embed COL. For paths, see how `outsample inspect` reads them.",
        )
    given = _given(asked, cache)
    _check_needed(given, needed)
    return {reads: given.get(reads, DEFAULTS[reads]) for reads in sorted(needed)}


def _check_needed(given: dict[str, str], needed: set[str]) -> None:
    for reads in given.keys() - needed:
        if not needed:
            raise InputError("this model has no encoder.", "Leave out --encoder.")
        [other] = needed
        raise InputError(
            f"{given[reads]} is an encoder of {reads}, but what is to be encoded is {other}.",
            f"Give an encoder of {other}, such as {DEFAULTS[other]}, or leave out --encoder.",
        )


def _encoded(table: Table, cache: Cache, threads: int | None) -> Table:
    columns, values, findings = list(table.columns), list(table.values), list(table.findings)
    for at, column in enumerate(table.columns):
        if column.encoder:
            values[at], notes = _cells(column, column.encoder, values[at], cache, threads)
            width = next((len(c.entry.vector) for c in values[at] if c), column.encoder.width)
            columns[at] = replace(column, encoder=replace(column.encoder, width=width))
            findings += notes
    return replace(table, columns=tuple(columns), values=tuple(values), findings=tuple(findings))


def _cells(
    column: Column, encoder: Encoder, cells: Array, cache: Cache, threads: int | None
) -> tuple[Array, list[Finding]]:
    counts = Counter(filter(None, cells.tolist()))
    encode = encode_pictures if column.kind is Kind.IMAGE else encode_texts
    found = encode(counts, encoder, cache, threads)
    known = {
        cell: Embedded.of(
            cell, content if column.kind is Kind.IMAGE else "", found.entries[content]
        )
        for cell, content in found.contents.items()
        if content in found.entries
    }
    notes = unreadable(column.name, found.failures, counts)
    if cut := [cell for cell in known.values() if cell.entry.cut_at]:
        wording = (
            f'"{column.name}" is longer than its encoder reads in {{count}}, so only the first '
            f"{cut[0].entry.cut_at:,} tokens were embedded. Word counts use the whole text."
        )
        notes.append(
            Tally(wording, sum(counts[c] for c in cut)).finding("cut_texts", (column.name,))
        )
    return np.fromiter((known.get(cell, "") for cell in cells), object, len(cells)), notes
