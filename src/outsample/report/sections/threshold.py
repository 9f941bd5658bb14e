"""For two classes: what any other threshold would have done."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.measures.confusion import Confusion
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps
from outsample.numerals import typed
from outsample.report.blocks import Block, Explorer, Paragraph
from outsample.report.text import short

STOPS = 100  # for each class


def threshold(
    target: Target, rows: Predictions, own: float | None, matrix: Confusion | None
) -> Iterator[Block]:
    """`own` is the model's threshold, if it has one, and `matrix` the page's confusion matrix."""
    if rows.classes != 2 or rows.scores is None:
        return
    data = counts_by_threshold(rows, own)
    yield Paragraph(
        "This is exploration, not the estimate. A threshold that is picked by looking at these "
        "rows will do a little worse on new ones. To have one chosen and judged fairly, give "
        "--recall, --precision, --top, --cost or --threshold.",
        "note",
    )
    yield Explorer([short(label, 60) for label in target.labels], rows.positive_class, data)
    yield Paragraph(" ".join(_unlike(matrix, rows, data)), "note")


def counts_by_threshold(rows: Predictions, own: float | None) -> dict[str, Any]:
    """The confusion matrix at each stop of the slider, from flagging every row to flagging none.

    Positive means above the threshold. The stops follow the rows, so a rare class has its share
    of them, and the cheapest threshold at any costs is among them.
    """
    code = rows.positive_class
    steps = Steps.of(rows.truth == code, rows.class_scores[:, code], rows.weights)
    scores = steps.scores.astype(float)
    found, alarms = (np.r_[0, each.cumsum()] for each in (steps.positives, steps.negatives))
    costs = 1 - np.eye(2) if rows.costs is None else rows.costs
    if own is None and rows.probabilities:
        own = _break_even(costs, code)
    first = len(scores) // 2 if own is None else int(np.count_nonzero(scores > own))
    even = (each.searchsorted(np.linspace(0, each[-1], STOPS)) for each in (found, alarms))
    # A stop is known by how many of the distinct scores it flags.
    stops = np.unique(np.concatenate([[first], _convex_hull(alarms, found), *even]))[::-1]
    edges = np.r_[math.inf, scores, -math.inf].tolist()
    cells = {
        "found": (found[stops], costs[code, code]),
        "missed": (found[-1] - found[stops], costs[code, 1 - code]),
        "alarms": (alarms[stops], costs[1 - code, code]),
        "cleared": (alarms[-1] - alarms[stops], costs[1 - code, 1 - code]),
    }
    return {
        "thresholds": [
            _between(edges[n + 1], edges[n], own if n == first else None) for n in stops
        ],
        "start": stops.tolist().index(first),
        "costs": {name: float(cost) for name, (_, cost) in cells.items()},
        **{name: counts.tolist() for name, (counts, _) in cells.items()},
    }


def _break_even(costs: Array, code: int) -> float:
    """The probability at which both decisions are expected to cost the same."""
    alarm, miss = (costs[true, 1 - true] - costs[true, true] for true in (1 - code, code))
    return float(alarm / (alarm + miss)) if alarm + miss else 0.5


def _convex_hull(x: Array, y: Array) -> list[int]:
    """The corners of the ROC convex hull, by quickhull."""
    corners, spans = [0, len(x) - 1], [(0, len(x) - 1)]
    while spans:
        a, b = spans.pop()
        heights = (x[b] - x[a]) * (y[a:b] - y[a]) - (y[b] - y[a]) * (x[a:b] - x[a])
        if heights.max() > 1e-12 * (x[b] - x[a]) * (y[b] - y[a]):
            corners.append(peak := a + int(heights.argmax()))
            spans += [(a, peak), (peak, b)]
    return corners


def _between(low: float, high: float, own: float | None) -> str:
    """The shortest number from `low` to below `high`, so that --threshold gives the same counts.

    It is empty where every row is flagged.
    """
    if own is None and low == -math.inf:
        return ""
    middle = low / 2 + high / 2 if high < math.inf else low + (abs(low) or 1) / 200
    for figures in range(1 if own is None else 3, 18):
        if low <= float(text := typed(middle if own is None else own, figures)) < high:
            return text
    return repr(low)


def _unlike(matrix: Confusion | None, rows: Predictions, data: dict[str, Any]) -> Iterator[str]:
    """Why the slider does not start at the counts of the confusion matrix, if it does not."""
    if matrix is None:
        yield "These scores come with no threshold, so the slider starts in the middle."
        return
    start = [data[cell][data["start"]] for cell in ("cleared", "alarms", "missed", "found")]
    start = start if rows.positive_class else start[::-1]
    if np.allclose(start, matrix.counts.ravel()):
        return
    yield "The slider starts at other counts than the confusion matrix has."
    if not np.allclose(rows.table, matrix.counts):
        yield "It counts the first repeat of the resampling, and the matrix the mean of all."
    if not np.allclose(start, rows.table.ravel()):
        yield "It uses one threshold for all rows, and in the matrix each split set its own."
