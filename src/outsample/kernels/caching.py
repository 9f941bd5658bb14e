"""numba's cache, which may save time but must never end a run."""

import contextlib
from typing import Any

from numba.core.caching import FunctionCache


class ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A damaged entry is compiled again, and one that cannot be written is done without."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # a damaged pickle can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with contextlib.suppress(Exception):  # it reads the index first
            super().save_overload(*entry)
