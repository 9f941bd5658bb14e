"""The type and shape of every stored array. A value is checked against them as it is read.

A field declares its layout, as in `slopes: Annotated[Array, "finite width outputs"]`, or those of
its own fields in a dict.

A layout is a kind of number, then the axes, and for indices perhaps "< limit". An axis or a limit
is a number, `_` for any, an attribute of the value (or that attribute's length), or else a name
that must mean the same length throughout the value. The kind `target` is class codes where the
value has `classes`, and numbers otherwise. What a layout cannot say, such as that a tree has no
cycle, goes in a method `check` of the class.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pickle import PickleError
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError

# NumPy's codes for the types that each kind may have, and what its values must satisfy.
_KINDS: dict[str, tuple[str, Callable[[Array], Any] | None]] = {
    "float": ("fd", None),
    "finite": ("fdilq", np.isfinite),
    "positive": ("fd", lambda values: values > 0),
    "known": ("fd", lambda values: ~np.isnan(values)),
    "amount": ("fdilq", lambda values: np.isfinite(values) & (values >= 0)),
    "index": ("bhilq", lambda values: values >= 0),
    "bits": ("ILQ", None),
    "bool": ("?", None),
    "bytes": ("S", None),
    "label": ("?bhilqBHILQefdFDMmSU", None),
    "records": ("V", None),
}


@functools.cache
def layouts_of(cls: type) -> dict[str, str]:
    """By the path of each array. Those with a limit come last, when all the lengths are known."""
    found: dict[str, str] = {}
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        match getattr(field.type, "__metadata__", ()):
            case [str(layout)]:
                found[field.name] = layout
            case [dict(parts)]:
                found |= {f"{field.name}.{name}": layout for name, layout in parts.items()}
    return dict(sorted(found.items(), key=lambda item: "<" in item[1]))


def check(tag: str, value: Any) -> None:
    """Raise a `ValueError` unless the value's arrays are as its class needs them."""
    lengths: dict[str, int] = {}
    for name, layout in layouts_of(value.__class__).items():
        for array in _arrays(_attribute(value, name)):
            require(_fits(array, layout, value, lengths), f"{tag}.{name} is not {layout!r}")
    if hasattr(value, "check"):
        value.check()


def require(holds: Any, otherwise: str) -> None:
    """Refuse a stored value unless this holds everywhere."""
    if holds is not True and not np.all(holds):
        raise ValueError(otherwise)


@contextmanager
def parts_must_agree() -> Iterator[None]:
    """For a model at work. Parts that are each sound may still not fit each other."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, ArithmeticError, EOFError, PickleError) as error:
        raise InputError(
            f"the model cannot predict these rows ({type(error).__name__}: {error}).",
            "If it was loaded, its study may be damaged: restore it from a copy, or run it again.",
        ) from error


def _fits(array: Any, layout: str, value: Any, lengths: dict[str, int]) -> bool:
    shape, _, limit = layout.partition(" < ")
    kind, *axes = shape.split()
    if kind == "target":
        kind, limit = ("index", "classes") if value.classes else ("finite", "")
    types, condition = _KINDS[kind]
    if not isinstance(array, np.ndarray) or array.dtype.char not in types:
        return False
    if axes[-1] == "...":
        axes[-1:] = "_" * (array.ndim - len(axes) + 1)
    return (
        array.dtype.isnative
        and array.ndim == len(axes)
        and all(_length(a, value, lengths, n) == n for a, n in zip(axes, array.shape, strict=True))
        and (condition is None or bool(condition(array).all()))
        and (not limit or bool((array < _length(limit, value, lengths, 0)).all()))
    )


def _length(axis: str, value: Any, lengths: dict[str, int], found: int) -> int:
    if axis == "_" or axis.isdigit():
        return found if axis == "_" else int(axis)
    if (known := _attribute(value, axis)) is None:
        return lengths.setdefault(axis, found)
    return known if isinstance(known, int) else len(known)


def _attribute(value: Any, path: str) -> Any:
    return functools.reduce(lambda owner, name: getattr(owner, name, None), path.split("."), value)


def _arrays(field: Any) -> tuple[Any, ...]:
    if isinstance(field, Mapping):
        return tuple(field.values())
    return field if isinstance(field, tuple) else () if field is None else (field,)
