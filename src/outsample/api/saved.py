"""What every kind of study that has a folder can do, and `outsample.load`."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from outsample.data.lazy_polars import require_polars
from outsample.errors import InputError
from outsample.report.discretion import without_cells
from outsample.storage.folder import (
    REPORT,
    Location,
    current_data,
    from_one_study,
    kind_in,
    load_value,
    origin_of,
    task_in,
)
from outsample.storage.saving import Contents, Work, save
from outsample.tasks import TASKS

if TYPE_CHECKING:
    from outsample.report.screen import Screen

# By the command that writes it. For any but `compare`, that is also the "task" in its JSON.
KINDS = {
    "compare": "study:Study",
    "cluster": "cluster:Clustering",
    "baskets": "baskets:Baskets",
    "topics": "topics:Topics",
    "sentences": "sentences:Sentences",
}


class Saved(ABC):
    """A `result`, from which the JSON, the screen and the page are made, and a `model`."""

    kind: ClassVar[str]
    result: Any
    model: Any
    folder: Path | None = None  # where it was last saved or loaded
    origin: Path | None = None  # the file that it was made from
    _data: str | None = None  # its data folder's name, which tells it from a later study there

    @classmethod
    def load(cls, folder: Location, trust: bool = False) -> Self:
        """Open a saved study of this kind. Another library's pickled model takes `trust`."""
        return from_one_study(folder, lambda data: cls._opened(data, trust))

    def save(self, folder: Location, report: bool = True, show_rows: bool = False) -> None:
        """Write the study folder, whole or not at all. It may replace only a study of its kind.

        The page shows single rows only with `show_rows`.
        """
        self._save(folder, report, show_rows)

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return self._json(self.result)

    def __repr__(self) -> str:
        return str(self._screen(self.result, self.folder))

    @staticmethod
    @abstractmethod
    def _json(result: Any) -> dict[str, Any]: ...

    @staticmethod
    @abstractmethod
    def _screen(result: Any, folder: Path | None) -> "Screen": ...

    @classmethod
    @abstractmethod
    def _read(cls, folder: Path, trust: bool) -> Self: ...

    @abstractmethod
    def _page(self, show_rows: bool) -> str: ...

    @abstractmethod
    def _tables(self) -> Mapping[str, str | bytes]:
        """The files for people, other than the page."""

    @classmethod
    def _opened(cls, data: Path, trust: bool) -> Self:
        folder = data.parent
        if (kind := class_in(folder).kind) != cls.kind:
            hint = "Use `show` or `predict` on it, or outsample.load in Python."
            raise InputError(f"{folder} was made by `{kind}`, not by `{cls.kind}`.", hint)
        study = cls._read(folder, trust)
        study.folder, study.origin, study._data = folder, origin_of(folder), data.name
        return study

    def _is_in(self, folder: Path) -> bool:
        """Whether the folder still holds this study, and not one that has replaced it."""
        return (data := current_data(folder)) is not None and data.name == self._data

    def _shown(self, show_rows: bool) -> Any:
        """The result for a page."""
        findings = self.result.findings
        return replace(self.result, findings=findings if show_rows else without_cells(findings))

    def _values(self) -> dict[str, object]:
        return {"result": self.result, "model": self.model}

    def _save(self, out: Location, report: bool, show_rows: bool, work: Work | None = None) -> None:
        require_polars("saving a study")
        pages = {**self._tables(), **({REPORT: self._page(show_rows)} if report else {})}
        contents = Contents(self.kind, self.origin, self.to_json(), self._values(), pages, work)
        self._data, self.folder = save(out, contents), Path(out).expanduser()


def class_in(folder: Location) -> type[Saved]:
    """The kind of study that a folder holds."""
    if (task := task_in(folder)) not in {*TASKS, *KINDS}:
        problem = f'{folder} holds a kind of study, "{task}", that takes a newer outsample.'
        raise InputError(problem, "Upgrade it.")
    module, _, name = KINDS[kind_in(folder)].partition(":")
    found: type[Saved] = getattr(importlib.import_module(f"outsample.api.{module}"), name)
    return found


def json_in(folder: Location) -> dict[str, Any]:
    """From the result alone, so that even a pickled model takes no trust."""
    result = load_value(folder, "result")
    return class_in(folder)._json(result)


def screen_in(folder: Path) -> "Screen":
    """The same for the terminal."""
    result = load_value(folder, "result")
    return class_in(folder)._screen(result, folder)


def load(folder: Location, trust: bool = False) -> Any:
    """Open a saved study of any kind. `Study.load`, `Clustering.load` and so on insist on one.

    No stored code runs, unless the folder holds a pickle and `trust` is true.
    """
    return class_in(folder).load(folder, trust)
