"""Net benefit against the risk at which one would act."""

import numpy as np

from outsample.inference import decision_curve as analysis
from outsample.report.plots.judged import Judged
from outsample.report.plots.marks import (
    band,
    reference,
    series,
)
from outsample.report.plots.panel import (
    GREY,
    Axis,
    Line,
    Mark,
    Panel,
)


def decision_curve(judged: Judged) -> list[Panel]:
    """Net benefit of acting on the probabilities, beside treating all and treating none."""
    found = {name: analysis.decision_curve(rows) for name, rows in judged.models.items()}
    curves = {name: curve for name, curve in found.items() if curve}
    if not curves:
        return []
    first, at = next(iter(curves.values())), analysis.THRESHOLDS
    top = max(0.001, *(curve.high.max() for curve in curves.values()))
    # With a rare outcome, all that matters happens at low thresholds.
    last = max(at[curve.net_benefit > 0].max(initial=0.1) for curve in curves.values())
    marks: list[Mark] = [reference([0, 1], [0, 0])]
    for place, (name, curve) in enumerate(curves.items()):
        marks.append(series(place, at, curve.net_benefit, name if len(found) > 1 else "the model"))
    if len(curves) == 1:
        marks.append(band(at, first.low, first.high))
    marks.append(Line(at, np.maximum(first.treat_all, -top), GREY, "treat all", width=1.3))
    x = Axis("Risk at which you would act", (0, min(1.0, 1.1 * last)))
    y = Axis("Net benefit", (-0.15 * top, 1.05 * top))
    description = "The worth of acting on the probabilities. The dotted line is treating none."
    return [Panel("Decision curve", description, marks, x, y)]
