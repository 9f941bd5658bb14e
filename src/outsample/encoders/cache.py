"""What encoders have given, by their weights and the content that they were given.

It is one SQLite file, whose transactions let runs share it, and stop at any moment.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from platformdirs import user_cache_dir

from outsample.arrays import Array
from outsample.encoders.encoder import Encoder
from outsample.encoders.progress import say

FILE = "encoded-1.sqlite"  # a change in how anything is encoded needs a new name
WAITING_SECONDS = 60  # for another run's write, which takes milliseconds
_TABLES = """
CREATE TABLE IF NOT EXISTS names (asked TEXT PRIMARY KEY, name, revision, digest, reads);
CREATE TABLE IF NOT EXISTS encoded
    (digest TEXT, content TEXT, vector, miniature, cut_at, PRIMARY KEY (digest, content));
"""


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """One picture or text, encoded."""

    vector: Array  # float32, of length 1
    miniature: bytes = b""  # of a picture, for finding its copies
    cut_at: int = 0  # tokens, for a text that had more


def cache_file() -> Path:
    folder = os.environ.get("OUTSAMPLE_CACHE") or user_cache_dir("outsample", appauthor=False)
    return Path(folder).expanduser() / FILE


class Cache:
    """It may save time but must never end a run: if it cannot be used, it is done without."""

    def __init__(self) -> None:
        self._file, self._complained = cache_file(), False

    def recall(self, asked: str) -> Encoder | None:
        query = "SELECT name, revision, digest, reads FROM names WHERE asked = ?"
        with self._forgiving(), self._opened() as store:
            for row in store.execute(query, (asked,)).fetchall():
                return Encoder(*row)
        return None

    def remember(self, asked: str, encoder: Encoder) -> None:
        row = asked, encoder.name, encoder.revision, encoder.digest, encoder.reads
        with self._forgiving(), self._opened() as store:
            store.execute("REPLACE INTO names VALUES (?, ?, ?, ?, ?)", row)

    def get(self, encoder: Encoder, contents: Iterable[str]) -> dict[str, Entry]:
        """Those that it has."""
        query = "SELECT vector, miniature, cut_at FROM encoded WHERE digest = ? AND content = ?"
        found = {}
        with self._forgiving(), self._opened() as store:
            for content in contents:
                for vector, *rest in store.execute(query, (encoder.digest, content)).fetchall():
                    found[content] = Entry(np.frombuffer(vector, "<f4"), *rest)
        return found

    def put(self, encoder: Encoder, entries: Mapping[str, Entry]) -> None:
        rows = [
            (encoder.digest, content, e.vector.astype("<f4").tobytes(), e.miniature, e.cut_at)
            for content, e in entries.items()
        ]
        with self._forgiving(), self._opened() as store:
            store.executemany("INSERT OR IGNORE INTO encoded VALUES (?, ?, ?, ?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """For one transaction. Only its owner may read it, as it is made from private files."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        if not self._file.exists():
            self._file.touch(0o600)
        with closing(sqlite3.connect(self._file, WAITING_SECONDS)) as store, store:
            store.executescript(_TABLES)
            yield store

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if not self._complained:
                say(
                    f"note: Nothing is cached, as {self._file} cannot be used ({error}). "
                    "Delete it, or name another folder in OUTSAMPLE_CACHE."
                )
            self._complained = True
