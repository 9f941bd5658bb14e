"""Ways in which a model fails on labelled rows, which a table of measures leaves unsaid."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.inference.assessment import Assessment
from outsample.inference.paired import difference
from outsample.inference.spread import two_sided_p, variance
from outsample.measures.amounts import POISSON_DEVIANCE
from outsample.measures.predictions import Predictions
from outsample.numerals import decimals_for, figure, number, percents, with_interval
from outsample.tasks import task_of

CHANCE = {"auc": ("AUC", 0.5), "r2": ("R²", 0.0)}  # what guessing scores
SIGNIFICANT, SERIOUS = 0.05, 0.01
# Enough rows show any bias, so it must also be this share of the rate, or of the target's spread.
LEAST_BIAS = 0.1
FEWEST_UNITS = 20


def shortfalls(
    target: Target,
    rows: Predictions,
    found: Assessment,
    expected: Assessment,
    trained_on: float = math.inf,
    exposure: Array | None = None,
) -> tuple[Finding, ...]:
    """`found` is the assessment of these rows, and `expected` that of a study of `trained_on`."""
    idle = _guessing(found, expected) if exposure is None else _one_rate(rows, exposure)
    return (*idle, *_bias(target, rows, expected, trained_on))


def _one_rate(rows: Predictions, exposure: Array) -> Iterator[Finding]:
    """Guessing is then one rate for all. R² would credit or blame the model for the exposure."""
    flat = replace(rows, predicted=exposure * rows.mean(rows.truth) / rows.mean(exposure))
    gain = difference(POISSON_DEVIANCE, [flat], [rows]).estimate
    if gain.value is None or gain.low is None or gain.high is None or gain.low > 0:
        return
    figures = (
        f"its Poisson deviance is below that of one rate for every row by {with_interval(gain)}"
    )
    yield _no_better(figures) if gain.high <= 0 else _cannot_tell(figures)


def _guessing(found: Assessment, expected: Assessment) -> Iterator[Finding]:
    for name, (title, chance) in CHANCE.items():
        here, before = found.estimates.get(name), expected.estimates.get(name)
        if not here or here.value is None or here.low is None or here.high is None:
            continue
        if here.low > chance:
            continue
        figures = (
            f"its {title} is {with_interval(here)}, and "
            f"guessing {'the mean ' * (name == 'r2')}gets {number(chance)}"
        )
        promised = chance if before is None or before.low is None else before.low
        if here.high < promised or max(promised, here.value) <= chance:
            advice = " Check that the labels belong to these rows." * (promised > chance)
            yield _no_better(figures, advice)
        else:
            yield _cannot_tell(figures)


def _no_better(figures: str, advice: str = "") -> Finding:
    message = f"On these rows the model is no better than guessing: {figures}.{advice}"
    return Finding("no_better_than_guessing", message, serious=True)


def _cannot_tell(figures: str) -> Finding:
    return Finding("too_few_to_tell", f"These rows cannot tell the model from guessing: {figures}.")


def _bias(
    target: Target, rows: Predictions, expected: Assessment, trained_on: float
) -> Iterator[Finding]:
    """Calibration in the large: the mean prediction against the mean outcome."""
    if rows.effective_units < FEWEST_UNITS:
        return
    if task_of(rows).predicts_amounts:
        spread = math.sqrt(rows.mean((rows.truth - rows.mean(rows.truth)) ** 2))
        # Rows that happen to lack a skewed target's largest values show too little spread.
        mse = expected.estimates.get("mse")
        claimed = (mse and mse.value) or 0.0
        gap, p = _gap(rows, rows.truth - rows.answers, trained_on, claimed / len(rows))
        if p < SIGNIFICANT and abs(gap) > LEAST_BIAS * spread:
            places = decimals_for([gap]) - 1
            said, seen = (figure(rows.mean(v), places) for v in (rows.answers, rows.truth))
            yield _biased(f"a mean {quoted([target.name])} of {said}", seen, gap, p)
        return
    codes = [rows.positive_class] if rows.classes == 2 else range(rows.classes)
    biased = {}
    for code in codes:
        chances = rows.class_scores[:, code].astype(float)
        # A class that is rare here shows little spread, so the model's own claim is the least.
        claimed = float(np.sum(chances * (1 - chances) * rows.shares**2))
        gap, p = _gap(rows, (rows.truth == code) - chances, trained_on, claimed)
        rate = rows.mean(chances)
        if p < SIGNIFICANT / len(codes) and abs(gap) > LEAST_BIAS * min(rate, 1 - rate):
            biased[code] = p * len(codes), rate, gap
    if biased:
        code = min(biased, key=biased.__getitem__)
        p, rate, gap = biased[code]
        label = quoted([target.labels[code]])
        said, seen = percents(rate, rate + gap, fine=True)
        yield _biased(f"{label} in {said} of these rows", seen, gap, p)


def _gap(
    rows: Predictions, errors: Array, trained_on: float, least_variance: float = 0.0
) -> tuple[float, float]:
    """The mean error, and the p-value of its being zero."""
    gap = rows.mean(errors)
    error = math.sqrt(max(variance(rows, (errors - gap) * rows.shares), least_variance))
    error *= math.sqrt(1 + len(rows) / trained_on)  # the training rows' own mean was partly luck
    return gap, two_sided_p(gap / error, rows.effective_units - 1) if error else float(not gap)


def _biased(predicted: str, observed: str, gap: float, p: float) -> Finding:
    message = (
        f"The model predicts {predicted}, but {observed} is observed, a gap beyond chance. Its "
        f"predictions run too {'low' if gap > 0 else 'high'} here, so refit it on rows like these "
        "before you rely on their level."
    )
    return Finding("biased_predictions", message, serious=p < SERIOUS)
