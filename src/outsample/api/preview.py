"""A comparison that is planned but not run, as Python users hold it."""

from dataclasses import dataclass
from typing import Any

from outsample.finding import Finding
from outsample.study.document import plan_json
from outsample.study.planning.plan import Plan


@dataclass(frozen=True, repr=False)
class Preview(Plan):
    """The `method`, the `findings`, and the learners that are `left_out`."""

    def __repr__(self) -> str:
        from outsample.report.terminal.plan import plan_screen

        return str(plan_screen(self))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.dataset.findings

    def to_json(self) -> dict[str, Any]:
        """What `outsample compare --dry-run --json` prints."""
        return plan_json(self)
