"""What the studies without a target share: clusters, baskets, topics and sentences."""

import contextlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from outsample.api.saved import Saved
from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.reading import Source
from outsample.finding import Finding, warn_of_serious
from outsample.storage.destinations import check_folder, path_of
from outsample.storage.folder import Location, load_value


class Unsupervised(Saved):
    """`raw` is the table as it was typed, which an opened study no longer has."""

    def __init__(self, result: Any, model: Any, raw: RawTable | None = None) -> None:
        self.result, self.model, self._raw = result, model, raw

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(self.result.findings)

    @classmethod
    def _check(cls, out: Location | None, table: Source) -> None:
        """Refuse, before any work, a folder that could not be written after it."""
        if out is not None:
            check_folder(out, cls.kind, [table])

    def _finish(self, table: Source, out: Location | None, report: bool, show_rows: bool) -> Self:
        self.origin = path_of(table)
        if out is not None:
            self.save(out, report, show_rows)
        warn_of_serious(self.findings)
        return self

    @staticmethod
    def _json(result: Any) -> dict[str, Any]:
        return dict(result.to_json())

    @classmethod
    def _read(cls, folder: Path, trust: bool) -> Self:
        return cls(load_value(folder, "result"), load_value(folder, "model"))

    def _rows_with(self, name: str, added: Mapping[str, Array]) -> bytes:
        """The table as it was typed, with more columns. An opened study copies its own file."""
        from outsample.data.echo import Echo

        if self._raw is None and self.folder and self._is_in(self.folder):
            with contextlib.suppress(FileNotFoundError):
                return (self.folder / name).read_bytes()
        written, rows = io.BytesIO(), self.result.row_numbers
        if self._raw is None:
            Echo(written).write(RawTable("", (), rows), {"row": rows, **added})
        else:
            Echo(written).write(self._raw, added)
        return written.getvalue()
