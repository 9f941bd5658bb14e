"""Judging predictions that something else made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.answers import Answers
from outsample.data.lazy_polars import pl
from outsample.data.orders import steps_of
from outsample.data.target import Target, with_positive
from outsample.data.words import counted
from outsample.errors import InputError
from outsample.explain.breakdowns import breakdowns_json, breakdowns_of, gaps_frame, levels_frame
from outsample.explain.explanation import Breakdown
from outsample.finding import Finding, findings_json
from outsample.inference.assessment import Assessment, assess
from outsample.inference.comparisons import Comparison, comparisons
from outsample.inference.decision_curve import decision_curve_frame, decision_curve_json
from outsample.inference.estimates import Estimate
from outsample.inference.gains import RARE, class_shares, top_tenth_json
from outsample.inference.spread import LEVEL
from outsample.measures.base import Measure
from outsample.measures.catalogue import MeasureLike
from outsample.measures.costs import cost_matrix, costs_in_words
from outsample.measures.given import are_probabilities, at_least_two
from outsample.measures.labels import ACCURACY, BALANCED_ACCURACY
from outsample.measures.losses import COST
from outsample.measures.predictions import Predictions
from outsample.measures.thresholds import decide
from outsample.scoring.columns import class_scores
from outsample.storage.upgrades import FORMAT
from outsample.tasks import task_of
from outsample.tasks.measures import check_suits, find_measure

MOST_MODELS = 50  # every pair is compared


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's figures, and the predictions behind them."""

    assessment: Assessment
    predictions: Predictions
    threshold: float | None = None  # above which its scores were taken as the positive class
    breakdowns: tuple[Breakdown, ...] = ()

    @property
    def estimate(self) -> Mapping[str, Estimate]:
        return self.assessment.estimates

    @property
    def decision_curve(self) -> "pl.DataFrame":
        """Net benefit at each threshold, with its interval, beside that of treating every row."""
        return decision_curve_frame(self.predictions)

    @property
    def by_level(self) -> "pl.DataFrame":
        """The measures within the levels of the `by` columns."""
        return levels_frame(self.breakdowns)

    @property
    def gaps(self) -> "pl.DataFrame":
        """The widest gap between those levels in each measure, with its interval."""
        return gaps_frame(self.breakdowns)

    def to_json(self) -> dict[str, Any]:
        threshold = {} if self.threshold is None else {"threshold": self.threshold}
        curves = top_tenth_json(self.predictions) | decision_curve_json(self.predictions)
        return {
            **self.assessment.to_json(),
            **curves,
            **threshold,
            **breakdowns_json(self.breakdowns),
        }


@dataclass(frozen=True)
class Addition:
    """The columns that one of two studies has beyond the other's, which is all that differs."""

    study: str
    columns: tuple[str, ...]
    helpful: bool  # that study leads beyond chance

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "columns": list(self.columns)}


@dataclass(frozen=True, eq=False)
class Scoreboard:
    """Every model's figures on the same rows, and tests between the models."""

    target: Target
    rows: int
    models: Mapping[str, Scored]
    comparisons: tuple[Comparison, ...]
    findings: tuple[Finding, ...]
    measures: tuple[Measure, ...]  # that were compared, the one that names the best first
    _: KW_ONLY
    addition: Addition | None = None

    @property
    def best(self) -> str | None:
        """Of several models, the one that leads on the deciding measure."""
        return self.best_on(self.measures[0]) if self.measures else None

    @property
    def ranked(self) -> list[str]:
        """The models, best first on the deciding measure. Those that lack it come last."""
        if not self.measures:
            return [*self.models]
        measure, values = self.measures[0], _values(self.models, self.measures[0])
        having = sorted(values, key=values.__getitem__, reverse=measure.greater_is_better)
        return [*having, *self.lacking(measure)]

    @property
    def beyond_chance(self) -> bool:
        """Whether the best model's lead over every other is."""
        return bool(self.measures) and not self.tied_on(self.measures[0])

    def tied_on(self, measure: Measure) -> list[str]:
        """The models that cannot be told from the best."""
        best, lacking = self.best_on(measure), self.lacking(measure)
        return [
            rival
            for each in self.comparisons
            if each.measure == measure.name and best in (each.a, each.b)
            if (rival := each.a if each.b == best else each.b) not in lacking
            if each.p_adjusted is None or each.p_adjusted >= 1 - LEVEL
        ]

    def best_on(self, measure: Measure) -> str:
        values = _values(self.models, measure)
        return (max if measure.greater_is_better else min)(values, key=values.__getitem__)

    def lacking(self, measure: Measure) -> list[str]:
        """The models that have no figure for this measure."""
        values = _values(self.models, measure)
        return [name for name in self.models if name not in values]

    @property
    def positive(self) -> str | None:
        return None if self.target.positive is None else self.target.labels[self.target.positive]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "task": self.target.task,
            "rows": self.rows,
            "positive": self.positive,
            "level": LEVEL,
            "models": {name: model.to_json() for name, model in self.models.items()},
            "best": self.best,
            "best_on": self.measures[0].name if self.measures else None,
            "beyond_chance": self.beyond_chance,
            **({"addition": self.addition.to_json()} if self.addition else {}),
            "comparisons": [comparison.to_json() for comparison in self.comparisons],
            "findings": findings_json(self.findings),
        }


