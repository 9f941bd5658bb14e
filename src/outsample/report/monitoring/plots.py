"""The plots of `monitor`."""

import numpy as np

from outsample.monitoring.result import Monitored
from outsample.report.plots.marks import (
    boxes,
    pieces,
    points,
    values_and_limits,
)
from outsample.report.plots.panel import (
    COLOURS,
    GREY,
    WIDE,
    Axis,
    Line,
    Mark,
    Panel,
)


def by_period(result: Monitored) -> list[Panel]:
    """The study's measure in each period, against the band of the study's own interval."""
    name, periods = result.measure, result.periods
    found = {
        "expected": [(each.expected or {}).get(name) for each in periods],
        "real": [each.real.estimates.get(name) if each.real else None for each in periods],
    }
    if len(periods) < 2 or not any(map(any, found.values())):
        return []
    study, ends = result.study.estimates[name], (-0.5, len(periods) - 0.5)
    marks: list[Mark] = []
    if study.low is not None and study.high is not None:
        style = {"colour": GREY, "alpha": 0.15, "label": "the study's interval"}
        marks.append(boxes(*ends, study.low, study.high, **style))
    for at, (label, estimates) in enumerate(found.items()):
        if any(estimates):
            value, low, high = values_and_limits(estimates)
            x = np.arange(len(periods)) + 0.15 * at
            marks.append(Line(pieces(x, x), pieces(low, high), COLOURS[at], alpha=0.4))
            marks.append(points(at, x, value, label, width=2.2))
    names = [str(each.period).removeprefix("week of ") for each in periods]
    title = result.study.titles[name]
    description = "With 95% intervals. None is expected of a period in which a column seems broken."
    axes = Axis(limits=ends, ticks=dict(enumerate(names))), Axis(title)
    return [Panel(f"{title} by period", description, marks, *axes, (WIDE, 260))]
