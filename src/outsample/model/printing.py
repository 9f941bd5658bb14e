"""The whole of a readable model in words: its fit, with the steps before and the decision after."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from outsample.data.features import Names
from outsample.data.schema import Schema
from outsample.data.spelling import spelling
from outsample.learners.base import Fitted
from outsample.learners.printing import Legend, Printable, Printout, number
from outsample.learners.steps import Stepped, unwrap
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision
from outsample.views.steps.fences import ABSURD, Fences

WEEKDAYS = "Monday is weekday 0."
LONGEST_CYCLE = 24  # no month, weekday or hour is beyond it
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
    legend = Legend(names, what, target.labels, positive, calibration, decision, bounds)
    printed = inner.printout(legend)
    read, made = set(printed.features), set(names.numbers) - set(own.numbers)
    notes = [*printed.notes, *legend.about_decision()]
    if own.exposure is not None:
        notes.append(f'That gives a rate. Multiply it by "{own.exposure}" for "{target.name}".')
    if target.horizon is not None:
        risk, time = target.labels[positive], number(target.horizon)
        notes.append(f"P({risk}) is the risk of the event by a follow-up time of {time}.")
    weekdays = any(name.endswith(" (weekday)") for name in read & set(own.dates))
    notes += [WEEKDAYS] * weekdays + [MADE] * bool(read & made)
    wild: list[str] = []
    names = schema.feature_names()
    for step in steps:
        wild += _wild_cells(step, names, read) if isinstance(step, Fences) else ()
        names = step.renamed(names)
    return replace(printed, notes=tuple(notes), small_print=(*printed.small_print, *wild))


def _wild_cells(step: Fences, names: Names, read: Collection[str]) -> Iterator[str]:
    absurd = step.ends + ABSURD * (step.fences - step.ends)
    for at, feature in enumerate(names.numbers):
        cycle = feature in names.dates and not names.is_days(feature)
        unreachable = cycle and step.fences[0, at] <= 0 and step.fences[1, at] >= LONGEST_CYCLE
        if feature in read and not unreachable:
            name, written = spelling(feature, names, number)
            (low, high), (first, last), (least, most) = (
                map(written, limits[:, at]) for limits in (step.fences, step.ends, absurd)
            )
            if feature in (*names.increasing, *names.decreasing):
                yield f"{name} is clipped to the range {low} to {high}."
                continue
            yield (
                f"Outliers in {name}: below {low} counts as {first}, above {high} as {last}, "
                f"and outside {least} to {most} as the median, {written(step.medians[at])}."
            )
