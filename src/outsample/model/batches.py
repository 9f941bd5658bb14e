"""Predicting a file a batch at a time, so that its size does not matter."""

import pickle
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from outsample.arrays import Array
from outsample.data import files
from outsample.data.cells import RawTable
from outsample.data.names import match_column
from outsample.data.options import ReadOptions
from outsample.data.styles import Styles
from outsample.data.table import Kind, Table
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.model.model import Model
from outsample.model.reason_cells import reason_columns, shown_cells
from outsample.tasks import task_of
from outsample.tasks.ranking import ranks_within

Batch = tuple[RawTable, dict[str, Array]]


@dataclass(frozen=True)
class Extras:
    """What is asked for beside each row's prediction."""

    level: float | None = None
    reasons: int = 0
    every_reason: bool = False  # as numbers too, which JSON has room for
    threads: int | None = None


NO_EXTRAS = Extras()


@runtime_checkable
class ReadsItsOwnRows(Protocol):
    """A model whose input is not one row for each prediction, read by a `schema`."""

    def batches(self, path: str, options: ReadOptions) -> Iterator[Batch]:
        """The cells to repeat, which may be none, and the new columns to put beside them."""


def predicted_batches(
    model: Model | ReadsItsOwnRows, path: str, options: ReadOptions, extras: Extras = NO_EXTRAS
) -> Iterator[Batch]:
    """Each batch of the file's rows, with what reading it found, and the model's outputs for it."""
    if isinstance(model, ReadsItsOwnRows):
        yield from model.batches(path, options)
        return
    options = _for_bare_text(model, path, model.schema.reading(options))

    def read() -> Iterator[RawTable]:
        return _in_one_style(path, Styles(model.schema, options))

    if query := model.schema.role_names.get("query"):
        held = None if Path(path).is_file() else list(read())  # a pipe cannot be read twice
        batches = _ranked(model, query, lambda: held or read(), options, extras)
    else:
        batches = (_predicted(model, raw, options, extras) for raw in read())
    first = next(batches, None)
    if first is None:
        raise InputError(
            f"{files.name_of(path)} has no rows of data.", "Give a table with a row to predict."
        )
    yield first
    del first
    yield from batches


def _for_bare_text(model: Model, path: str, options: ReadOptions) -> ReadOptions:
    """A model of one text takes a file of one text on each line, under no header."""
    used = [column for column in model.schema.columns if column.is_feature]
    if [column.kind for column in used] != [Kind.TEXT] or options.header is not None:
        return options
    if not Path(path).is_file():  # a pipe cannot be read twice
        return options
    bare = replace(options, header=0)
    if path.lower().endswith(".txt"):  # whose commas are punctuation
        bare = replace(bare, separator=options.separator or "\t")
    raw = next(filter(len, files.read_batches(path, bare)), None)
    if raw is None or raw.named or len(raw.columns) != 1:
        return options
    first = raw.take(np.arange(1)).columns[0].text()[0] or ""
    names = re.split(r"[,;|]", first)
    longest_name = 2 if model.schema.has_names else 1  # in words
    prose = len(first.split()) > longest_name and not re.search(r"[,;|][^\s\d]", first)
    return bare if prose and match_column(used[0].name, names) is None else options


def _in_one_style(path: str, styles: Styles) -> Iterator[RawTable]:
    """The file's batches. At the first cell that could mean two things, look through the rest."""

    def read() -> Iterator[RawTable]:
        return filter(len, files.read_batches(path, styles.options))

    batches = read()
    start = list(islice(batches, 2))
    if len(start) < 2:
        yield from start
        return
    batches = chain((start.pop(0) for _ in range(2)), batches)
    for done, raw in enumerate(batches, 1):
        styles.learn(raw)
        if styles.in_doubt:
            if Path(path).is_file():
                for later in islice(read(), done, None):
                    styles.learn(later)
                yield from map(styles.stated, chain([raw], batches))
            else:
                yield from map(styles.stated, _spooled(chain([raw], batches), styles.learn))
            return
        yield styles.stated(raw)


def _spooled(batches: Iterator[RawTable], look: Callable[[RawTable], None]) -> Iterator[RawTable]:
    """The same batches, once all have been looked at. A pipe cannot be read twice."""
    with tempfile.TemporaryFile() as spool:
        count = 0
        for raw in batches:
            look(raw)
            pickle.dump(raw, spool)
            count += 1
        spool.seek(0)
        for _ in range(count):
            yield pickle.load(spool)


def _predicted(model: Model, raw: RawTable, options: ReadOptions, extras: Extras) -> Batch:
    if not isinstance(model, Model):  # a clustering
        table = model.schema.read(_data_rows(raw), options)
        return replace(raw, findings=table.findings), model.outputs(table)
    table = model.read(_data_rows(raw), options)
    outputs = model.outputs(table, extras.level)
    if extras.reasons:
        outputs |= _reasons(model, _data_rows(raw), table, extras)
    return replace(raw, findings=model.findings(table)), outputs


def _reasons(model: Model, raw: RawTable, table: Table, extras: Extras) -> dict[str, Array]:
    reasons = model.reasons(table, extras.threads)
    answers = task_of(model.target).answers(model.scores(table), model.ensemble.decision)
    base, values = reasons.of_answers(answers)
    cells = shown_cells(model.schema, raw, table)
    columns = reason_columns(reasons.columns, cells, base, values, extras.reasons)
    if not extras.every_reason:
        return columns
    by_column = (dict(zip(reasons.columns, row, strict=True)) for row in values.tolist())
    return {**columns, "base": base, "reasons": np.fromiter(by_column, object, len(values))}


def _data_rows(raw: RawTable) -> RawTable:
    """Without closing totals, which must neither be remarked on nor take a rank."""
    return raw.take(np.arange(len(raw) - raw.closing_rows)) if raw.closing_rows else raw


def _ranked(
    model: Model,
    query: str,
    read: Callable[[], Iterable[RawTable]],
    options: ReadOptions,
    extras: Extras,
) -> Iterator[Batch]:
    """Two passes, since the rows of one query may lie anywhere in the file."""
    known: dict[str, int] = {}
    scores, queries, findings = [], [], []
    for raw in read():
        raw, outputs = _predicted(model, raw, options, replace(extras, reasons=0))
        raw = _data_rows(raw)
        cells = model.schema.find(query, raw)
        if cells is None:
            message = f'There is no column "{query}", so all rows are ranked as one query.'
            raw = raw.noting(Finding("no_query", message, (query,)))
        spellings, codes = ([], np.full(len(raw), -1)) if cells is None else cells.spellings()
        numbers = [known.setdefault(cell.strip(), len(known)) for cell in spellings]
        queries.append(np.array([*numbers, -1])[codes])
        scores.append(outputs["predicted"])
        findings.append(raw.findings)
    if not scores:
        return
    ranks = ranks_within(np.concatenate(scores), np.concatenate(queries))
    pieces = np.split(ranks, np.cumsum([len(part) for part in scores])[:-1])
    for raw, found, score, rank in zip(read(), findings, scores, pieces, strict=True):
        reasons = _predicted(model, raw, options, extras)[1] if extras.reasons else {}
        yield replace(raw, findings=found), {"predicted": score, "rank": rank} | reasons
