"""The studies that `outsample.score` is given in place of a table and its truth."""

import os
from pathlib import Path

from outsample.errors import InputError
from outsample.report.discretion import without_cells
from outsample.scoring.studies import HeldOut
from outsample.storage.folder import INDEX, kind_in, load_value
from outsample.study.result import Result

USAGE = "Compare two studies with `score A.study B.study`, or a table's columns with --truth COL."


def two_studies(first: object, second: object) -> tuple[HeldOut, HeldOut]:
    """Each is a `Study` or its folder. Two folders give them their names, else "a" and "b"."""
    if second is None:
        raise InputError("a study is scored against another, and only one is named.", USAGE)
    (ours, here), (theirs, there) = _result(first), _result(second)
    names = "a", "b"
    if here and there:
        if here.resolve() == there.resolve():
            raise InputError(f"both studies are {here}.", "Give each run its own --out.")
        short = here.resolve().name, there.resolve().name
        names = (str(here), str(there)) if short[0] == short[1] else short
    return _held_out(names[0], ours), _held_out(names[1], theirs)


def _result(given: object) -> tuple[Result, Path | None]:
    """No model is read, so even a pickled one takes no trust."""
    if isinstance(result := getattr(given, "result", None), Result):
        return result, None
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a {type(given).__name__} is not a study that `compare` made.", USAGE)
    if (folder := Path(given).expanduser()).is_file() and folder.name != INDEX:
        raise InputError(f"{given} is a file, and not a study's folder.", USAGE)
    if (kind := kind_in(folder)) != "compare":
        raise InputError(f"{given} was made by `{kind}`, and has no held-out predictions.", USAGE)
    return load_value(folder, "result"), folder.parent if folder.name == INDEX else folder


def _held_out(name: str, result: Result) -> HeldOut:
    features = (column.name for column in result.schema.columns if column.is_feature)
    return HeldOut(
        name,
        result.target,
        result.held_out,
        result.row_numbers,
        result.resampled or result.assessment,
        result.measure,
        result.chosen.threshold,
        (*features, *result.schema.sparse_names),
        (set(result.method.learners), result.method.effort, result.measure, result.chosen.asked),
        without_cells(result.findings),  # which go on a page
    )
