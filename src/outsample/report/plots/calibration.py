"""Whether a probability of 70% comes true 70% of the time."""

import numpy as np

from outsample.arrays import Array
from outsample.inference.gains import rare_class
from outsample.measures.predictions import Predictions
from outsample.numerals import figure
from outsample.report.plots.judged import Judged
from outsample.report.plots.marks import (
    UNIT,
    points,
    reference,
)
from outsample.report.plots.panel import (
    Axis,
    Panel,
    padded,
)

BINS = 10
FEWEST_ROWS = 20  # in a bin
FEWEST_EXPECTED = 5  # rows of a rare class, in a bin


def calibration(judged: Judged) -> list[Panel]:
    """For the positive class or, of many classes, for the likeliest."""
    usable = [(k, v) for k, v in judged.models.items() if v.scores is not None and v.probabilities]
    binned = {name: _binned(rows) for name, rows in usable}
    if not binned:
        return []
    lines = [
        points(at, said, seen, name * (len(binned) > 1), width=1.3, size=7)
        for at, (name, (said, seen, _)) in enumerate(binned.items())
    ]
    highest = max(max(said.max(), seen.max()) for said, seen, _ in binned.values())
    limits = padded(np.array([0, highest])) if highest < 0.5 else UNIT
    gap = max(np.average(np.abs(said - seen), weights=w) for said, seen, w in binned.values())
    points_off = "at most " * (len(binned) > 1) + figure(100 * gap, 1 + (gap < 0.001))
    description = f"Probabilities are {points_off} points from what happened, on average."
    x = "Probability " + ("of the likeliest class" if judged.target.positive is None else "given")
    axes = Axis(x, limits), Axis("How often it came true", limits)
    return [Panel("Calibration curve", description, [reference([0, 1], [0, 1]), *lines], *axes)]


def _steps(said: Array, rare: bool) -> Array:
    """Even steps show the whole range. A rare class would lie in the first, so it is cut evenly."""
    edges = np.arange(1, BINS) / BINS
    if rare:
        ordered = np.sort(said)
        bins = int(np.clip(said.sum() // FEWEST_EXPECTED, 1, BINS))
        edges = ordered[ordered.cumsum().searchsorted(said.sum() * np.arange(1, bins) / bins)]
    return edges.searchsorted(said, "right")


def _binned(rows: Predictions) -> tuple[Array, Array, Array]:
    """Each bin's mean probability, how often that came true, and its weight."""
    scores = rows.class_scores
    codes = scores.argmax(axis=1) if rows.classes > 2 else np.full(len(rows), rows.positive_class)
    said = scores[np.arange(len(rows)), codes]
    steps = _steps(said, rare_class(rows) == rows.positive_class)
    counts = np.bincount(steps, minlength=BINS)
    # Thin bins join their neighbours.
    joined, filled = np.zeros(BINS, int), 0
    for step in range(1, BINS):
        filled += counts[step - 1]
        full = filled >= FEWEST_ROWS and counts[step:].sum() >= FEWEST_ROWS
        joined[step], filled = joined[step - 1] + full, 0 if full else filled
    bins, shares = joined[steps], rows.row_shares
    weights = np.bincount(bins, shares)
    came_true = rows.truth == codes
    return (
        np.bincount(bins, shares * said) / weights,
        np.bincount(bins, shares * came_true) / weights,
        weights,
    )
