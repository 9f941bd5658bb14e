"""Net benefit against the risk at which one would act."""

import numpy as np

from outsample.inference import decision_curve as analysis
from outsample.report.plots.judged import Judged
from outsample.report.plots.panel import BLUE, GREY, Axes, Panel, line_style, reference, text
from outsample.report.risks import net_benefit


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

    def draw(ax: Axes) -> None:
        reference(ax, [0, 1], [0, 0])
        for number, (name, curve) in enumerate(curves.items()):
            label = text(name, 14) if len(curves) > 1 else "the model"
            ax.plot(at, curve.net_benefit, label=label, **line_style(number))
        if len(curves) == 1:
            ax.fill_between(at, first.low, first.high, color=BLUE, alpha=0.15, linewidth=0)
        ax.plot(at, np.maximum(first.treat_all, -top), color=GREY, linewidth=1, label="treat all")
        ax.set(xlim=(0, min(1.0, 1.1 * last)), ylim=(-0.15 * top, 1.05 * top))

    description = net_benefit(first) if len(curves) == 1 else "The higher curve is worth more."
    return [
        Panel("Decision curve", description, draw, "Risk at which you would act", "Net benefit")
    ]
