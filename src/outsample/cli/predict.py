"""`outsample predict`."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from outsample.cli.options import (
    Json,
    MovedEncoder,
    NewLinks,
    StudyArgument,
    TableArgument,
    Threads,
    Trust,
)
from outsample.cli.output import check_output, note
from outsample.cli.reading import with_reading_options
from outsample.data.options import ReadOptions
from outsample.errors import InputError
from outsample.report.text import plain

if TYPE_CHECKING:
    from _typeshed import SupportsWrite


_SCREENFUL = 24
_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".arrow", ".feather", ".arff", ".jsonl", ".zip")


@with_reading_options("kind")
def predict(
    study: StudyArgument,
    table: TableArgument,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .csv, .tsv or .json file, perhaps .gz.")
    ] = None,
    links: NewLinks = None,
    level: Annotated[
        float | None,
        Option(metavar="P", help="Of each row's interval, or set of classes. Such as 0.9."),
    ] = None,
    reasons: Annotated[
        int | None, Option(metavar="N", min=1, help="Add each row's N strongest reasons.")
    ] = None,
    background: Annotated[
        str | None,
        Option(metavar="TABLE", help="The rows that reasons compare with. [default: training]"),
    ] = None,
    encoder: MovedEncoder = None,
    threads: Threads = None,
    json: Json = False,
    trust: Trust = False,
    *,
    options: ReadOptions,
) -> None:
    """Write the table's rows with the saved model's predictions beside them."""
    from outsample.data.echo import Echo
    from outsample.finding import Finding, added_up
    from outsample.kernels.interpreting import sparing_numba
    from outsample.model.batches import Extras, predicted_batches
    from outsample.model.model import Model
    from outsample.storage.folder import load_model

    form, options = _form(out), replace(options, encoder=encoder or (), threads=threads)
    check_output(out, table, background, links, study=study)
    _check_inputs(table, background, links, reasons)
    as_json = json or form == ".json"
    model = load_model(study, trust=trust)
    if not isinstance(model, Model) and (reasons or level is not None):
        raise InputError(
            f"{study} has no target, so its rows get no {'reasons' if reasons else 'intervals'}.",
            "--reasons and --level are for a study made by `compare`.",
        )
    if isinstance(model, Model):
        model = model.with_links(links, options)
    elif links is not None:
        raise InputError(f"{study} was made without links.", "Leave out --links.")
    if background is not None:
        model = model.with_background(background, options)
    extras = Extras(level, reasons or 0, as_json, threads)
    findings: list[Finding] = []
    with _destination(out) as stream, sparing_numba():
        echo = Echo(stream, "\t" if form == ".tsv" else ",", as_json)
        for raw, outputs in predicted_batches(model, table, options, extras):
            findings = added_up([*findings, *raw.findings])
            echo.write(raw, outputs)
        echo.finish()
    for finding in findings:
        note(f"note: {finding.message}")
    for name, new in echo.renamed.items():
        note(f'note: The table has its own column "{name}", so ours is "{new}".')
    if out:
        note(f"Wrote {echo.rows:,} rows to {out}.")
    elif sys.stdout.isatty() and echo.rows > _SCREENFUL:
        note(f"To save these {echo.rows:,} rows, add --out predictions.csv.")


def _check_inputs(
    table: str, background: str | None, links: str | None, reasons: int | None
) -> None:
    if background is not None and not reasons:
        raise InputError("--background is only for reasons.", "Add --reasons 3, or leave it out.")
    if [table, background, links].count("-") > 1:
        option = "--background" if background == "-" else "--links"
        raise InputError("standard input can hold only one table.", f"Give {option} a file.")


def _form(out: Path | None) -> str:
    form = Path(out.name.lower().removesuffix(".gz")).suffix if out else ""
    if form in _NOT_CSV:
        raise InputError(f"predictions cannot be written as {form}.", "Use .csv, .tsv or .json.")
    return form


@contextmanager
def _destination(out: Path | None) -> Iterator["SupportsWrite[bytes]"]:
    import gzip

    from outsample.data.writing import atomic_file

    if out is None:
        yield _StandardOutput()
        return
    with atomic_file(out) as file:
        packed = out.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 6, file) if packed else nullcontext(file) as stream:
            yield stream


class _StandardOutput:
    def write(self, data: bytes) -> None:
        if sys.stdout.isatty():
            data = re.sub(".+", lambda line: plain(line[0]), data.decode()).encode()
        sys.stdout.buffer.write(data)
