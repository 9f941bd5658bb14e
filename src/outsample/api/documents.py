"""What `topics` and `sentences` share."""

from numbers import Integral
from pathlib import Path
from typing import Any, Self

from outsample.api.saved import Saved
from outsample.data.cells import RawTable
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.storage.folder import load_value


class OfDocuments(Saved):
    """A study of one column of text."""

    def __init__(
        self, result: Any, model: Any, raw: RawTable | None = None, origin: Path | None = None
    ) -> None:
        self.result, self.model, self.origin = result, model, origin
        self._raw = raw

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(self.result.findings)

    @staticmethod
    def _json(result: Any) -> dict[str, Any]:
        return dict(result.to_json())

    @classmethod
    def _read(cls, folder: Path, trust: bool) -> Self:
        return cls(load_value(folder, "result"), load_value(folder, "model"))


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        hint = f"Give a whole number from {least}{f' to {most}' if most else ''}."
        raise InputError(f"{name} cannot be {value!r}.", hint)
    return int(value)
