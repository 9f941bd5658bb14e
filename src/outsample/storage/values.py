"""Frozen dataclasses to and from JSON plus plain arrays, so that loading runs no stored code.

A stored value names its class by a tag, and its fields by name. A class may move or be renamed
freely. Changing a tag or a field needs a step in `upgrades.py`.
"""

import dataclasses
import functools
import importlib
import inspect
import math
import pickle
import re
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError, UntrustedError
from outsample.storage.layouts import check

Class = TypeVar("Class", bound=type)
Builder = TypeVar("Builder", bound=Callable[..., Any])

_DECLARATION = re.compile(rb'\n@(?:storable|converts)\("(\w+)"\)')
_CLASSES: dict[str, Callable[..., Any]] = {}
_TAGS: dict[type, str] = {}


def storable(tag: str) -> Callable[[Class], Class]:
    """Allow a dataclass or an enum in stored files, under a tag that never changes."""

    def register(cls: Class) -> Class:
        _CLASSES[tag], _TAGS[cls] = cls, tag
        return cls

    return register


def converts(tag: str) -> Callable[[Builder], Builder]:
    """Read a tag that is no longer written, by a function from its fields to today's value."""

    def register(convert: Builder) -> Builder:
        _CLASSES[tag] = convert
        return convert

    return register


def is_built_in(value: object) -> bool:
    """Whether its class is part of this package, so that the release says what its code does."""
    return type(value).__module__.startswith("outsample.")


def pack(value: Any, arrays: dict[str, Array]) -> Any:
    """The value as strict JSON. Its arrays go into `arrays`, once each, and are named by key."""
    keys = {id(array): key for key, array in arrays.items()}

    def key_of(array: Array) -> str:
        key = keys.setdefault(id(array), f"a{len(arrays)}")
        arrays[key] = array
        return key

    return _pack(value, key_of)


def unpack(stored: Any, arrays: Mapping[str, Array], trust: bool = False) -> Any:
    """The inverse of `pack`. Lists come back as tuples, and every value is checked.

    A class that holds a pickle sets `needs_trust`, and is refused without `trust`.
    """
    match stored:
        case list():
            return tuple(unpack(item, arrays, trust) for item in stored)
        case {"class": tag, "fields": fields}:
            _check_trust(trust or not getattr(_class(tag), "needs_trust", False))
            return _built(tag, {name: unpack(each, arrays, trust) for name, each in fields.items()})
        case {"class": tag, "value": value}:
            try:
                return _class(tag)(value)
            except ValueError:
                raise _unknown(value) from None
        case {"pickle": array}:
            _check_trust(trust)
            return _unpickled(unpack(array, arrays))
        case {"float": text}:
            return float(text)
        case {"items": items}:
            return dict(unpack(items, arrays, trust))
        case {"bytes": array}:
            return unpack(array, arrays).tobytes()
        case {"array": key}:
            return arrays[key]
    return stored


def _built(tag: str, fields: dict[str, Any]) -> Any:
    build = _class(tag)
    if unknown := fields.keys() - _field_names(build):
        raise _unknown(min(unknown))
    value = build(**fields)
    check(tag, value)
    return value


@functools.cache
def _field_names(build: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(build).parameters)


def _unknown(name: str) -> ValueError:
    if not re.fullmatch(r"\w+", name, re.ASCII):
        return ValueError(f"nothing stored is called {name!r}")
    return InputError(
        f'this study was written by a newer outsample: this one does not know "{name}".',
        "Upgrade outsample. If it is up to date, the study is damaged.",
    )


def _check_trust(trusted: bool) -> None:
    if not trusted:
        raise UntrustedError(
            "this study holds another library's model as a pickle, which can run any code.",
            "If you trust whoever made it, add --trust (trust=True in Python).",
        )


def _unpickled(pickled: bytes) -> Any:
    try:
        return pickle.loads(pickled)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"this study's model needs code that is not here: {error}.",
            "Install the module that defines its learner, or put it on PYTHONPATH.",
        ) from None


def _pack(value: Any, key_of: Callable[[Array], str]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if hasattr(value, "predict") and not is_built_in(value):
        import cloudpickle  # unlike pickle, it can write a class from a script or a notebook

        return {"pickle": _pack(cloudpickle.dumps(value), key_of)}
    if type(value) in _TAGS:
        return _pack_instance(value, key_of)
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [_pack(item, key_of) for item in value]
    if isinstance(value, Mapping):
        return {"items": _pack(list(value.items()), key_of)}
    if isinstance(value, bytes):
        return {"bytes": _pack(np.frombuffer(value, np.uint8), key_of)}
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return {"array": key_of(value)}
    raise TypeError(f"{type(value).__name__} cannot be stored")


def _pack_instance(value: Any, key_of: Callable[[Array], str]) -> dict[str, Any]:
    if isinstance(value, Enum):
        return {"class": _TAGS[type(value)], "value": value.value}
    fields = {f.name: _pack(getattr(value, f.name), key_of) for f in dataclasses.fields(value)}
    return {"class": _TAGS[type(value)], "fields": fields}


@functools.cache
def _class(tag: str) -> Callable[..., Any]:
    # Importing on demand lets a saved ridge model load without the other learners.
    if tag not in _CLASSES:
        if tag not in modules_by_tag():
            raise _unknown(tag)
        importlib.import_module(modules_by_tag()[tag])
    return _CLASSES[tag]


@functools.cache
def modules_by_tag() -> dict[str, str]:
    """Where each tag is declared, read from the source since importing it all takes a second."""
    package = Path(__file__).parents[1]
    return {
        tag.decode(): ".".join(path.relative_to(package.parent).with_suffix("").parts)
        for path in package.rglob("*.py")
        for tag in _DECLARATION.findall(path.read_bytes())
    }
