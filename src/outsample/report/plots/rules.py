"""A decision list: each rule in its order, over a bar of what it predicts."""

import numpy as np

from outsample.learners.conditions.wording import Listing
from outsample.numerals import count, decimals_for, figure, percents
from outsample.report.plots.labels import LINE, fitted
from outsample.report.plots.marks import boxes
from outsample.report.plots.panel import BLUE, COLOURS, GREY, WIDE, Axis, Mark, Panel, Text
from outsample.report.text import named

MOST_RULES = 20
MOST_LINES = 8  # of a rule's words
BAR = 0.45  # of the width, for the longest


def rules(listing: Listing) -> list[Panel]:
    """With many classes, a bar is the likeliest class's probability."""
    outputs, labels = listing.outputs[:MOST_RULES], listing.labels
    codes = np.full(len(outputs), listing.positive) if len(labels) == 2 else outputs.argmax(axis=1)
    values = outputs[np.arange(len(outputs)), codes]
    low, high = (0.0, 1.0) if labels else (min(values.min(), 0), max(values.max(), 0) or 1.0)
    said = percents(*values) if labels else [figure(v, decimals_for(values)) for v in values]
    marks: list[Mark] = []
    row = 0.0  # in lines
    for at, (code, value) in enumerate(zip(codes, values, strict=True)):
        words = fitted(listing.rules[at], WIDE - 12, MOST_LINES)
        marks.append(Text(low, row + len(words) / 2, words, "start"))
        row += len(words) + 0.7
        colour = COLOURS[code] if 2 < len(labels) <= len(COLOURS) else BLUE
        marks.append(boxes([0], [value], row - 0.4, row + 0.4, colour=colour))
        whose = f" for {labels[code]}" if len(labels) > 2 else ""
        note = fitted(f"{said[at]}{whose} ({count(listing.weights[at])} rows)", (0.95 - BAR) * WIDE)
        marks.append(Text(max(value, 0) + 0.03 * (high - low), row, note, "start", GREY))
        row += 1.3

    bars = "the likeliest class's probability" if labels else f"the {named(listing.target)}"
    if len(labels) == 2:
        bars = f"the probability of {named(labels[listing.positive])}"
    description = f"The first rule that a row meets gives its prediction. A bar is {bars}."
    if len(listing.rules) > MOST_RULES:
        description += f" Only the first {MOST_RULES} of {len(listing.rules)} are drawn."
    x = Axis(limits=(low, low + (high - low) / BAR), ticks={})
    y = Axis(limits=(row, 0), ticks={})
    return [Panel("Decision list", description, marks, x, y, (WIDE, 30 + LINE * row))]
