"""A decision list: each rule in its order, over a bar of what it predicts."""

import textwrap

import numpy as np

from outsample.learners.conditions.wording import Listing
from outsample.numerals import count, figure, percent
from outsample.report.plots.panel import BLUE, COLOURS, GREY, Axes, Panel, text

MOST_RULES = 20
LETTERS, MOST_LINES = 88, 3  # for a rule's words
LINE = 0.17  # inches


def rules(listing: Listing) -> list[Panel]:
    """With many classes, a bar is the likeliest class's probability."""
    outputs, labels = listing.outputs[:MOST_RULES], listing.labels
    codes = np.full(len(outputs), listing.positive) if len(labels) == 2 else outputs.argmax(axis=1)
    values = outputs[np.arange(len(outputs)), codes]
    words = [
        textwrap.wrap(rule, LETTERS, max_lines=MOST_LINES, placeholder=" …")
        for rule in listing.rules[:MOST_RULES]
    ]
    rows = np.cumsum([len(lines) + 1.7 for lines in words])
    low, high = (0.0, 1.0) if labels else (min(values.min(), 0), max(values.max(), 0) or 1.0)

    def draw(ax: Axes) -> None:
        coloured = 2 < len(labels) <= len(COLOURS)
        ax.barh(rows, values, 0.8, color=[COLOURS[code] if coloured else BLUE for code in codes])
        for row, lines, code, value, weight in zip(
            rows, words, codes, values, listing.weights, strict=False
        ):
            rule = "\n".join(text(line, LETTERS) for line in lines)
            ax.text(low, row - 0.5, rule, va="bottom", fontsize=8.5)
            said = percent(value) if labels else figure(value)
            whose = f" for {text(labels[code], 14)}" if len(labels) > 2 else ""
            said = f" {said}{whose} ({count(weight)} rows)"
            ax.text(max(value, 0), row, said, va="center", fontsize=8, color=GREY)
        ax.set(xlim=(low, high + 0.4 * (high - low)), ylim=(rows[-1] + 1, 0.8), yticks=[])
        ax.spines["left"].set_visible(False)
        if labels:
            ax.set_xticks([0, 0.25, 0.5, 0.75, 1])

    description = "Read from the top. The first rule that a row meets gives its prediction."
    if len(listing.rules) > MOST_RULES:
        description += f" Only the first {MOST_RULES} of {len(listing.rules)} are drawn."
    x = "Probability" if labels else listing.target
    x = f"P({labels[listing.positive]})" if len(labels) == 2 else x
    return [Panel("The rules", description, draw, x, size=(6.4, 0.7 + LINE * rows[-1]))]
