"""The whole of a readable model in words: its fit, with the steps before and the decision after."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from outsample.data.features import Names
from outsample.data.schema import Schema
from outsample.learners.base import Fitted
from outsample.learners.printing import Printable, Printout, Reading, number
from outsample.learners.steps import Stepped, unwrap
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision
from outsample.views.steps.fences import ABSURD, Fences

DATES = "A date's days count from 1 January 1970, and Monday is weekday 0."
MADE = (
    "Some of its inputs were made from the table's columns, such as normal scores or a level's "
    "effect, so it cannot be applied by hand."
)


def printout(
    fitted: Fitted, schema: Schema, calibration: Calibration, decision: Decision
) -> Printout | None:
    """None, for a fit that has no printed form."""
    own, target = schema.feature_names(), schema.target
    inner, names = unwrap(fitted, own)
    if not isinstance(inner, Printable) or target is None:
        return None
    steps, bounds = (fitted.steps, fitted.bounds) if isinstance(fitted, Stepped) else ((), None)
    positive = 1 if target.positive is None else target.positive
    what = target.name if own.exposure is None else f"{target.name} per unit of {own.exposure}"
    reading = Reading(names, what, target.labels, positive, calibration, decision, bounds)
    printed = inner.printout(reading)
    read, made = set(printed.features), set(names.numbers) - set(own.numbers)
    notes = [*printed.notes, *reading.about_decision()]
    notes += [DATES] * bool(read & set(own.dates)) + [MADE] * bool(read & made)
    wild: list[str] = []
    names = schema.feature_names()
    for step in steps:
        wild += _wild_cells(step, names, read) if isinstance(step, Fences) else ()
        names = step.renamed(names)
    return replace(printed, notes=tuple(notes), small_print=(*printed.small_print, *wild))


def _wild_cells(step: Fences, names: Names, read: Collection[str]) -> Iterator[str]:
    absurd = step.ends + ABSURD * (step.fences - step.ends)
    for at, name in enumerate(names.numbers):
        if name in read:
            (low, high), (first, last), (least, most) = (
                map(number, limits[:, at]) for limits in (step.fences, step.ends, absurd)
            )
            if name in (*names.increasing, *names.decreasing):
                yield f"{name} is kept from {low} to {high}."
                continue
            yield (
                f"A wild {name} counts as {first} below {low}, as {last} above {high}, "
                f"and as {number(step.medians[at])} outside {least} to {most}."
            )
