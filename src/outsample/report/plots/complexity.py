"""Training and held-out values along each learner's path, which show under- and overfitting."""

import numpy as np

from outsample.learners.settings import describe
from outsample.numerals import number
from outsample.report.plots.marks import points, training_line
from outsample.report.plots.panel import Axis, Line, Panel
from outsample.report.wording import measure_title
from outsample.study.result import LeaderboardRow, Result, Trial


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
        fits = [trial.training for trial in trials]
        if np.ptp(fits) <= 0.001 * np.ptp([*fits, row.trials[0].held_out]):
            description += " It fits the training rows equally well at every value."
        steps, held_out = range(len(trials)), [trial.held_out for trial in trials]
        marks = [
            Line(steps, held_out, label="held out"),
            points(0, [best], [held_out[best]], size=9),
            training_line(steps, fits),
        ]
        values = (trial.settings[name] for trial in trials)
        ticks = [number(value, 3) if isinstance(value, float) else str(value) for value in values]
        axes = Axis(name, ticks=dict(enumerate(ticks))), Axis(measure_title(result))
        panels.append(Panel(row.learner, description, marks, *axes, (306, 200)))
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
