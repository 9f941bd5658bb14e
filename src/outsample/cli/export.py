"""`outsample export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli.options import Json, StudyArgument
from outsample.cli.output import print_json


def export(
    study: StudyArgument,
    out: Annotated[Path, Option(metavar="FILE", help="Such as model.onnx or model.sql.")],
    to: Annotated[
        str | None, Option(metavar="FORM", help="onnx or sql. [default: as FILE ends]")
    ] = None,
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="duckdb, sqlite or postgres. [default: duckdb]")
    ] = None,
    table: Annotated[
        str | None, Option(metavar="NAME", help="The table that the query reads. [default: rows]")
    ] = None,
    id: Annotated[
        list[str] | None, Option(metavar="COL", help="A column that the query passes through.")
    ] = None,
    json: Json = False,
) -> None:
    """Write the saved model as ONNX or as a SQL query, to run without outsample."""
    from outsample.api.export import export
    from outsample.report.terminal.export import export_screen

    made = export(study, to, out, dialect=dialect, table=table, id=id or ())
    return print_json(made.to_json()) if json else export_screen(made).print()
