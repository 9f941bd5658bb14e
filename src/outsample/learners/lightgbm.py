"""LightGBM, through its C interface.

Importing its Python package takes over a second, since that imports scikit-learn and pandas.
Loading only the compiled library takes milliseconds, and its calls release the GIL.
"""

import ctypes
import functools
import importlib.util
import runpy
import weakref
from collections.abc import Mapping
from ctypes import byref, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, cast

import numpy as np

from outsample.arrays import Array
from outsample.errors import CannotFitError

_FLOAT64, _BY_ROW, _RAW_SCORES = 1, 1, 1
_FIELDS = {"label": (np.float32, 0), "weight": (np.float32, 0), "group": (np.int32, 2)}

# Silent, and the same model whichever thread of our pool fits it.
_ALWAYS = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}


@functools.cache
def library() -> ctypes.CDLL:
    """The compiled library, found by the package's own module for that."""
    package = importlib.util.find_spec("lightgbm")
    if package is None or package.origin is None:
        raise CannotFitError("LightGBM is not installed: pip install lightgbm")
    try:
        loaded = runpy.run_path(str(Path(package.origin).with_name("libpath.py")))["_LIB"]
    except Exception as error:  # it raises a bare Exception for a missing file
        raise CannotFitError(
            "LightGBM cannot be loaded. It needs the system's OpenMP library (libgomp1 on Debian, "
            f"libomp from Homebrew): {error}"
        ) from error
    loaded.LGBM_GetLastError.restype = ctypes.c_char_p
    return cast(ctypes.CDLL, loaded)


class Bins:
    """Training rows, binned once for any number of boosters."""

    def __init__(self, matrix: Array, options: Mapping[str, Any], **fields: Array | None) -> None:
        self.handle = c_void_p()
        _call("DatasetCreateFromMat", *_matrix(matrix), _text(options), None, byref(self.handle))
        weakref.finalize(self, _call, "DatasetFree", self.handle).atexit = False
        for name, values in fields.items():
            if values is not None:
                dtype, code = _FIELDS[name]
                narrow = values.astype(dtype)
                _call(
                    "DatasetSetField", self.handle, name.encode(), narrow.ctypes, len(narrow), code
                )


class Booster:
    """A sequence of trees: empty and ready to grow on `Bins`, or read from LightGBM's text."""

    def __init__(self, source: Bins | bytes, options: Mapping[str, Any] | None = None) -> None:
        self.handle = c_void_p()
        if isinstance(source, Bins):
            self._bins = source  # the library reads them without owning them
            _call("BoosterCreate", source.handle, _text(options or {}), byref(self.handle))
        else:
            _call("BoosterLoadModelFromString", source, byref(c_int()), byref(self.handle))
        weakref.finalize(self, _call, "BoosterFree", self.handle).atexit = False

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Booster, (self.text(self.rounds),)

    @property
    def rounds(self) -> int:
        """The rounds kept so far. One that finds no split is dropped."""
        return self._count("BoosterGetCurrentIteration")

    def grow(self) -> None:
        """Boost for one more round."""
        self._count("BoosterUpdateOneIter")

    def scores(self, matrix: Array, start: int, stop: int) -> Array:
        """The sum of the rounds from `start` up to `stop`, rows × outputs."""
        scores = np.zeros((len(matrix), self._count("BoosterGetNumClasses")))
        if stop > start and len(matrix):
            span = (_RAW_SCORES, start, stop - start)
            into = (byref(c_int64()), scores.ctypes)
            _call("BoosterPredictForMat", self.handle, *_matrix(matrix), *span, _text({}), *into)
        return scores

    def text(self, rounds: int) -> bytes:
        """The first rounds, in LightGBM's own format."""
        size = c_int64()
        for _ in range(2):  # the first call only learns the size
            buffer = ctypes.create_string_buffer(size.value)
            into = (c_int64(len(buffer)), byref(size), buffer)
            _call("BoosterSaveModelToString", self.handle, 0, rounds, 0, *into)
        return buffer.value

    def _count(self, function: str) -> int:
        count = c_int()
        _call(function, self.handle, byref(count))
        return count.value


def _call(function: str, *arguments: Any) -> None:
    if getattr(library(), f"LGBM_{function}")(*arguments):
        raise CannotFitError(f"LightGBM failed: {library().LGBM_GetLastError().decode().strip()}")


def _matrix(matrix: Array) -> tuple[Any, ...]:
    return np.ascontiguousarray(matrix, np.float64).ctypes, _FLOAT64, *matrix.shape, _BY_ROW


def _text(options: Mapping[str, Any]) -> bytes:
    return " ".join(f"{name}={value}" for name, value in {**_ALWAYS, **options}.items()).encode()
