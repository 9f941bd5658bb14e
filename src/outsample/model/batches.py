"""Predicting a file a batch at a time, so that its size does not matter."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from outsample.arrays import Array
from outsample.data import files
from outsample.data.cells import Grid
from outsample.data.options import ReadOptions
from outsample.data.styles import Styles
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.model.model import Model
from outsample.tasks.ranking import ranks_within

Batch = tuple[Grid, dict[str, Array]]


def predicted_batches(model: Model, path: str, options: ReadOptions) -> Iterator[Batch]:
    """Each batch of the file's rows, with what reading it found, and the model's outputs for it."""
    options = model.schema.reading(options)

    def grids() -> Iterator[Grid]:
        return _in_one_style(path, Styles(model.schema, options))

    if query := model.schema.role_names.get("query"):
        held = None if Path(path).is_file() else list(grids())  # a pipe cannot be read twice
        batches = _ranked(model, query, lambda: held or grids(), options)
    else:
        batches = (_predicted(model, grid, options) for grid in grids())
    first = next(batches, None)
    if first is None:
        raise InputError(
            f"{files.name_of(path)} has no rows of data.", "Give a table with a row to predict."
        )
    yield first
    del first
    yield from batches


def _in_one_style(path: str, styles: Styles) -> Iterator[Grid]:
    """The file's batches. At the first cell that could mean two things, look through the rest."""

    def read() -> Iterator[Grid]:
        return filter(len, files.read_batches(path, styles.options))

    grids = read()
    start = list(islice(grids, 2))
    if len(start) < 2:
        yield from start
        return
    grids = chain((start.pop(0) for _ in range(2)), grids)
    for done, grid in enumerate(grids, 1):
        styles.learn(grid)
        if styles.in_doubt:
            if Path(path).is_file():
                for later in islice(read(), done, None):
                    styles.learn(later)
                yield from map(styles.stated, chain([grid], grids))
            else:
                yield from map(styles.stated, _spooled(chain([grid], grids), styles.learn))
            return
        yield styles.stated(grid)


def _spooled(grids: Iterator[Grid], look: Callable[[Grid], None]) -> Iterator[Grid]:
    """The same grids, once all have been looked at. A pipe cannot be read twice."""
    with tempfile.TemporaryFile() as spool:
        count = 0
        for grid in grids:
            look(grid)
            pickle.dump(grid, spool)
            count += 1
        spool.seek(0)
        for _ in range(count):
            yield pickle.load(spool)


def _predicted(model: Model, grid: Grid, options: ReadOptions) -> Batch:
    table = model.schema.read(_data_rows(grid), options)
    findings = model.findings(table) if isinstance(model, Model) else table.findings  # a clustering
    return replace(grid, findings=findings), model.outputs(table)


def _data_rows(grid: Grid) -> Grid:
    """Without closing totals, which must neither be remarked on nor take a rank."""
    return grid.take(np.arange(len(grid) - grid.closing_rows)) if grid.closing_rows else grid


def _ranked(
    model: Model, query: str, grids: Callable[[], Iterable[Grid]], options: ReadOptions
) -> Iterator[Batch]:
    """Two passes, since the rows of one query may lie anywhere in the file."""
    known: dict[str, int] = {}
    scores, queries, findings = [], [], []
    for grid in grids():
        grid, outputs = _predicted(model, grid, options)
        grid = _data_rows(grid)
        cells = model.schema.find(query, grid)
        if cells is None:
            message = f'There is no column "{query}", so all rows are ranked as one query.'
            grid = grid.noting(Finding("no_query", message, (query,)))
        spellings, codes = ([], np.full(len(grid), -1)) if cells is None else cells.spellings()
        numbers = [known.setdefault(cell.strip(), len(known)) for cell in spellings]
        queries.append(np.array([*numbers, -1])[codes])
        scores.append(outputs["predicted"])
        findings.append(grid.findings)
    if not scores:
        return
    ranks = ranks_within(np.concatenate(scores), np.concatenate(queries))
    pieces = np.split(ranks, np.cumsum([len(part) for part in scores])[:-1])
    for grid, found, score, rank in zip(grids(), findings, scores, pieces, strict=True):
        yield replace(grid, findings=found), {"predicted": score, "rank": rank}
