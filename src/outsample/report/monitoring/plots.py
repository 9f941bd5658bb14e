"""The plots of `monitor`."""

from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.inference.estimates import Estimate
from outsample.monitoring.result import Monitored
from outsample.report.plots.panel import BLUE, GREY, RED, Axes, Panel, text

MOST_TICKS = 4


def by_period(result: Monitored) -> list[Panel]:
    """The study's measure in each period, against the band of the study's own interval."""
    name, periods = result.measure, result.periods
    series: dict[str, tuple[list[object], str, str]] = {
        "expected": ([each.expected and each.expected.get(name) for each in periods], BLUE, "o"),
        "real": ([each.real and each.real.estimates.get(name) for each in periods], RED, "s"),
    }
    series = {label: each for label, each in series.items() if any(each[0])}
    if len(periods) < 2 or not series:
        return []

    def draw(ax: Axes) -> None:
        study, places = result.study.estimates[name], np.arange(len(periods))
        if study.low is not None and study.high is not None:
            ax.axhspan(study.low, study.high, color=GREY, alpha=0.15, lw=0, label="the study's")
        for number, (label, (estimates, colour, marker)) in enumerate(series.items()):
            value, low, high = _figures(estimates)
            ax.vlines(places + 0.15 * number, low, high, color=colour, alpha=0.4)
            ax.plot(places + 0.15 * number, value, color=colour, marker=marker, label=label)
        ticks = places[:: -(-len(places) // MOST_TICKS)]
        names = (str(periods[at].period).removeprefix("week of ") for at in ticks)
        ax.set_xticks(ticks, [*map(text, names)])
        ax.set_xlim(-0.5, len(places) - 0.5)

    title = result.study.titles[name]
    description = "With 95% intervals. None is expected of a period in which a column seems broken."
    return [Panel(f"{title} by period", description, draw, y=title, size=(5.6, 2.7))]


def _figures(estimates: Sequence[object]) -> Array:
    rows = [(e.value, e.low, e.high) if isinstance(e, Estimate) else (None,) * 3 for e in estimates]
    return np.array(rows, float).T
