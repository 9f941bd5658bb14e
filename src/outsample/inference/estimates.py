"""A measure's value with its 95% interval. docs/estimate.md explains the method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.inference.spread import CROSS_VALIDATED, critical_value, freedom, variance
from outsample.measures.base import Measure, Reading
from outsample.measures.limits import Limits, Span
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable

# The constants are set on the tuning tables of benchmarks/real_coverage.py.
_MOST_UNSTABLE = 1.4  # the most that measured instability inflates a variance by
_GROUPED = 1.25  # groups of unequal size show less variance than they have
_DIFFERING = 0.02  # how often like folds are taken to differ
_UNPROBED = 1.15  # what several folds inflate a variance by, where that is not measured
_LAST_REFIT = 0.5  # the step from 80% of the rows to all is smaller than the one before it
_REPEATS_FOR_LIMITS = 3  # they share one span, so their limits differ little
_PROBES, _PROBED_ROWS = 3, 20_000  # enough to measure instability; more only cost time


@storable("estimate")
@dataclass(frozen=True)
class Estimate:
    """None is undefined, and `reason` says why. It also says what a figure had to leave out."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @property
    def excludes_zero(self) -> bool:
        """For a difference, whether it is beyond chance."""
        return self.low is not None and self.high is not None and self.low * self.high > 0

    def to_json(self) -> dict[str, Any]:
        figures = {"value": self.value, "low": self.low, "high": self.high}
        return figures if self.reason is None else {**figures, "reason": self.reason}


