"""Scoring the saved model on rows that it has never seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.lazy_polars import pl
from outsample.data.table import Kind, Table
from outsample.data.target import Target
from outsample.engine.jobs import digest
from outsample.errors import InputError, listing
from outsample.explain.breakdowns import breakdowns_json, breakdowns_of, gaps_frame, levels_frame
from outsample.explain.explanation import Breakdown
from outsample.explain.misses import thumbnail, worst_rows
from outsample.finding import Finding, findings_json
from outsample.findings.later_table import examine_test_table
from outsample.findings.shortfalls import shortfalls
from outsample.findings.sketch import Sketch
from outsample.inference.assessment import Assessment, assess
from outsample.inference.decision_curve import decision_curve_frame, decision_curve_json
from outsample.inference.estimates import Estimate
from outsample.inference.gains import top_tenth_json
from outsample.measures.catalogue import MeasureLike
from outsample.measures.predictions import Predictions
from outsample.model.conformal import LEVEL
from outsample.model.coverage import Coverage
from outsample.model.ensemble import pooled
from outsample.model.model import Model
from outsample.storage.values import storable
from outsample.study.document import opening_json
from outsample.study.looks import column_digests
from outsample.tasks import task_of
from outsample.tasks.goals import Goal
from outsample.tasks.measures import find_measure, measures_for


@storable("test_predictions")
@dataclass(frozen=True)
class ScoredTestSet:
    """A model's predictions for labelled rows. For sealed rows, this is all that is stored."""

    source: str
    target: Target  # with any class that training never saw
    predictions: Predictions
    row_numbers: Annotated[Array, "index predictions"]
    findings: tuple[Finding, ...] = ()
    contents: tuple[str, ...] = ()  # a digest of each column
    breakdowns: tuple[Breakdown, ...] = ()
    coverage: Coverage | None = None
    exposure: Annotated[Array | None, "amount predictions"] = None
    thumbnails: Mapping[int, bytes] = field(default_factory=dict)  # of the worst, by position

    @property
    def key(self) -> str:
        """What `looks_at` knows these rows by."""
        position = digest(self.target.name, self.row_numbers, self.predictions.truth)
        return " ".join([position, *self.contents])

    def assessment(self, measure: MeasureLike | None) -> Assessment:
        """The usual measures and this one. A function is told of any class that is new here."""
        target = self.target
        also = [] if measure is None else [find_measure(measure, target.task, target.classes)]
        return assess(self.predictions, target.labels, also=also)

    def shortfalls(
        self, found: Assessment, expected: Assessment, trained_on: int
    ) -> tuple[Finding, ...]:
        """How the model fails on these rows, whose assessment is `found`."""
        return shortfalls(self.target, self.predictions, found, expected, trained_on, self.exposure)

    def broken_down(self, by: Table | None, measure: MeasureLike) -> "ScoredTestSet":
        """With the measures in the levels of these columns. A lost function's name is skipped."""
        if by is None:
            return self
        target, known = self.target, {each.name for each in measures_for(self.predictions)}
        lost = isinstance(measure, str) and measure.partition("@")[0] not in known
        first = [] if lost else [find_measure(measure, target.task, target.classes)]
        return replace(self, breakdowns=breakdowns_of(by, self.predictions, first))

    def only_by(self, columns: Sequence[str]) -> "ScoredTestSet":
        """With the breakdowns by these columns, or with all if none is named."""
        kept = {each.column: each for each in self.breakdowns}
        if lacking := [column for column in columns if column not in kept]:
            has = f"They have {listing(kept)}. " * bool(kept)
            raise InputError(
                f'the sealed rows were stored without "{lacking[0]}".',
                f"{has}Name such a column with --by when you compare, or test on a table.",
            )
        return replace(self, breakdowns=tuple(kept[name] for name in columns or kept))


@dataclass(frozen=True, repr=False)
class Tested:
    """What `outsample test` reports."""

    test_set: ScoredTestSet
    assessment: Assessment
    looks: int  # at these rows, this one included
    sealed: bool
    expected: Assessment  # what the study estimated
    measure: str
    trained_on: int  # the study's rows
    goal: Goal | None = None  # that the model's threshold was set for
    threshold: float | None = None  # the model's, if it has one
    narrower: bool = False  # `expected` lacks the luck of some rows, which the study's estimate has

    @property
    def estimate(self) -> Mapping[str, Estimate]:
        return self.assessment.estimates

    @property
    def decision_curve(self) -> "pl.DataFrame":
        """Net benefit at each threshold, with its interval, beside that of treating every row."""
        return decision_curve_frame(self.test_set.predictions)

    @property
    def by_level(self) -> "pl.DataFrame":
        """The measures within the levels of the `by` columns."""
        return levels_frame(self.test_set.breakdowns)

    @property
    def gaps(self) -> "pl.DataFrame":
        """The widest gap between those levels in each measure, with its interval."""
        return gaps_frame(self.test_set.breakdowns)

    @property
    def findings(self) -> tuple[Finding, ...]:
        test_set = self.test_set
        failed = test_set.shortfalls(self.assessment, self.expected, self.trained_on)
        if self.looks < 2:
            return (*failed, *test_set.findings)
        message = (
            f"This is look {self.looks} at these rows. If an earlier look guided any change, "
            "the score is now too kind."
        )
        return (Finding("repeated_look", message, serious=True), *failed, *test_set.findings)

    def to_json(self) -> dict[str, Any]:
        return {
            **opening_json(self.test_set.target, len(self.test_set.predictions), self.measure),
            **self.assessment.to_json(),
            **top_tenth_json(self.test_set.predictions),
            **decision_curve_json(self.test_set.predictions),
            **breakdowns_json(self.test_set.breakdowns),
            "prediction_coverage": self.test_set.coverage and self.test_set.coverage.to_json(),
            "looks": self.looks,
            "findings": findings_json(self.findings),
        }


def score_test_set(
    model: Model, dataset: Dataset, costs: Array | None, train: Sketch | None = None
) -> ScoredTestSet:
    """Predict a dataset that the model's schema has read, and compare it with `train`."""
    findings: tuple[Finding, ...] = ()
    if train:
        found = (*examine_test_table(train, dataset.table), *dataset.findings)
        findings = tuple(dict.fromkeys((*found, *model.findings(dataset.table))))
    truth = task_of(dataset.target).truth(dataset, costs)
    scores = model.scores(dataset.table)
    predictions = pooled([model.ensemble], [scores], truth)
    coverage = _coverage(model, dataset, scores, predictions)
    source, rows = dataset.table.source, dataset.row_numbers
    return ScoredTestSet(
        source,
        dataset.target,
        predictions,
        rows,
        findings,
        column_digests(dataset),
        coverage=coverage,
        exposure=dataset.exposure,
        thumbnails=_thumbnails(dataset, predictions),
    )


def _thumbnails(dataset: Dataset, rows: Predictions) -> dict[int, bytes]:
    if not any(column.kind is Kind.IMAGE for column in dataset.table.columns):
        return {}
    return {at: thumbnail(dataset.table, at) for at in worst_rows(rows, dataset.target.labels)}


def _coverage(model: Model, dataset: Dataset, scores: Array, rows: Predictions) -> Coverage | None:
    if model.sets:
        return Coverage.of_sets(model.in_set(scores, LEVEL), rows, dataset.target.labels)
    if model.intervals or model.radius is not None:
        return Coverage.of_intervals(model.limits(dataset.features, scores, LEVEL), rows)
    return None
