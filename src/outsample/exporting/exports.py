"""A model's export, made and checked but not yet written."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.errors import InputError, listing
from outsample.exporting import running
from outsample.exporting.checking import checked_gap
from outsample.exporting.describing.model import BEYOND_SQL, WITH_TRAINING_ROWS, described, own_fit
from outsample.exporting.probes import probes
from outsample.exporting.sql import query
from outsample.exporting.sql.dialects import DUCKDB, SQLITE, Dialect
from outsample.model.model import Model
from outsample.version import __version__

ABOUT = f"Made by outsample {__version__}."  # no text of the user's goes in a comment


class Checked(NamedTuple):
    content: bytes
    checked_in: str
    checked_rows: int
    largest_gap: float
    notes: tuple[str, ...]


def to_onnx(model: Model) -> Checked:
    from outsample.exporting import onnx_model

    graph = described(model)
    content, rows = onnx_model.written(graph, ABOUT), probes(model, graph)
    gap = checked_gap(model, rows, running.in_onnx_runtime(content, rows))
    renamed = (
        f'The table has its own column "{name.rstrip("_")}", so the output is "{name}".'
        for name in onnx_model.output_names(graph)
        if name.endswith("_")
    )
    return Checked(content, "ONNX Runtime", len(rows), gap, (*_notes(model), *renamed))


def to_sql(model: Model, dialect: Dialect, table: str, ids: Sequence[str]) -> Checked:
    graph = described(model)
    if beyond := [each.learner for each in model.members if isinstance(own_fit(each), BEYOND_SQL)]:
        part = ", which the saved blend holds" * (len(model.members) > 1)
        raise InputError(
            f"SQL does not cover {listing(beyond)}{part}.",
            "Use --to onnx, or run the study again with --choose sql.",
        )
    text = query.written(graph, dialect, table, ids, f"{ABOUT} For {dialect.title}.")
    # It is checked on a table of our own, with a key to put the rows in order. PostgreSQL cannot
    # be embedded, and SQLite's query is the nearest to its own.
    engine = dialect if dialect is DUCKDB else SQLITE
    rows, key = probes(model, graph), running.key_for(model.schema.columns)
    trial = query.written(graph, engine, "rows", [key], ABOUT)
    gap = checked_gap(model, rows, running.in_embedded_database(trial, engine, rows, key))
    written_for = f"It is written for {dialect.title} (--dialect changes that)."
    return Checked(text.encode(), engine.title, len(rows), gap, (written_for, *_notes(model)))


def holds_training_rows(model: Model) -> list[str]:
    """The members from whose export the training rows can be read."""
    return [each.learner for each in model.members if isinstance(own_fit(each), WITH_TRAINING_ROWS)]


def _notes(model: Model) -> Iterator[str]:
    if learners := holds_training_rows(model):
        yield f"The export holds training rows, for {listing(learners)}. Guard it as the table."
    if model.intervals is not None or model.radius is not None:
        yield "The export gives no prediction intervals. `outsample predict` does."
    numbers = [column for column in model.schema.columns if column.kind is Kind.NUMBER]
    if dressed := [
        c.name for c in numbers if c.unit or c.currency or c.notation not in ("", "plain")
    ]:
        yield (
            f"Give {quoted(dressed)} as plain numbers: without a unit or currency, with 51% as "
            "0.51, and with a duration or time of day in seconds."
        )
    if exposure := [column.name for column in numbers if column.exposure]:
        yield f"A row whose {quoted(exposure)} is missing or negative gets no prediction."
