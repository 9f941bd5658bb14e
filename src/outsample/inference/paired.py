"""Tests between models that were scored on the same rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeAlias

import numpy as np

from outsample.inference.estimates import Estimate, Evidence, nested_estimate, share_scored
from outsample.inference.spread import (
    CROSS_VALIDATED,
    LEVEL,
    critical_value,
    freedom,
    two_sided_p,
    variance,
)
from outsample.measures.amounts import POISSON_DEVIANCE
from outsample.measures.base import Measure, Reading
from outsample.measures.curves import AUC
from outsample.measures.limits import Span
from outsample.measures.losses import COST
from outsample.measures.predictions import Predictions
from outsample.tasks import task_of

Repeats: TypeAlias = Sequence[Predictions | Evidence]


@dataclass(frozen=True)
class Difference:
    """One model's figure less another's, and the two-sided p-value of there being none."""

    estimate: Estimate
    p: float | None


class ScoredModel:
    """A model's readings, one for each repeat."""

    def __init__(self, measure: Measure, repeats: Repeats) -> None:
        self.measure = measure
        self.repeats = [r if isinstance(r, Evidence) else Evidence(r) for r in repeats]
        self.readings = [measure.read(repeat.nested) for repeat in self.repeats]

    @property
    def merit(self) -> float:
        values = [reading.value for reading in self.readings if math.isfinite(reading.value)]
        if not values:
            return -math.inf
        return fmean(values) if self.measure.greater_is_better else -fmean(values)

    @property
    def inflation(self) -> float:
        resampled = len(self.repeats) > 1 or self.repeats[0].nested.several_folds
        return (CROSS_VALIDATED if resampled else 1.0) * share_scored(self.repeats)

    def less(self, other: "ScoredModel", most_variance: float = math.inf) -> Difference:
        gaps = [_gap(*pair) for pair in zip(self.readings, other.readings, strict=True)]
        pairs = zip((repeat.nested for repeat in self.repeats), gaps, strict=True)
        defined = [(rows, gap) for rows, gap in pairs if math.isfinite(gap.value)]
        if not defined:
            return Difference(Estimate(None, reason=gaps[0].reason), None)
        value = fmean(gap.value for _, gap in defined)
        usable = [(rows, gap) for rows, gap in defined if freedom(rows, gap)]
        if not usable:
            return Difference(Estimate(value, reason=gaps[0].reason or "too few rows"), None)
        degrees = fmean(freedom(rows, gap) for rows, gap in usable)
        spread = fmean(variance(rows, gap.influence) for rows, gap in usable)
        if value and Span(value, value, value, spread, 0).flat:
            # Every row differs alike. That is no certainty, so go by each model's own interval.
            spread = self.own_variance(-value) + other.own_variance(value)
        error = math.sqrt(min(spread * self.inflation, most_variance))
        margin = critical_value(degrees) * error
        p = two_sided_p(value / error, degrees) if error else float(not value)
        return Difference(Estimate(value, value - margin, value + margin), p)

    def own_variance(self, towards: float) -> float:
        """What the interval implies, on the side of this sign."""
        estimate = nested_estimate(self.measure, [Evidence(self.repeats[0].nested)])
        limit = estimate.high if towards > 0 else estimate.low
        if limit is None or estimate.value is None:
            return 0.0
        return ((limit - estimate.value) / critical_value(math.inf)) ** 2


def _gap(a: Reading, b: Reading) -> Reading:
    if a.influence is None or b.influence is None:
        return Reading(a.value - b.value, None, a.reason if a.influence is None else b.reason)
    return Reading(a.value - b.value, a.influence - b.influence, units=a.units)


def difference(measure: Measure, a: Repeats, b: Repeats) -> Difference:
    """The measure of `a` less that of `b`. For AUC this is DeLong's test."""
    return ScoredModel(measure, a).less(ScoredModel(measure, b))


def mcnemar(a: Predictions, b: Predictions) -> Difference:
    """The accuracy of `a` less that of `b`, with McNemar's exact test. It needs `plain_rows`."""
    from scipy.special import bdtr

    only_a, only_b = _discordant(a, b)
    p = min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))
    # Agresti and Min's interval: half a row in each cell keeps it open when few rows differ.
    rows, value = len(a) + 2, (only_a - only_b) / len(a)
    centre = (only_a - only_b) / rows
    margin = critical_value(math.inf) * math.sqrt(((only_a + only_b + 1) / rows - centre**2) / rows)
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    return Difference(Estimate(value, min(low, value), max(high, value)), p)


def plain_rows(predictions: Predictions) -> bool:
    """Whether the rows are independent and weigh the same."""
    weights = predictions.weights
    return predictions.units is None and (weights is None or not np.ptp(weights))


def _discordant(a: Predictions, b: Predictions) -> tuple[int, int]:
    """How many rows only `a` gets right, and how many only `b`."""
    right_a, right_b = a.predicted == a.truth, b.predicted == b.truth
    return int(np.count_nonzero(right_a & ~right_b)), int(np.count_nonzero(right_b & ~right_a))


def tied_with_best(measure: Measure, models: Mapping[str, Repeats]) -> dict[str, bool]:
    """Which models cannot be told from the one that scored best.

    Bonferroni's correction allows for how many were compared, so the truly best model is among
    them at least 95% of the time. A model that errs wildly in a few rows would pass on its own
    variance, so a gap may be no noisier than one between two unrelated models like the best.
    """
    read = {name: ScoredModel(measure, repeats) for name, repeats in models.items()}
    best = max(read.values(), key=lambda model: model.merit)
    level = (1 - LEVEL) / max(1, len(read) - 1)
    noisiest = 2 * best.own_variance(-1 if measure.greater_is_better else 1) or math.inf

    def tied(model: ScoredModel) -> bool:
        if model.merit == -math.inf:
            return best.merit == -math.inf
        p = model.less(best, noisiest).p
        return p is None or p >= level

    return {name: tied(model) for name, model in read.items()}


def baseline_measure(predictions: Predictions, exposed: bool = False) -> Measure:
    """What `beats_baseline` judges on. Squared errors would heed only the largest exposures."""
    if exposed:
        return POISSON_DEVIANCE
    return task_of(predictions).baseline_measure if predictions.costs is None else COST


def beats_baseline(model: Repeats, baseline: Repeats, measure: Measure | None = None) -> bool:
    """Whether the model is better than the baseline by more than chance would make it."""
    first = model[0].nested if isinstance(model[0], Evidence) else model[0]
    measure = measure or baseline_measure(first)
    ours, theirs = ScoredModel(measure, model), ScoredModel(measure, baseline)
    p = ours.less(theirs).p
    if p is None or p >= 1 - LEVEL or ours.merit <= theirs.merit:
        return False
    if measure is not AUC:
        return True
    # DeLong's variance is too small for a high AUC on few rows; the interval's is not.
    low = nested_estimate(
        AUC, [Evidence(r.nested, None, r.probes, r.rows) for r in ours.repeats]
    ).low
    return low is not None and low > theirs.merit
