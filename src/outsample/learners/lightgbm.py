"""LightGBM, through its C interface.

Importing its Python package takes over a second, since that imports scikit-learn and pandas.
Loading only the compiled library takes milliseconds, and its calls release the GIL.
"""

import ctypes
import functools
import importlib.util
import re
import threading
import weakref
from collections.abc import Mapping
from ctypes import byref, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, cast

import numpy as np

from outsample.arrays import Array
from outsample.errors import CannotFitError

_FLOAT64, _BY_ROW, _RAW_SCORES = 1, 1, 1
FIRST_TEXT_BYTES = 2**22
_FIELDS = {"label": (np.float32, 0), "weight": (np.float32, 0), "group": (np.int32, 2)}

# Silent, and the same model whichever thread of our pool fits it.
_ALWAYS = {"verbosity": -1, "num_threads": 1, "deterministic": True}

NARROW = 64  # cells in a row that are not 0

# Creating a ranker rewrites a table of gains that the whole process shares, and then reads it.
_CREATING = threading.Lock()


@functools.cache
def library() -> ctypes.CDLL:
    """The compiled library: the file in LightGBM's package, or else whatever that package loads."""
    package = importlib.util.find_spec("lightgbm")
    if package is None or package.origin is None:
        raise CannotFitError("LightGBM is not installed: pip install lightgbm")
    files = sorted(Path(package.origin).parent.glob("*/lib_lightgbm.*"))
    file = next((file for file in files if file.suffix in (".so", ".dylib", ".dll")), None)
    try:
        loaded = ctypes.CDLL(str(file)) if file else importlib.import_module("lightgbm.basic")._LIB
    except Exception as error:  # the package raises a bare Exception for a missing file
        needs = "It needs the system's OpenMP library (libgomp1 on Debian, libomp from Homebrew)"
        advice = needs if re.search(r"lib[gi]?omp|vcomp", str(error)) else "Install it again"
        raise CannotFitError(f"LightGBM cannot be loaded. {advice}: {error}") from error
    loaded.LGBM_GetLastError.restype = ctypes.c_char_p
    return cast(ctypes.CDLL, loaded)


def layout_for(matrix: Array) -> dict[str, bool]:
    """How to hold the bins. LightGBM would choose by the clock, and so would not repeat."""
    order = "row" if np.count_nonzero(matrix) <= NARROW * len(matrix) else "col"
    return {f"force_{order}_wise": True, "is_enable_sparse": False}


class Bins:
    """Training rows, binned once for any number of boosters."""

    def __init__(self, matrix: Array, options: Mapping[str, Any], **fields: Array | None) -> None:
        self.handle, self.layout = c_void_p(), layout_for(matrix)
        options = {**options, **self.layout}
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
    """A sequence of trees, at first empty, that grows on `Bins`."""

    def __init__(self, bins: Bins, options: Mapping[str, Any]) -> None:
        self.handle = c_void_p()
        self._bins = bins  # the library reads them without owning them
        with _CREATING:
            _call(
                "BoosterCreate", bins.handle, _text({**options, **bins.layout}), byref(self.handle)
            )
        weakref.finalize(self, _call, "BoosterFree", self.handle).atexit = False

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
        size, buffer = c_int64(FIRST_TEXT_BYTES), ctypes.create_string_buffer(0)
        while size.value > len(buffer):  # a call with too little room only learns the size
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