def judge(
    answers: Answers,
    *,
    costs: Mapping[tuple[Any, Any], float] | None = None,
    threshold: float | None = None,
    also: Sequence[MeasureLike] = (),
) -> Scoreboard:
    """Score each column of `answers`, on the rows for which they all have a prediction."""
    answers = _complete_rows(answers)
    target, findings = answers.target, list(answers.findings)
    scores: Mapping[str, Array] = {}
    if target.labels:
        if len(target.labels) == 1:
            target = with_positive(at_least_two(target), None, answers.y)
        by_class = class_scores(target, answers.scores)
        target, scores = by_class.target, by_class.models
        findings += by_class.findings
    if task_of(target).ordered:
        answers, target, scores = _in_order(answers, target, scores)
    _check_threshold(threshold, target, scores)
    truth = _truth(answers, target, costs)
    if truth.costs is not None:
        findings.append(Finding("costs", costs_in_words(target.labels, truth.costs)))

    columns = answers.predicted if truth.classes else answers.predicted | answers.scores
    models = {name: replace(truth, predicted=column) for name, column in columns.items()}
    for name, matrix in scores.items():
        models[name] = _from_scores(models.get(name, truth), matrix, threshold)
    if len(models) > MOST_MODELS:
        raise InputError(
            f"at most {MOST_MODELS} models are compared at once, not {len(models)}.",
            "Name fewer columns.",
        )
    measures = asked_for(also, target, models)
    scored = {
        name: Scored(
            assess(rows, target.labels, also=measures),
            rows,
            _threshold(rows, threshold),
            breakdowns_of(answers.by, rows, measures),
        )
        for name, rows in models.items()
    }
    return scoreboard(target, scored, [*findings, *_remarks(target, scored)], measures)


def scoreboard(
    target: Target,
    models: Mapping[str, Scored],
    findings: Sequence[Finding],
    asked: Sequence[Measure],
) -> Scoreboard:
    """The models, with the tests between them."""
    predictions = {name: model.predictions for name, model in models.items()}
    rows = next(iter(predictions.values()))
    deciding = _deciding(rows, models, asked)
    compared = comparisons(predictions, [*asked, *deciding])
    return Scoreboard(target, len(rows), models, compared, tuple(findings), deciding)


def _deciding(
    truth: Predictions, models: Mapping[str, Scored], asked: Sequence[Measure]
) -> tuple[Measure, ...]:
    """What the user cares for comes first, and then what most models can be measured on."""
    lopsided = truth.classes and class_shares(truth).max() >= 1 - RARE
    measures = [task_of(truth).baseline_measure, BALANCED_ACCURACY if lopsided else ACCURACY]
    measures.sort(key=lambda measure: -len(_values(models, measure)))
    asked = [measure for measure in asked if not measure.descriptive]
    wanted = [*asked, *[COST] * (truth.costs is not None), *measures]
    return tuple({m.name: m for m in wanted if len(_values(models, m)) > 1}.values())


def _values(models: Mapping[str, Scored], measure: Measure) -> dict[str, float]:
    estimates = {name: model.estimate.get(measure.name) for name, model in models.items()}
    return {name: e.value for name, e in estimates.items() if e and e.value is not None}


