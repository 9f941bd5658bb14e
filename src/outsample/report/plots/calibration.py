"""Whether a probability of 70% comes true 70% of the time."""

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.report.plots.judged import Judged
from outsample.report.plots.panel import Axes, Panel, point_style, reference, text

BINS = 10
FEWEST_ROWS = 20  # in a bin


def calibration(judged: Judged) -> list[Panel]:
    """For the positive class or, of many classes, for the likeliest."""
    usable = [(k, v) for k, v in judged.models.items() if v.scores is not None and v.probabilities]
    binned = {name: _binned(rows) for name, rows in usable}
    if not binned:
        return []

    def draw(ax: Axes) -> None:
        reference(ax, [0, 1], [0, 1])
        for number, (name, (said, seen, _)) in enumerate(binned.items()):
            style = point_style(number)
            style.update(linestyle="-", linewidth=1, markersize=5.5)
            ax.plot(said, seen, label=text(name, 14) if len(binned) > 1 else None, **style)
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))

    gap = max(np.average(np.abs(said - seen), weights=w) for said, seen, w in binned.values())
    most = "at most " * (len(binned) > 1)
    description = f"Probabilities are {most}{100 * gap:.1f} points from what happened, on average."
    x = "Probability " + ("of the likeliest class" if judged.target.positive is None else "given")
    return [Panel("Calibration", description, draw, x, "How often it came true")]


def _binned(rows: Predictions) -> tuple[Array, Array, Array]:
    """Each bin's mean probability, how often that came true, and its weight."""
    scores = rows.class_scores
    codes = scores.argmax(axis=1) if rows.classes > 2 else np.full(len(rows), rows.positive_class)
    said = scores[np.arange(len(rows)), codes]
    # Even steps show the whole range, and thin bins join their neighbours.
    counts = np.bincount(steps := np.minimum(said * BINS, BINS - 1).astype(int), minlength=BINS)
    joined, filled = np.zeros(BINS, int), 0
    for step in range(1, BINS):
        filled += counts[step - 1]
        full = filled >= FEWEST_ROWS and counts[step:].sum() >= FEWEST_ROWS
        joined[step], filled = joined[step - 1] + full, 0 if full else filled
    bins, shares = joined[steps], np.broadcast_to(rows.shares, len(rows))
    weights = np.bincount(bins, shares)
    came_true = rows.truth == codes
    return (
        np.bincount(bins, shares * said) / weights,
        np.bincount(bins, shares * came_true) / weights,
        weights,
    )
