"""Training and held-out values along each learner's path, which show under- and overfitting."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from outsample.learners.settings import describe
from outsample.report.plots.panel import BLUE, Panel, text, training_line
from outsample.report.wording import measure_title
from outsample.study.result import LeaderboardRow, Result, Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def complexity(result: Result) -> list[Panel]:
    """A panel for each learner, along the setting that it tried most values of."""
    panels = []
    for row in result.leaderboard:
        name, trials = _path(row)
        if len(trials) < 2:
            continue
        best = [trial.settings for trial in trials].index(row.settings)
        where = {0: ", the simplest tried", len(trials) - 1: ", the most flexible tried"}
        description = f"Best at {describe({name: row.settings[name]})}{where.get(best, '')}."
        draw = partial(_draw, name, trials, best)
        y = measure_title(result)
        panels.append(Panel(row.learner, description, draw, name, y, (3.2, 2.1)))
    return panels


def _path(row: LeaderboardRow) -> tuple[str, list[Trial]]:
    """The longest run of trials that differ from the best in one setting, simplest first."""
    best = row.settings

    def along(name: str) -> list[Trial]:
        return [
            trial
            for trial in row.trials
            if name in trial.settings and {**trial.settings, name: best[name]} == best
        ]

    ordered = [name for name, value in best.items() if not isinstance(value, str | bool)]
    return max(((name, along(name)) for name in ordered), key=lambda p: len(p[1]), default=("", []))


def _draw(name: str, trials: Sequence[Trial], best: int, ax: "Axes") -> None:
    steps, held_out = range(len(trials)), [trial.held_out for trial in trials]
    ax.plot(steps, held_out, color=BLUE, label="held out", marker="o", markevery=[best], ms=7)
    training_line(ax, steps, [trial.training for trial in trials])
    ticks = np.unique(np.linspace(0, len(trials) - 1, 4).round().astype(int))
    values = (trials[tick].settings[name] for tick in ticks)
    ax.set_xticks(ticks, [text(f"{v:.3g}" if isinstance(v, float) else str(v), 8) for v in values])
    ax.margins(x=0.08)
