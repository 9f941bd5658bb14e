"""What `export` reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, repr=False)
class Exported:
    """A file that was written, and how it did on made-up rows like the table's."""

    out: Path
    to: str
    dialect: str | None
    columns: tuple[str, ...]  # those that it reads
    checked_in: str
    checked_rows: int
    largest_gap: float  # from the model's own predictions, as a share of their range
    holds_training_rows: bool
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        lists = {"columns": list(self.columns), "notes": list(self.notes)}
        return {**vars(self), "out": str(self.out), **lists}
