"""The call that repeats a study."""

import dataclasses
import os
from typing import Any

import numpy as np

from outsample.study.options import Options

NO_EFFECT = {"table", "out", "threads", "scheduler", "progress", "report", "show_rows"}


def python_call(options: Options) -> str:
    """`outsample.compare(...)` with the options that were given. Data is shown by a name."""
    given = [
        f"{field.name}={_shown(value, field.name)}"
        for field in dataclasses.fields(options)
        if field.name not in NO_EFFECT
        and not _is_default(value := getattr(options, field.name), field.default)
    ]
    return f"outsample.compare({', '.join([_shown(options.table, 'table'), *given])})"


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _shown(value: Any, name: str) -> str:
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if hasattr(value, "shape") and not isinstance(value, np.generic):
        return name
    if name in ("table", "target", "test") and not isinstance(value, str):
        return name
    shown = getattr(value, "__name__", None) or repr(value)
    return shown if len(shown) < 300 else name