def _complete_rows(answers: Answers) -> Answers:
    """Models are compared on the same rows, so a row that one of them lacks is left out for all."""
    gaps = {
        name: column < 0 if column.dtype.kind == "i" else ~np.isfinite(column)
        for name, column in (answers.predicted | answers.scores).items()
    }
    kept = ~np.logical_or.reduce(list(gaps.values()))
    if kept.all():
        return answers
    names = tuple(name for name, missing in gaps.items() if missing.any())
    listed = " or ".join(f'"{name}"' for name in names[:5])
    if not kept.any():
        raise InputError(f"every row lacks a prediction in {listed}.", "Is it the right column?")
    message = f"Left out {counted(int((~kept).sum()), 'row')} with no prediction in {listed}."
    findings = (*answers.findings, Finding("missing_prediction", message, names))
    return replace(answers.take(np.flatnonzero(kept)), findings=findings)


def _in_order(
    answers: Answers, target: Target, scores: Mapping[str, Array]
) -> tuple[Answers, Target, Mapping[str, Array]]:
    """Classes that only the predictions have were listed last. Give them their places."""
    steps = np.array(steps_of(target.name, target.labels, answers.order))
    codes = np.argsort(steps)
    labels = tuple(target.labels[code] for code in codes)
    predicted = {name: steps[column] for name, column in answers.predicted.items()}
    scores = {name: matrix[:, codes] for name, matrix in scores.items()}
    answers = replace(answers, y=steps[answers.y], predicted=predicted)
    return answers, replace(target, labels=labels), scores


def _check_threshold(threshold: float | None, target: Target, scores: Mapping[str, Array]) -> None:
    if threshold is None:
        return
    if len(target.labels) != 2 or not scores:
        raise InputError("--threshold needs two classes and a --score column.", "Leave it out.")
    if not np.isfinite(threshold):
        raise InputError(
            f"--threshold must be a finite number, not {threshold}.", "Give one, or leave it out."
        )


def _truth(
    answers: Answers, target: Target, costs: Mapping[tuple[Any, Any], float] | None
) -> Predictions:
    if task_of(target).needs_queries != ("query" in answers.roles):
        raise InputError("--task rank and --query COL go together.", "Give both, or neither.")
    return Predictions(
        answers.y,
        classes=len(target.labels),
        positive=target.positive,
        weights=answers.roles.get("weight"),
        groups=answers.roles.get("group"),
        queries=answers.roles.get("query"),
        costs=cost_matrix(target, costs),
        declared_task=target.task,
    )


def _from_scores(rows: Predictions, scores: Array, threshold: float | None) -> Predictions:
    """Scores give labels too, where there is a rule for it: any other scale has no middle."""
    rows = replace(rows, scores=scores, probabilities=are_probabilities(scores))
    if not (rows.probabilities or rows.classes > 2 or threshold is not None):
        return rows
    costs = rows.costs if rows.probabilities else None
    return replace(rows, predicted=decide(scores, rows.positive, threshold, costs))


def _threshold(rows: Predictions, given: float | None) -> float | None:
    if rows.classes != 2 or rows.scores is None or rows.predicted is None:
        return None
    return 0.5 if given is None and rows.costs is None else given


def asked_for(
    also: Sequence[MeasureLike], target: Target, models: Mapping[str, Predictions]
) -> list[Measure]:
    """The measures, each of which some model must allow."""
    measures = [find_measure(wanted, target.task, target.classes) for wanted in also]
    for measure in measures:
        check_suits(measure, len(target.labels))
        if not any(map(measure.applies_to, models.values())):
            option = "--predicted" if measure.needs == "labels" else "--score"
            raise InputError(
                f"{measure.name} needs {measure.needs}, and no column has them.",
                f"Name one with {option}.",
            )
    return measures


def _remarks(target: Target, models: Mapping[str, Scored]) -> Iterator[Finding]:
    for name, model in models.items():
        rows, auc = model.predictions, model.estimate.get("auc")
        if auc and auc.value is not None and auc.value < 0.5 and target.positive is not None:
            yield Finding(
                "reversed_score",
                f'"{name}" has an AUC below 0.5, so it may score the other class, '
                f'"{target.labels[1 - target.positive]}". If so, name that with --positive.',
                (name,),
            )
        if rows.scores is not None and not rows.probabilities:
            labels = " For labels, give --threshold." * (rows.predicted is None)
            message = f'"{name}" does not hold probabilities, so it has no log loss or Brier score.'
            yield Finding("not_probabilities", message + labels, (name,))
