"""Finished key sentences as plain data, from which every report is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from outsample.arrays import Array
from outsample.finding import Finding, findings_json
from outsample.inference.estimates import Estimate, estimates_json
from outsample.storage.upgrades import FORMAT
from outsample.storage.values import storable


@storable("sentence_entry")
@dataclass(frozen=True)
class Entry:
    """A method's held-out scores, and how far the whole procedure of choosing is ahead of it."""

    method: str
    estimate: Mapping[str, Estimate]
    behind: Mapping[str, Estimate]

    @property
    def beaten(self) -> bool:
        """Whether it is behind on both measures, beyond noise."""
        return all((gap.low or 0) > 0 for gap in self.behind.values())

    def to_json(self) -> dict[str, Any]:
        figures = {"estimate": estimates_json(self.estimate), "behind": estimates_json(self.behind)}
        return {"method": self.method, **figures, "beaten": self.beaten}


@storable("sentence_choice")
@dataclass(frozen=True)
class Choice:
    method: str
    n: int


@storable("sentence_comparison")
@dataclass(frozen=True)
class Comparison:
    """What the summaries in `column` say. The leaderboard goes best first."""

    column: str
    rows: int
    estimate: Mapping[str, Estimate]
    leaderboard: tuple[Entry, ...]


@storable("sentences_result")
@dataclass(frozen=True)
class SentencesResult:
    source: str
    column: str
    row_numbers: Annotated[Array, "index sentences"]
    sentences: tuple[tuple[str, ...], ...]
    chosen: Choice
    comparison: Comparison | None
    seed: int
    findings: tuple[Finding, ...]

    def to_json(self) -> dict[str, Any]:
        compared = self.comparison
        return {
            "format": FORMAT,
            "task": "sentences",
            "rows": len(self.sentences),
            "chosen": dict(vars(self.chosen)),
            "estimate": compared and estimates_json(compared.estimate),
            "leaderboard": [entry.to_json() for entry in compared.leaderboard] if compared else [],
            "method": {
                "text": self.column,
                "truth": compared and compared.column,
                "compared_rows": compared.rows if compared else 0,
                "seed": self.seed,
            },
            "findings": findings_json(self.findings),
            "sentences": [list(row) for row in self.sentences],
        }
