"""One storable value as one NumPy archive."""

import json
import zipfile
from pathlib import Path
from pickle import PickleError
from tokenize import TokenError
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.storage.upgrades import FORMAT, upgraded
from outsample.storage.values import pack, unpack

# What NumPy, JSON, pickle and our own checks may raise on altered bytes, besides the usual.
_OTHER_DAMAGE = (
    ArithmeticError,
    AttributeError,
    MemoryError,
    RecursionError,
    PickleError,
    TokenError,
)


def write_archive(path: Path, value: object, compressed: bool = False) -> None:
    """Write the value's arrays, and its JSON under the name `value`."""
    arrays: dict[str, Any] = {}
    text = json.dumps(pack(value, arrays), allow_nan=False)
    arrays["value"] = np.frombuffer(text.encode(), np.uint8)
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def read_archive(path: Path, trust: bool = False, written_in: int = FORMAT) -> Any:
    """The inverse of `write_archive`, for an archive of this format or an older one."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays: dict[str, Array] = dict(archive)
        return unpack(upgraded(json.loads(arrays["value"].tobytes()), written_in), arrays, trust)
    except _OTHER_DAMAGE as error:
        raise ValueError(f"{path.name} cannot be read: {error}") from error
