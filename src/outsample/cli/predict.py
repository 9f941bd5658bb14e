"""outsample predict"""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

from typer import Option

from outsample.cli import reading
from outsample.cli.options import Json, StudyArgument, TableArgument, Trust
from outsample.cli.output import note
from outsample.errors import InputError
from outsample.report.text import plain

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".arrow", ".feather", ".arff", ".jsonl", ".zip")


def predict(
    study: StudyArgument,
    table: TableArgument,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .csv, .tsv or .json file, perhaps .gz.")
    ] = None,
    json: Json = False,
    trust: Trust = False,
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    date_order: reading.DateOrder = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    separator: reading.Separator = None,
    header: reading.Header = None,
) -> None:
    """Write the table's rows with the saved model's predictions beside them."""
    from outsample.data.echo import Echo
    from outsample.study.batches import predicted_batches
    from outsample.study.storage import load_model

    options = reading.read_options(
        None, missing, decimal, date_order, encoding, sheet, separator, header
    )
    form = _form(out)
    if out and out.is_file() and Path(table).is_file() and out.samefile(table):
        raise InputError(f"--out would replace the table itself, {table}.", "Give another name.")
    as_json = json or form == ".json"
    model = load_model(study, trust=trust)
    notes: dict[object, tuple[str, str]] = {}
    batches = 0
    with _destination(out) as stream:
        echo = Echo(stream, "\t" if form == ".tsv" else ",", as_json)
        for grid, outputs in predicted_batches(model, table, options):
            where = f"Rows {echo.rows + 1:,} to {echo.rows + len(grid):,}: "
            for finding in grid.findings:
                notes.setdefault((finding.code, finding.columns), (where, finding.message))
            echo.write(grid, outputs)
            batches += 1
        echo.finish()
    for where, message in notes.values():
        note(f"note: {where if batches > 1 else ''}{message}")
    for name, new in echo.renamed.items():
        note(f'note: The table has its own column "{name}", so ours is "{new}".')
    if out:
        note(f"Wrote {echo.rows:,} rows to {out}.")


def _form(out: Path | None) -> str:
    form = Path(out.name.lower().removesuffix(".gz")).suffix if out else ""
    if form in _NOT_CSV:
        raise InputError(f"Predictions cannot be written as {form}.", "Use .csv, .tsv or .json.")
    return form


@contextmanager
def _destination(out: Path | None) -> Iterator[BinaryIO]:
    import gzip
    import io

    from outsample.data.writing import atomic_file

    class Terminal(io.BytesIO):
        def write(self, data: bytes) -> int:  # type: ignore[override]
            return sys.stdout.write(re.sub(".+", lambda line: plain(line[0]), data.decode()))

    if out is None:
        yield Terminal() if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.flush()
        return
    with atomic_file(out) as file:
        if out.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file) as packed:
            yield packed  # type: ignore[misc]
