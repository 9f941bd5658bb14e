"""Something about the user's table that they should know."""

import inspect
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from outsample.errors import FindingWarning
from outsample.storage.values import storable

_EXAMPLES = 5


@storable("finding")
@dataclass(frozen=True)
class Finding:
    """What was noticed and what was done about it. `code` is stable, for scripts."""

    code: str
    message: str
    columns: tuple[str, ...] = ()
    serious: bool = False  # it may make the estimate wrong, so it is shown first

    tally: ClassVar["Tally | None"] = None  # set by `Tally.finding`; neither stored nor compared


@dataclass(frozen=True)
class Tally:
    """A message that counts rows or cells, so that the batches of a long file can be added up.

    >>> Tally("Such as {examples}.", 2, "row", ("70,870", "2.5")).finding("wild").message
    'Such as 70,870; 2.5.'
    >>> Tally("Skipped {count}: {examples}.", 2, "row", ('"a"',)).finding("skipped").message
    'Skipped 2 rows: "a".'
    """

    wording: str
    count: int
    noun: str = "row"
    examples: tuple[str, ...] = ()

    @classmethod
    def of_cells(cls, wording: str, cells: Mapping[str, int]) -> "Tally":
        """From how often each cell occurs. The commonest are the examples."""
        common = sorted(cells, key=cells.__getitem__, reverse=True)[: _EXAMPLES + 1]
        examples = tuple(f'"{c}"' if len(c) <= 40 else f'"{c[:37]}..."' for c in common)
        return cls(wording, sum(cells.values()), "cell", examples)

    def __add__(self, other: "Tally") -> "Tally":
        examples = tuple(dict.fromkeys(self.examples + other.examples))[: _EXAMPLES + 1]
        return replace(self, count=self.count + other.count, examples=examples)

    def finding(self, code: str, columns: tuple[str, ...] = (), serious: bool = False) -> Finding:
        count = f"{self.count:,} {self.noun}{'' if self.count == 1 else 's'}"
        shown = [*self.examples[:_EXAMPLES], *["..."] * (len(self.examples) > _EXAMPLES)]
        thousands = any("," in each and not each.startswith('"') for each in shown)
        examples = ("; " if thousands else ", ").join(shown)
        message = self.wording.replace("{count}", count).replace("{examples}", examples)
        finding = Finding(code, message, columns, serious)
        object.__setattr__(finding, "tally", self)
        return finding


def added_up(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each code and columns, with the counts of all that had them."""
    totals: dict[object, Finding] = {}
    for each in findings:
        key = each.code, each.columns
        if key not in totals:
            totals[key] = each
        elif (before := totals[key].tally) and each.tally:
            totals[key] = (before + each.tally).finding(each.code, each.columns, each.serious)
    return list(totals.values())


def warn_of(findings: Iterable[Finding]) -> None:
    """Warn of each, at the line that called into outsample."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("outsample."):
        frame, level = frame.f_back, level + 1
    for finding in findings:
        warnings.warn(finding.message, FindingWarning, stacklevel=level)


def warn_of_serious(findings: Iterable[Finding]) -> None:
    """For a call whose result lists every finding."""
    warn_of(finding for finding in findings if finding.serious)


def findings_json(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [
        {"code": f.code, "columns": list(f.columns), "message": f.message, "serious": f.serious}
        for f in findings
    ]
