"""Everything that monitoring says. The JSON, the terminal text and the page are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from outsample.data.target import Target
from outsample.finding import Finding, findings_json
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate, estimates_json
from outsample.measures.predictions import Predictions
from outsample.monitoring.changes import Change
from outsample.tasks.goals import Goal

ASSUMPTION = (
    "The estimate assumes that the columns bear on the target as they did in training, and that "
    "the model is as well calibrated on these rows. Only labels can show a change in that."
)


@dataclass(frozen=True)
class ColumnCheck:
    name: str
    changed: bool  # in a way that matters to the model
    shift: float  # from 0, as in training, to 1, with nothing in common
    lean: float | None = None  # about 1 if the model uses nothing else; measured only if it differs
    change: Change | None = None
    moving: bool = False  # with time, so that only its gaps are checked

    @property
    def message(self) -> str:
        if self.change is None and self.moving:
            return f'"{self.name}" is meant to move on, so only its gaps were checked.'
        if self.change is None:
            return f'"{self.name}" is as in training, as far as these rows can tell.'
        return self.change.message + " That hardly moves the model." * (not self.changed)

    @property
    def is_broken(self) -> bool:
        return self.changed and self.change is not None and self.change.is_fault

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "changed": self.changed,
            "message": self.message,
            "code": self.change and self.change.code,
            "shift": self.shift,
            "lean": self.lean,
        }


@dataclass(frozen=True)
class MeanPrediction:
    """For classes, the mean probability of the positive one, or of the one that moved most."""

    label: str | None
    training: float
    value: float
    changed: bool


@dataclass(frozen=True)
class Check:
    """Some rows against the training rows: the whole table, or one period of it."""

    period: str | None
    rows: int
    columns: tuple[ColumnCheck, ...]  # those that matter most come first
    prediction: MeanPrediction
    expected: Mapping[str, Estimate] | None  # with no labels
    withheld: str | None  # why there is none
    real: Assessment | None = None  # on the rows that have labels
    labelled_rows: int = 0
    score_fell: bool = False

    @property
    def changed(self) -> bool:
        return any(c.changed for c in self.columns) or self.prediction.changed or self.score_fell

    def to_json(self) -> dict[str, Any]:
        """A period lists only the columns that differ."""
        listed = [each for each in self.columns if self.period is None or each.change]
        return {
            **({} if self.period is None else {"period": self.period}),
            "rows": self.rows,
            "changed": self.changed,
            "columns": [each.to_json() for each in listed],
            "mean_prediction": vars(self.prediction).copy(),
            "expected": None if self.expected is None else estimates_json(self.expected),
            "withheld": self.withheld,
            "labelled_rows": self.labelled_rows,
            "estimate": self.real and estimates_json(self.real.estimates),
        }


@dataclass(frozen=True, eq=False)
class Monitored:
    source: str
    rows: int  # in the table, of which `whole.rows` were checked
    target: Target
    measure: str
    goal: Goal | None  # that the threshold was set for
    study: Assessment
    held_out: Predictions
    baseline: Mapping[str, Estimate]  # in the study
    beats_baseline: bool  # in the study
    whole: Check
    periods: tuple[Check, ...]
    findings: tuple[Finding, ...]

    @property
    def changed(self) -> bool:
        """Whether anything that matters has changed, in the whole table or in any period."""
        return any(each.changed for each in (self.whole, *self.periods))

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return {
            **self.whole.to_json(),
            "rows": self.rows,
            "changed": self.changed,
            "checked_rows": self.whole.rows,
            "measure": self.measure,
            "assumes": ASSUMPTION,
            "study_estimate": estimates_json(self.study.estimates),
            "periods": [each.to_json() for each in self.periods],
            "findings": findings_json(self.findings),
        }
