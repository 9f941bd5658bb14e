"""`outsample.export`."""

import contextlib
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from outsample.data.writing import atomic_file
from outsample.errors import InputError, UntrustedError, suggestion
from outsample.exporting.result import Exported
from outsample.model.model import Model
from outsample.storage.destinations import check_inputs, refuse_part_of_a_study
from outsample.storage.folder import Location, load_model, origin_of

FORMS = ("onnx", "sql")
LIBRARIES = ("duckdb", "onnx", "onnxruntime", "sqlglot")


class Export(Exported):
    """The file that was written, the columns that it reads, and how it was checked."""

    def __repr__(self) -> str:
        from outsample.report.terminal.export import export_screen

        return str(export_screen(self))


def export(
    study: Any,
    to: str | None = None,
    out: Location | None = None,
    *,
    dialect: str | None = None,
    table: str | None = None,
    id: str | Sequence[str] = (),
) -> Export:
    """Write a saved model as ONNX, or as one SQL query over `table`, which passes `id` through.

    `study` is a `Study`, its folder or its model. `to` is "onnx" or "sql", by default as `out`
    ends. The export is run first, and is not written if it disagrees with the model.
    """
    if out is None or str(out) == "-":
        hint = f'Give it as out="{to}".' if to and Path(to).suffix else "Give --out FILE."
        raise InputError("an export needs a file to go to.", hint)
    path, ids = Path(out).expanduser(), [id] if isinstance(id, str) else [*map(str, id)]
    to = _form(to, path)
    if to != "sql" and (dialect is not None or table is not None or ids):
        raise InputError("--dialect, --table and --id are only for SQL.", "Leave them out.")
    if lacking := [name for name in LIBRARIES if find_spec(name) is None]:
        problem = f"exporting takes extra packages: {', '.join(lacking)}."
        raise InputError(problem, 'Run: pip install "outsample[export]"')
    from outsample.exporting import exports
    from outsample.exporting.sql.dialects import dialect_named

    language = dialect_named("duckdb" if dialect is None else dialect)
    model, origin = _opened(study)
    check_inputs(path, [origin])
    refuse_part_of_a_study(path)
    _refuse_another_kind_of_file(path, to)
    if to == "sql":
        made = exports.to_sql(model, language, "rows" if table is None else table, ids)
    else:
        made = exports.to_onnx(model)
    with atomic_file(path) as file:
        file.write(made.content)
    return Export(
        path,
        to,
        language.name if to == "sql" else None,
        tuple(column.name for column in model.schema.columns if column.is_feature),
        made.checked_in,
        made.checked_rows,
        made.largest_gap,
        bool(exports.holds_training_rows(model)),
        made.notes,
    )


def _form(to: str | None, out: Path) -> str:
    ending = out.suffix.lower().removeprefix(".")
    if (form := ending if to is None else to.lower()) not in FORMS:
        hint = f"{suggestion(form, FORMS)}Give --to onnx or --to sql."
        if to:
            raise InputError(f'there is no export to "{to}".', hint)
        raise InputError(f"{out.name} does not end in .onnx or .sql, the two exports.", hint)
    if ending in FORMS and ending != form:
        raise InputError(f"{out} would hold {form.upper()}.", f"Give a name that ends in .{form}.")
    return form


def _refuse_another_kind_of_file(out: Path, form: str) -> None:
    """Such as a table, given to --out as if that were the rows to predict."""
    if out.suffix.lower() == f".{form}" or not out.is_file():
        return
    with contextlib.suppress(OSError), out.open("rb") as file:  # writing reports what is wrong
        start = file.read(32)
        if start and b"outsample" not in start:  # each export starts by naming its maker
            hint = f"Give a new name, or one that ends in .{form}."
            raise InputError(f"{out} exists, and is not an export.", hint)


def _opened(study: Any) -> tuple[Model, Path | None]:
    """The model, and the file that it was trained on."""
    from outsample.exporting.describing.scores import FOREIGN

    if isinstance(study, str | os.PathLike):
        try:
            model, origin = load_model(study), origin_of(study)
        except UntrustedError:
            raise InputError(*FOREIGN) from None
    else:
        study = getattr(study, "study_", study)  # of a Classifier or a Regressor
        model, origin = getattr(study, "model", study), getattr(study, "origin", None)
    if not isinstance(model, Model):
        raise InputError(
            "only a model that `compare` made can be exported.",
            "Give its study or folder. Other kinds of study predict with `outsample predict`.",
        )
    return model, origin
