"""The keywords that say how a table is read, for the functions that take them as `**reading`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from outsample.data.options import ENCODING, ReadOptions
from outsample.errors import refuse_unknown

_READING = ["kind", *(f.name for f in fields(ReadOptions) if f.name not in ("kinds", *ENCODING))]
_ALIASES = {"n_clusters": "k", "random_state": "seed", "n_jobs": "threads", "target": "truth"}


def read_options(
    function: Callable[..., Any], reading: Mapping[str, Any], **encoding: Any
) -> ReadOptions:
    """The options, or an error that gives the function's name for a keyword that is unknown."""
    own = [name for name in inspect.signature(function).parameters if name != "reading"]
    refuse_unknown(reading, [*own, *_READING], _ALIASES)
    given = dict(reading)
    return ReadOptions(kinds=given.pop("kind", None) or {}, **given, **encoding)
