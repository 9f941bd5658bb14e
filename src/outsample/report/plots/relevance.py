"""How relevant the rows are that a ranking puts at each place."""

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.numerals import decimals_for, figure
from outsample.report.plots.judged import Judged
from outsample.report.plots.marks import (
    reference,
    series,
)
from outsample.report.plots.panel import (
    GREY,
    WIDE,
    Axis,
    Line,
    Panel,
)

PLACES = 10


def relevance(judged: Judged) -> list[Panel]:
    """For ranking: the mean relevance at each place, between the best and a random order."""
    rows = next(iter(judged.models.values()))
    if rows.queries is None:
        return []
    lines = {name: _by_place(each, each.answers) for name, each in judged.models.items()}
    best, chance = _by_place(rows, rows.truth), _by_place(rows, np.zeros(len(rows)))
    places = np.arange(1, len(best) + 1)
    marks = [
        *(
            series(at, places, means, name or "the model", marker="o")
            for at, (name, means) in enumerate(lines.items())
        ),
        Line(places, best, GREY, "best order", width=1.3),
        reference(places, chance, "random order"),
    ]
    firsts = max(means[0] for means in lines.values()), chance[0], best[0]
    ours, random, most = (figure(each, decimals_for(firsts)) for each in firsts)
    description = (
        f"The first row has a mean relevance of {ours}, against {random} at random "
        f"and {most} at best."
    )
    axes = (
        Axis("Place", ticks={place: str(place) for place in places.tolist()}),
        Axis("Mean relevance"),
    )
    return [Panel("Relevance by place", description, marks, *axes, (WIDE, 250))]


def _by_place(rows: Predictions, scores: Array) -> Array:
    """Tied rows share their relevance, so that the order of the file flatters nothing."""
    assert rows.queries is not None
    order = np.lexsort((-scores, rows.queries))
    queries, ordered = rows.queries[order], scores[order]
    ties = np.r_[0, np.cumsum((queries[1:] != queries[:-1]) | (ordered[1:] != ordered[:-1]))]
    shared = (np.bincount(ties, rows.truth[order]) / np.bincount(ties))[ties]
    places = np.arange(len(order)) - queries.searchsorted(queries)
    return np.asarray(np.bincount(places, shared) / np.bincount(places))[:PLACES]
