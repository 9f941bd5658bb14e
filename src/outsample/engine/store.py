"""Finished work kept on disk, so that a study that was stopped can go on."""

import contextlib
import json
import shutil
import uuid
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import digest
from outsample.storable import pack, unpack


def write_archive(path: Path, value: object, compressed: bool = False) -> None:
    """One storable value as one NumPy archive, with its JSON under the name `value`."""
    arrays: dict[str, Any] = {}
    text = json.dumps(pack(value, arrays), allow_nan=False)
    arrays["value"] = np.frombuffer(text.encode(), np.uint8)
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def read_archive(path: Path, trust: bool = False) -> Any:
    """The inverse of `write_archive`."""
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays: dict[str, Array] = dict(archive)
    return unpack(json.loads(arrays["value"].tobytes()), arrays, trust)


class Store:
    """Values by key, for one table and one release. `earlier` is a finished study's own store."""

    def __init__(self, folder: Path, earlier: Path | None, fingerprint: str) -> None:
        self.folder = folder
        self._earlier = earlier
        self._fingerprint = fingerprint
        self._used: set[Path] = set()

    def get(self, key: str) -> Any:
        """The value, or None if there is none that can be read."""
        for folder in filter(None, (self.folder, self._earlier)):
            try:
                value = read_archive(folder / self._name(key))
            except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                continue
            self._used.add(folder / self._name(key))
            return value
        return None

    def put(self, key: str, value: object) -> None:
        """Keep the value, whole or not at all. With no room for it, the study just goes on."""
        draft = self.folder / uuid.uuid4().hex
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_archive(draft, value)
            self._used.add(draft.replace(self.folder / self._name(key)))
        except OSError:
            with contextlib.suppress(OSError):
                draft.unlink()

    def forget(self, keys: Iterable[str]) -> None:
        """Delete values that something smaller has replaced."""
        for path in {self.folder / self._name(key) for key in keys} & self._used:
            with contextlib.suppress(OSError):  # as in `put`, it may never have been kept
                path.unlink()
            self._used.discard(path)

    def copy_to(self, folder: Path) -> None:
        """Copy what this study used."""
        folder.mkdir()
        for path in self._used:
            shutil.copyfile(path, folder / path.name)

    def _name(self, key: str) -> str:
        return f"{digest(self._fingerprint, key)}.npz"
