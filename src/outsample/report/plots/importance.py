"""What the model loses when each column is shuffled."""

from outsample.report.plots.panel import (
    BLUE,
    Axes,
    Panel,
    intervals,
    name_rows,
    reference,
    rows_size,
)
from outsample.report.text import named
from outsample.report.wording import lowered, measure_title
from outsample.study.result import Result

MOST_COLUMNS = 15


def importance(result: Result) -> list[Panel]:
    """Permutation importance on held-out rows, for the leading columns."""
    found = result.explanation and result.explanation.importance
    if not found:
        return []
    names = list(found.harms)[:MOST_COLUMNS]

    def draw(ax: Axes) -> None:
        reference(ax, [0, 0], [-1, len(names)])
        intervals(ax, [found.harms[name] for name in names], [BLUE] * len(names))
        name_rows(ax, names)

    x = f"Harm to {lowered(measure_title(result))} when shuffled"
    description = f"{named(names[0])} matters most."
    return [Panel("Importance", description, draw, x, size=rows_size(len(names)))]
