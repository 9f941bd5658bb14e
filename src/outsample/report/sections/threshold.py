"""For two classes: what any other threshold would have done."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from outsample.data.target import Target
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps
from outsample.report.blocks import Block, Explorer, Paragraph
from outsample.report.text import short

STEPS = 100


def threshold(target: Target, rows: Predictions, start: float | None) -> Iterator[Block]:
    if rows.classes != 2 or rows.scores is None:
        return
    yield Paragraph(
        "This is exploration, not the estimate. A threshold that is picked by looking at these "
        "rows will do a little worse on new ones. To have one chosen and judged fairly, give "
        "--recall, --precision, --top, --cost or --threshold.",
        "note",
    )
    labels = [short(label, 30) for label in target.labels]
    yield Explorer(labels, rows.positive_class, counts_by_threshold(rows, start))


def counts_by_threshold(rows: Predictions, start: float | None) -> dict[str, Any]:
    """The confusion matrix at each stop of the slider. Positive means above the threshold."""
    code = rows.positive_class
    steps = Steps.of(rows.truth == code, rows.class_scores[:, code], rows.weights)
    scores, stops = steps.scores.astype(float), np.arange(STEPS + 1) / STEPS
    if not rows.probabilities:
        stops = np.quantile(scores, stops, method="lower")
    start = float(stops[STEPS // 2]) if start is None else start
    stops = np.union1d(stops, [start])
    above = np.searchsorted(-scores, -stops)
    found, alarms = (np.r_[0, each.cumsum()] for each in (steps.positives, steps.negatives))
    costs = 1 - np.eye(2) if rows.costs is None else rows.costs
    cells = {
        "found": (found[above], costs[code, code]),
        "missed": (found[-1] - found[above], costs[code, 1 - code]),
        "alarms": (alarms[above], costs[1 - code, code]),
        "cleared": (alarms[-1] - alarms[above], costs[1 - code, 1 - code]),
    }
    return {
        "thresholds": stops.tolist(),
        "start": int(stops.searchsorted(start)),
        "costs": {name: float(cost) for name, (_, cost) in cells.items()},
        **{name: counts.tolist() for name, (counts, _) in cells.items()},
    }
