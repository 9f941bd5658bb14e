"""Finished topics as plain data, from which every report is made."""

from dataclasses import dataclass
from typing import Annotated, Any

from outsample.arrays import Array
from outsample.finding import Finding, findings_json
from outsample.measures.partitions import Agreement
from outsample.storage.upgrades import FORMAT
from outsample.storage.values import storable

LEAST_STABILITY = 0.7
LEAST_ERRORS = 3.0  # of gain; more than 2, since many candidates are tried


@storable("topic_candidate")
@dataclass(frozen=True)
class Candidate:
    """A method and a k, with the evidence for them."""

    method: str
    k: int
    gain: float = 0.0  # in log likelihood for each hidden word, over one topic
    gain_error: float = 0.0
    stability: float | None = None  # of the topic that repeats worst

    @property
    def clear(self) -> bool:
        """Whether the topics help to predict held-out words, and every one of them repeats."""
        helps = self.gain > LEAST_ERRORS * self.gain_error
        return helps and (self.stability or 0) >= LEAST_STABILITY

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "clear": self.clear}


NO_TOPICS = Candidate("none", 1)


@storable("topic")
@dataclass(frozen=True)
class Topic:
    """Its words and sentences go most telling first. `share` is of the average document."""

    words: tuple[str, ...]
    sentences: tuple[str, ...]
    share: float

    def to_json(self) -> dict[str, Any]:
        return {"words": list(self.words), "sentences": list(self.sentences), "share": self.share}


@storable("topics_result")
@dataclass(frozen=True)
class TopicsResult:
    """Topics are numbered from 0, largest first."""

    source: str
    column: str
    row_numbers: Annotated[Array, "index rows"]
    labels: Annotated[Array, "finite rows < topics"]  # -1 for a document with no known word
    shares: Annotated[Array, "amount rows topics"]
    chosen: Candidate
    candidates: tuple[Candidate, ...]
    topics: tuple[Topic, ...]
    truth: Agreement | None
    compared_rows: int
    fixed_k: bool
    seed: int
    findings: tuple[Finding, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "task": "topics",
            "rows": len(self.labels),
            "chosen": self.chosen.to_json(),
            "topics": [{"topic": n, **topic.to_json()} for n, topic in enumerate(self.topics)],
            "truth": self.truth and self.truth.to_json(),
            "method": {
                "text": self.column,
                "compared_rows": self.compared_rows,
                "fixed_k": self.fixed_k,
                "seed": self.seed,
            },
            "evidence": [candidate.to_json() for candidate in self.candidates],
            "findings": findings_json(self.findings),
            "labels": self.labels.tolist(),
        }
