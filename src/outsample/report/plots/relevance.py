"""How relevant the rows are that a ranking puts at each place."""

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.numerals import figure
from outsample.report.plots.judged import Judged
from outsample.report.plots.panel import GREY, Axes, Panel, line_style, text

PLACES = 10


def relevance(judged: Judged) -> list[Panel]:
    """For ranking: the mean relevance at each place, between the best and a random order."""
    rows = next(iter(judged.models.values()))
    if rows.queries is None:
        return []
    lines = {name: _by_place(each, each.answers) for name, each in judged.models.items()}
    best, chance = _by_place(rows, rows.truth), _by_place(rows, np.zeros(len(rows)))
    places = np.arange(1, len(best) + 1)

    def draw(ax: Axes) -> None:
        for number, (name, means) in enumerate(lines.items()):
            ax.plot(
                places, means, marker="o", label=text(name or "model", 14), **line_style(number)
            )
        ax.plot(places, best, color=GREY, linewidth=1, label="best order")
        ax.plot(places, chance, color=GREY, linewidth=1, linestyle=":", label="random order")
        ax.set_xticks(places)

    description = (
        f"The first row has a mean relevance of {figure(max(m[0] for m in lines.values()))}, "
        f"against {figure(chance[0])} at random and {figure(best[0])} at best."
    )
    size = (4.05, 2.6)
    return [Panel("Relevance by place", description, draw, "Place", "Mean relevance", size)]


def _by_place(rows: Predictions, scores: Array) -> Array:
    """Tied rows share their relevance, so that the order of the file flatters nothing."""
    assert rows.queries is not None
    order = np.lexsort((-scores, rows.queries))
    queries, ordered = rows.queries[order], scores[order]
    ties = np.r_[0, np.cumsum((queries[1:] != queries[:-1]) | (ordered[1:] != ordered[:-1]))]
    shared = (np.bincount(ties, rows.truth[order]) / np.bincount(ties))[ties]
    places = np.arange(len(order)) - queries.searchsorted(queries)
    return np.asarray(np.bincount(places, shared) / np.bincount(places))[:PLACES]