def estimates_json(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    return {name: estimate.to_json() for name, estimate in estimates.items()}


@dataclass(frozen=True)
class Evidence:
    """What one repeat of a resampling plan says about a way of choosing a model."""

    nested: Predictions  # each row predicted by a model that was chosen and fitted without it
    own: Predictions | None = None  # the final winner's out-of-fold predictions, which flatter it
    probes: Sequence[Predictions] = ()  # `nested` again, each trained without one more fold
    rows: Array | None = None  # which of the table's rows `nested` holds, where repeats differ
    refit: Sequence[Predictions] = ()  # in a holdout, the same rows before and after a refit

    def against_rest(self, code: int) -> "Evidence":
        own = None if self.own is None else self.own.against_rest(code)
        probes = [probe.against_rest(code) for probe in self.probes]
        refit = [each.against_rest(code) for each in self.refit]
        return Evidence(self.nested.against_rest(code), own, probes, self.rows, refit)


def standard_estimate(measure: Measure, predictions: Predictions) -> Estimate:
    """The estimate for a model that was neither fitted nor chosen on these rows."""
    return _estimate(measure, [Evidence(predictions)], chosen=False)


def nested_estimate(
    measure: Measure, repeats: Sequence[Evidence], new_rows: float = math.inf
) -> Estimate:
    """The estimate for the model that the same choosing gives on all rows.

    With a number of `new_rows`, it has a prediction interval for the score on just so many.
    """
    return _estimate(measure, repeats, chosen=True, new_rows=new_rows)


def share_scored(repeats: Sequence[Evidence]) -> float:
    """The rows of one repeat, as a share of the distinct rows that any repeat scored."""
    rows = [repeat.rows for repeat in repeats if repeat.rows is not None]
    if not rows:
        return 1.0
    return fmean(map(len, rows)) / int(np.count_nonzero(np.bincount(np.concatenate(rows))))


@np.errstate(over="ignore", invalid="ignore")  # huge numbers end as undefined, with a reason
def _estimate(
    measure: Measure, repeats: Sequence[Evidence], chosen: bool, new_rows: float = math.inf
) -> Estimate:
    readings = [measure.read(repeat.nested) for repeat in repeats]
    defined = [pair for pair in zip(repeats, readings, strict=True) if math.isfinite(pair[1].value)]
    if not defined:
        return Estimate(None, reason=readings[0].reason or "it is too large to compute")
    value, reason = fmean(reading.value for _, reading in defined), defined[0][1].reason
    usable = [(repeat, reading) for repeat, reading in defined if freedom(repeat.nested, reading)]
    if not usable:
        alone = defined[0][1].influence is not None
        return Estimate(value, reason="one row or group gives no interval" if alone else reason)
    span = replace(_span(measure, value, usable), chosen=chosen)
    limits = [measure.limits(repeat.nested, span) for repeat, _ in usable[:_REPEATS_FOR_LIMITS]]
    low, high = map(fmean, zip(*limits, strict=True))
    if not 1e-12 * abs(value) < high - low < math.inf:
        return Estimate(value, reason="these rows show no spread to base an interval on")
    if new_rows < math.inf:
        low, high = _with_luck(measure, span, (low, high), usable[0], new_rows)
    return Estimate(value, min(low, value), max(high, value), reason)


def _with_luck(
    measure: Measure, span: Span, limits: Limits, first: tuple[Evidence, Reading], new_rows: float
) -> Limits:
    """The limits with the sampling variance of the new rows added.

    Each arm is stretched. A larger z would lean the interval the wrong way: the true accuracy
    behind 98 of 100 may be 0.93 but not 1, while a model of 0.98 often gets all of 100 right.
    """
    rows, reading = first[0].nested, first[1]
    widening = (span.z / critical_value(freedom(rows, reading))) ** 2
    stretch = math.sqrt(1 + len(rows) / new_rows / widening) - 1
    (low, high), (least, most) = limits, measure.bounds(rows)
    below, above = max(0.0, span.lowest - low), max(0.0, high - span.highest)
    return max(least, low - stretch * below), min(most, high + stretch * above)


def _span(measure: Measure, value: float, usable: Sequence[tuple[Evidence, Reading]]) -> Span:
    repeats = [repeat for repeat, _ in usable]
    # The nested score leans low, as its models saw fewer rows; the winner's own leans high.
    owns = [_own_range(measure, repeat) for repeat in repeats if repeat.own is not None]
    lowest, highest = np.mean(
        [own for own in owns if np.isfinite(own).all()] or [(value, value)], 0
    )
    spread = fmean(variance(repeat.nested, reading.influence) for repeat, reading in usable)
    degrees = fmean(freedom(repeat.nested, reading) for repeat, reading in usable)
    probes = _probe_readings(measure, usable)
    widening = _inflation(measure, repeats, probes, spread) * share_scored(repeats)
    widening += _refit_variance(measure, repeats[0]) / spread if spread else 0.0
    z = critical_value(degrees) * math.sqrt(widening)
    ends = value, float(lowest), float(highest), _on_all_rows(measure, value, repeats[0], probes)
    return Span(value, min(ends), max(ends), spread, z)


class _Probe(NamedTuple):
    """The same rows, read with the outer models and with models that had one fold fewer."""

    rows: Predictions
    outer: Reading
    inner: Reading


def _probe_readings(measure: Measure, usable: Sequence[tuple[Evidence, Reading]]) -> list[_Probe]:
    wanted = min(math.ceil(_PROBES / len(usable)), 1 + _PROBED_ROWS // len(usable[0][0].nested))
    return [
        _Probe(probe, reading, measure.read(probe))
        for repeat, reading in usable[:_PROBES]
        for probe in repeat.probes[:wanted]
    ]


def _on_all_rows(
    measure: Measure, value: float, first: Evidence, probes: Sequence[_Probe]
) -> float:
    """The value, carried along the learning curve as a power law if the last fold helped."""
    if not probes or len(first.probes) < 2:
        return value
    perfect = 1.0 if measure.greater_is_better else 0.0
    after, before = np.mean([(each.outer.value, each.inner.value) for each in probes], 0) - perfect
    if not (before and 0 < after / before < 1):
        return value
    folds = len(first.probes)  # in an outer training set
    further = math.log((folds + 1) / folds) / math.log(folds / (folds - 1))
    return float(perfect + (value - perfect) * (after / before) ** further)


def _own_range(measure: Measure, evidence: Evidence) -> tuple[float, float]:
    """The winner's own score, or its worst and best fold's if they differ beyond chance.

    A model that knows little flags very different shares of the rows from one fit to the next,
    and the saved model is one more such fit.
    """
    own = evidence.own
    assert own is not None
    if measure.needs != "labels" or not evidence.probes or own.folds is None:
        return (measure.value(own),) * 2
    reading = measure.read(own)
    if reading.influence is None or not _folds_differ(own, reading.influence):
        return reading.value, reading.value
    folds = (own.take(np.flatnonzero(own.folds == fold)) for fold in np.unique(own.folds))
    values = [reading.value, *filter(math.isfinite, map(measure.value, folds))]
    return min(values), max(values)


def _folds_differ(rows: Predictions, influence: Array) -> bool:
    from scipy.special import chdtri

    assert rows.folds is not None
    totals = np.bincount(rows.folds, influence)
    limit = chdtri(len(totals) - 1, _DIFFERING) * variance(rows, influence)
    return bool(len(totals) * (totals @ totals) > limit)


def _inflation(
    measure: Measure, repeats: Sequence[Evidence], probes: Sequence[_Probe], spread: float
) -> float:
    """Rows that train each other's models are correlated, the more so the less stable those are."""
    first = repeats[0]
    if not first.probes:
        if len(repeats) > 1:
            return CROSS_VALIDATED
        return _UNPROBED if first.nested.several_folds else 1.0
    shifts = [
        variance(rows, outer.influence - inner.influence)
        for rows, outer, inner in probes
        if outer.influence is not None and inner.influence is not None
    ]
    least = 1.0 if first.nested.units is None else _GROUPED
    if not any(shifts):
        return least
    # A label flips whole or not at all, which overstates how far the model has moved.
    weight = 0.1 if measure.needs == "labels" else 0.2
    unstable = weight * len(first.probes) * fmean(shifts) / spread if spread else math.inf
    return least * min(_MOST_UNSTABLE, 1 + unstable)


def _refit_variance(measure: Measure, evidence: Evidence) -> float:
    """How far the true score moves when the model is fitted again, on more rows, to be saved.

    No number of test rows shrinks this. A holdout has seen one such refit, from 60% to 80%.
    """
    if not evidence.refit:
        return 0.0
    before, after = map(measure.read, evidence.refit)
    if before.influence is None or after.influence is None:
        return 0.0
    chance = variance(evidence.refit[0], after.influence - before.influence)
    return _LAST_REFIT * max(0.0, (after.value - before.value) ** 2 - chance)
