"""Finished work kept on disk, so that a study that was stopped can go on."""

import contextlib
import shutil
import uuid
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from outsample.engine.jobs import digest
from outsample.storage.archive import read_archive, write_archive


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
                draft.unlink(missing_ok=True)
                self.folder.rmdir()  # only if nothing was ever kept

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
            # Another run into the same folder may have finished, and cleared this away.
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(path, folder / path.name)

    def _name(self, key: str) -> str:
        return f"{digest(self._fingerprint, key)}.npz"
