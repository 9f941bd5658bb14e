"""Everything that a finished study says. Reports are made from this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from outsample.arrays import Array
from outsample.data.schema import Schema
from outsample.data.target import Target
from outsample.explain.explanation import Breakdown, Explanation
from outsample.finding import Finding
from outsample.findings.sketch import Sketch
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.learners.printing import Printout
from outsample.learners.settings import Setting, describe
from outsample.measures.predictions import Predictions
from outsample.model.coverage import Coverage
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.study.labelling import UnlabelledPredictions
from outsample.tasks.goals import Goal

SIMPLEST = "simplest"  # for --choose: the first of the learners tied with the best
READABLE = "readable"  # for --choose: the best model that a person can read


@storable("left_out")
@dataclass(frozen=True)
class LeftOut:
    """A learner, or one of its settings, that took no part."""

    learner: str
    reason: str
    settings: Setting | None = None

    @classmethod
    def of_settings(
        cls, learner: str, grid: Sequence[Setting], reasons: Mapping[int, str]
    ) -> list["LeftOut"]:
        """One for each setting that is out, or for each reason if they all are."""
        if len(reasons) == len(grid):
            return [cls(learner, reason) for reason in list(dict.fromkeys(reasons.values()))[:3]]
        return [cls(learner, reasons[position], grid[position]) for position in sorted(reasons)]

    def __str__(self) -> str:
        which = f" with {describe(self.settings)}" if self.settings else ""
        return f"{self.learner}{which}: {self.reason}"


@storable("method")
@dataclass(frozen=True)
class Method:
    """How a study is done. All of it is known before the first fit."""

    plan: str  # nested, holdout, bootstrap or time
    description: str
    reason: str  # reads after "because"
    folds: int
    repeats: int
    effort: str
    seed: int
    learners: Mapping[str, int]  # how many settings each has
    training_sets: int
    remarks: tuple[str, ...]  # races, caps and approximations
    expected_seconds: float
    sealed_rows: int = 0


@storable("trial")
@dataclass(frozen=True)
class Trial:
    """One setting's value of the study's measure: a point on the complexity curves."""

    settings: Setting
    held_out: float
    training: float


@storable("leaderboard_row")
@dataclass(frozen=True)
class LeaderboardRow:
    """A row of the leaderboard: the nested estimate of always choosing this learner."""

    learner: str
    settings: Setting  # for a blend, its members' weights
    estimates: Mapping[str, Estimate]
    tied_with_best: bool
    seconds: float
    trials: tuple[Trial, ...] = ()


@storable("chosen")
@dataclass(frozen=True)
class Chosen:
    """The model that was saved."""

    learner: str
    settings: Setting
    threshold: float | None
    asked: str | None  # what --choose said
    best_single: str  # the same as `learner`, unless that is a blend or was asked for
    lead: Estimate | None  # of a blend over the best single learner
    goal: Goal | None = None  # that the threshold was set for
    nearest: float | None = None  # what it gives in the goal's place, if that cannot be met
    columns: tuple[str, ...] = ()  # all that it uses, if it was held to some


@storable("tradeoff")
@dataclass(frozen=True)
class Tradeoff:
    """The best model that meets a requirement, beside the one that would be saved without it."""

    requirement: str  # as --choose names it
    kind: str  # of model, in words
    learner: str
    settings: Setting
    rival: str
    same: bool  # the two are one model
    estimate: Estimate  # of the study's measure, for choosing under the requirement
    gives_up: Estimate  # how much worse that is


@storable("column_point")
@dataclass(frozen=True)
class ColumnPoint:
    """The best single learner's value of the study's measure, on this many columns."""

    columns: int
    held_out: Estimate


@storable("learning_point")
@dataclass(frozen=True)
class LearningPoint:
    """The best single learner's value of the study's measure, trained on this many rows."""

    rows: int
    held_out: Estimate
    training: float


@storable("link_gain")
@dataclass(frozen=True)
class LinkGain:
    """One measure of the same choice of learner, with the links and without them."""

    with_links: Estimate
    without: Estimate
    gain: Estimate  # paired, and above 0 if the links help


@storable("link_summary")
@dataclass(frozen=True)
class LinkSummary:
    """A study's graph, and what it added."""

    rows: int
    links: int
    directed: bool
    weighted: bool
    learners: tuple[str, ...] = ()  # that were tuned again without the links
    gains: Mapping[str, LinkGain] = field(default_factory=dict)  # by measure, the plainest first
    estimate_rows: int | None = None  # the unlabelled rows, if the estimate is for just those


@storable("study_result")
@dataclass(frozen=True)
class Result:
    source: str
    schema: Schema
    rows: int
    measure: str
    greater_is_better: bool
    method: Method
    chosen: Chosen
    assessment: Assessment  # the expected score: from the test table if there was one
    leaderboard: tuple[LeaderboardRow, ...]  # best first
    beats_baseline: bool
    left_out: tuple[LeftOut, ...]
    findings: tuple[Finding, ...]
    held_out: Predictions  # each row by a model that was chosen and fitted without it
    row_numbers: Annotated[Array, "index held_out"]  # of those rows in the file
    sketch: Sketch  # of the training table
    learning_curve: tuple[LearningPoint, ...]
    seconds: float
    command: str  # that repeats the study
    versions: Mapping[str, str] = field(default_factory=dict)
    tested: Predictions | None = None  # the test table's rows
    resampled: Assessment | None = None  # the estimate without the test table
    explanation: Explanation | None = None
    # A pandas table's own row labels.
    index: Annotated[Mapping[str, Array], "label _"] = field(default_factory=dict)
    coverage: Coverage | None = None  # of the test table if there was one, else of `held_out`
    tradeoff: Tradeoff | None = None
    column_curve: tuple[ColumnPoint, ...] = ()
    printout: Printout | None = None  # of a small saved model, where there is no explanation
    unlabelled: UnlabelledPredictions | None = None
    links: LinkSummary | None = None
    on_unlabelled: Assessment | None = None  # for just those rows of a graph, with their luck

    @property
    def headline(self) -> Assessment:
        """The study's estimate. Verdicts on the model rest on `assessment` instead."""
        return self.on_unlabelled or self.assessment

    @property
    def target(self) -> Target:
        assert self.schema.target is not None
        return self.schema.target

    @property
    def saved_printout(self) -> Printout | None:
        read = self.explanation.readable if self.explanation else None
        return read.printout if read and read.learner == self.chosen.learner else self.printout

    @property
    def breakdowns(self) -> tuple[Breakdown, ...]:
        return self.explanation.breakdowns if self.explanation else ()

    def check(self) -> None:
        """Raise unless a frame's index has a label for each of the rows."""
        for labels in self.index.values():
            require(self.row_numbers <= len(labels), "the table's index is cut short")

    def row_of(self, learner: str) -> LeaderboardRow:
        """A learner's row of the leaderboard."""
        return next(row for row in self.leaderboard if row.learner == learner)
