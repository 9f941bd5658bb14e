"""A linear learner's coefficients as the equation that the model really predicts with."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.schema import Schema
from outsample.explain.coefficients import LinearSummary
from outsample.explain.explanation import Explanation
from outsample.inference.regression import Regression
from outsample.learners.lines.model import (
    CoefficientTable,
    LinearModel,
    about_embedding,
    origins_and_units,
)
from outsample.learners.steps import Stepped, unwrap
from outsample.model.model import Member, Model
from outsample.numerals import number
from outsample.tasks.calibration import Calibration
from outsample.views.powers import Powers
from outsample.views.rows import Rows
from outsample.views.steps.fences import Fences


def calibrated(summary: LinearSummary, member: Member, schema: Schema) -> LinearSummary:
    """The summary of a member's raw scores, turned into that of its predictions."""
    table, regression, calibration = summary.coefficients, summary.regression, member.calibration
    notes = [*_about_terms(table, member, schema)]
    if regression and any(" = " in term for term in regression.terms):
        notes.append("A level that training never saw counts as about the mean of its levels.")
    if calibration.bias is not None and table.scale == "log target":
        notes.append("The score to rank by rises in a straight line with the predicted target.")
    elif calibration.bias is not None:
        shifts = _shifts(calibration.bias, table, schema)
        table = _rescaled(table, calibration.slope, shifts)
        if regression and (calibration.slope != 1 or shifts.any()):
            regression = _rescaled_tests(regression, calibration.slope, shifts)
        if table.outputs and math.isfinite(calibration.straight):
            notes.append(_bending(calibration))
    return LinearSummary(table, regression, calibrated=True, notes=tuple(notes))


def with_true_equation(explanation: Explanation | None, model: Model) -> Explanation | None:
    """Studies of format 1 stored the coefficients from before calibration."""
    readable = explanation.readable if explanation else None
    if not explanation or not readable or not readable.linear or readable.linear.calibrated:
        return explanation
    member = next((each for each in model.members if each.learner == readable.learner), None)
    if member is not None:
        linear = calibrated(readable.linear, member, model.schema)
    elif readable.linear.coefficients.outputs:
        linear = replace(readable.linear, notes=("They are from before calibration.",))
    else:
        return explanation
    return replace(explanation, readable=replace(readable, linear=linear))


def term_values(member: Member, features: Features, terms: tuple[str, ...]) -> Array:
    """Rows × terms: what each coefficient multiplies, after every step of the model."""
    inner, names = unwrap(member.fitted, features.names)
    assert isinstance(inner, LinearModel)
    inner, rows = inner.with_embeddings_summed(), Rows(features)
    for step in member.fitted.steps if isinstance(member.fitted, Stepped) else ():
        rows = rows.encoded(step)
    encoded, view = rows.encoded(inner.view), inner.standard()
    origins, units = origins_and_units(view, len(inner.slopes))
    places = {name: place for place, name in enumerate(inner.view.column_names(names))}
    kept = [places[term] for term in terms if term in places]
    picked: Any = encoded[:, kept]
    columns = picked if isinstance(picked, np.ndarray) else picked.toarray()
    columns = columns * np.nan_to_num(units[kept], posinf=0.0) + origins[kept]
    values = dict(zip((term for term in terms if term in places), columns.T, strict=True))
    for name, codes, levels in zip(
        names.categories, rows.features.codes.T, view.levels, strict=True
    ):
        values[f"{name} is missing or rare"] = ~np.isin(codes, levels)
    return np.column_stack([np.ones(len(features)), *(values[term] for term in terms)])


def _shifts(bias: Array, table: CoefficientTable, schema: Schema) -> Array:
    """What calibration adds to each output. One output of two classes is their difference."""
    if not table.outputs:
        return bias
    assert schema.target is not None
    own: Array = bias[[schema.target.labels.index(label) for label in table.outputs]]
    return own if len(own) > 1 else own - (bias.sum() - own)


def _rescaled(table: CoefficientTable, slope: float, shifts: Array) -> CoefficientTable:
    if table.scale == "probability":  # as `LinearModel` turns shares into log odds
        two = len(table.outputs) == 1
        slope, shifts = (4 * slope, shifts - 2 * slope) if two else (len(shifts) * slope, shifts)
    return replace(
        table,
        scale="log odds" if table.outputs else "score",
        intercepts=slope * table.intercepts + shifts,
        estimates=slope * table.estimates,
        per_deviation=slope * table.per_deviation,
    )


def _rescaled_tests(fitted: Regression, slope: float, shifts: Array) -> Regression:
    wald = fitted.wald
    added = np.zeros_like(wald.estimates)
    added[0] = shifts[1:] - shifts[0] if len(shifts) > 1 else shifts
    untested = np.where(added == 0, 1, np.nan)  # a shifted intercept is not the one that was tested
    note = (
        f"This model was calibrated after fitting, which multiplied each estimate and its error by "
        f"{number(slope, 4)} and moved the intercept. Run the study again to save it as it was "
        "fitted."
    )
    wald = replace(
        wald,
        estimates=slope * wald.estimates + added,
        errors=slope * wald.errors,
        statistics=wald.statistics * untested,
        p=wald.p * untested,
        low=slope * wald.low + added,
        high=slope * wald.high + added,
    )
    return replace(fitted, wald=wald, notes=(note, *fitted.notes))


def _bending(calibration: Calibration) -> str:
    assert calibration.bias is not None
    return (
        f"Where one class is more than {number(calibration.slope * calibration.straight, 3)} in "
        "log odds behind another, this model is less sure than the equation, and no probability "
        f"is below {number(calibration.floor / len(calibration.bias), 1)}."
    )


def _about_terms(table: CoefficientTable, member: Member, schema: Schema) -> Iterator[str]:
    own = schema.feature_names()
    inner, names = unwrap(member.fitted, own)
    assert isinstance(inner, LinearModel)
    if own.exposure is not None:
        yield f'The terms give the rate. The prediction is that times "{own.exposure}".'
    yield from map(about_embedding, names.embedded)
    if len(inner.standard().gapped):
        yield 'A missing number counts as its training mean, and adds its "is missing" term.'
    if set(names.numbers) - set(own.numbers) or isinstance(inner.view, Powers):
        yield (
            "Some terms were made from the table's columns, such as normal scores or a level's "
            "effect. In Python, study.terms(rows) gives their values."
        )
    if isinstance(fitted := member.fitted, Stepped):
        if own.numbers and any(isinstance(step, Fences) for step in fitted.steps):
            yield "A number far outside its training range counts as its end or its median."
        if fitted.bounds:
            yield "Predictions are clipped to the range {} to {}.".format(
                *map(number, fitted.bounds)
            )
    if len(table.terms) < table.terms_in_use:
        yield f"Only the strongest {len(table.terms):,} terms are kept here."
